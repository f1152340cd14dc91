"""Scheduled AI work whose completion can be verified."""
