"""The routines' prompts, which are the templates in this folder."""

from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined

from solver_dagster import clock
from solver_dagster.config.workspace import Workspace

_TEMPLATES = Environment(
    loader=PackageLoader(__name__, "."),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.md.j2").render(values).strip()


def local_time(workspace: Workspace) -> str:
    zone = workspace.settings.schedule.timezone
    return f"{clock.now().astimezone(ZoneInfo(zone)):%A, %Y-%m-%d %H:%M} ({zone})"
