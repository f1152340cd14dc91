"""The solutions repository: its files, and publishing to it."""
