"""The Rust that the judge writes."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from solver_dagster.rust.literals import string_literal

_TEMPLATES = Environment(
    loader=PackageLoader("solver_dagster.judge"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["string_literal"] = string_literal


def render(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.rs.j2").render(values)
