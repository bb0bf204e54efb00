"""Large batches and crawls on AWS: planning them, running their chunks, and keeping their results."""
