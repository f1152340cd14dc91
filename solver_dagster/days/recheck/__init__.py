"""`solver verify`: judging solutions that are already published."""
