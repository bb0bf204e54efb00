"""Trains the injection scorer."""
