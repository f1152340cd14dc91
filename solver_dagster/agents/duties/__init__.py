"""Duties: a bot's recurring work in one folder, with notes and questions."""
