"""Builds the Lambda bundles with no Docker: `python -m layers`."""
