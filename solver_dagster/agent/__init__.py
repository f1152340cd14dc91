"""The tool loop that duties and tickets share."""
