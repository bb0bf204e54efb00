"""Rebuilds the learned models that ship with the package."""
