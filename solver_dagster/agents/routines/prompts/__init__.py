"""The routines' prompts, which are the templates in this folder."""

from datetime import datetime
from zoneinfo import ZoneInfo

from solver_dagster.core import clock, templates
from solver_dagster.core.config.workspace import Workspace


def render(name: str, **values: object) -> str:
    return templates.render(f"agents/routines/prompts/{name}.md.j2", **values).strip()


def local_time(workspace: Workspace, moment: datetime | None = None) -> str:
    """By default, of now."""
    zone = workspace.settings.schedule.timezone
    return f"{(moment or clock.now()).astimezone(ZoneInfo(zone)):%A, %Y-%m-%d %H:%M} ({zone})"
