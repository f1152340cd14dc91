"""A change to files, as duties and tickets make one: on a copy, checked, and applied whole."""
