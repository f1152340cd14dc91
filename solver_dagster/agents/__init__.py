"""Work in which a model uses tools: duties, scheduled tasks and tickets."""
