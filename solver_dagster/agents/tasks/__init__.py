"""Scheduled tasks in the `automation.toml` format of Codex."""
