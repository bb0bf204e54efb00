"""How often `query` returns the passage that answers a question."""
