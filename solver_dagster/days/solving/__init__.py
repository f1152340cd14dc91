"""From a problem to a verified module."""
