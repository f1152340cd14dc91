"""Duties and scheduled tasks."""

from solver_dagster.config.section import Section


class DutySettings(Section):
    pass


class AutomationSettings(Section):
    pass
