"""Judging a solution without trusting it."""
