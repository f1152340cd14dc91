"""What all kinds of work stand on. Nothing here knows a kind of work, or Dagster."""
