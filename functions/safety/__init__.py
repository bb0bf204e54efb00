"""Defences against what a page may do to the model that reads it."""
