"""The `solver` command."""

from solver_dagster.cli.app import main

__all__ = ["main"]
