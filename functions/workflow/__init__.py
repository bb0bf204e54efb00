"""Runs the handlers in this process: one request, or a batch."""
