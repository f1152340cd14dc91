"""The weekly look at the configured models."""
