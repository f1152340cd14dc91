"""Exams: running one in the sandbox, and deciding whether to trust it."""
