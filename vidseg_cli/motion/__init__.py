"""Optical flow, how far to trust it, and scene cuts."""
