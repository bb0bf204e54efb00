"""Language models: the chain of providers, their health, and the cleaning of a document."""
