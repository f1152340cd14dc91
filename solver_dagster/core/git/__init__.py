"""Git and pull requests, for any repository."""
