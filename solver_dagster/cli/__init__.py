"""The `solver` command."""
