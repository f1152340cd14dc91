"""A week of bundled problems and replayed replies."""
