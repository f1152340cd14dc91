"""One gateway over the model providers, and Jev."""
