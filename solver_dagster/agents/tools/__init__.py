"""The tool loop that duties, scheduled tasks and tickets share."""
