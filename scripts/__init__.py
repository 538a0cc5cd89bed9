"""Benchmarks and data tools. They are run from the project's root, and are not installed."""
