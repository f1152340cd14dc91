"""Keeping the run history true, and telling the webhook."""
