"""Jira tickets that become pull requests."""

from solver_dagster.config.section import Section


class JiraSettings(Section):
    pass


class TicketSettings(Section):
    pass
