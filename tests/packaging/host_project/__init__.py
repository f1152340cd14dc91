"""A Dagster project that uses our names for things of its own, and hosts two workspaces."""
