"""Trains the main-content model."""
