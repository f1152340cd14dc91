"""Dagster definitions, by concept."""
