"""Figures and labels in forms for people: tables, files and pictures, as text and bytes."""
