"""The weekly look at the configured models."""

from solver_dagster.config.section import Section


class MaintenanceSettings(Section):
    pass
