"""The layout of the solutions repository."""
