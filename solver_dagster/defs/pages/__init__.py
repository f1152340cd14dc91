"""The pages of the UI: assets whose metadata prints the facts of `solver_dagster.views`."""
