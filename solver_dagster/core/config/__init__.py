"""`solver.toml`, the workspace around it, and secrets from the environment."""
