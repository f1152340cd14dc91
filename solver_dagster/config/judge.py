"""The judge's limits."""

from solver_dagster.config.section import Section


class JudgeSettings(Section):
    allow_examples_only: bool = False
