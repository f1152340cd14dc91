"""The weekly look at the configured models."""

from pydantic import Field

from solver_dagster.config.off_peak import Weekday
from solver_dagster.config.section import Section, Text


class MaintenanceSettings(Section):
    enabled: bool = False
    weekday: Weekday = "mon"
    candidates: int = Field(default=3, ge=1, le=10)
    # Overflow, a time limit, a tree and a design problem: at most 12 requests, of a free 20.
    problems: tuple[Text, ...] = Field(
        default=(
            "total-freight-charge",
            "count-calm-stretches",
            "count-downhill-paths",
            "run-a-cloakroom",
        ),
        min_length=1,
    )
