"""Pure views of a document."""
