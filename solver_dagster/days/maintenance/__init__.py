"""Replacing a retired model."""
