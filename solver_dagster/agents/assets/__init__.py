"""The work behind a user's own assets: a checked value from a model, or a duty's run."""
