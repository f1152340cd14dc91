"""Running Dagster for the user: `solver up`, its instance, and pruning its history."""
