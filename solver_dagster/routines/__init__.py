"""Duties and scheduled tasks."""
