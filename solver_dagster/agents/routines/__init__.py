"""Recurring model work: duties that stop to ask, and scheduled tasks with a journal."""
