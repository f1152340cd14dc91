"""RFC 5545 recurrence rules, evaluated from any moment and in bounded time."""

from solver_dagster.agents.routines.recurrence.parsing import parse_recurrence
from solver_dagster.agents.routines.recurrence.times import Recurrence, next_time

__all__ = ["Recurrence", "next_time", "parse_recurrence"]
