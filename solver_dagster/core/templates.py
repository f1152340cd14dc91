"""The one Jinja environment. A template is named by its path in the package."""

import json

import tomlkit
from jinja2 import Environment, PackageLoader, StrictUndefined

_ENVIRONMENT = Environment(
    loader=PackageLoader("solver_dagster", "."),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters["json"] = lambda value: json.dumps(value, ensure_ascii=False)
_ENVIRONMENT.filters["toml"] = lambda value: tomlkit.item(value).as_string()


def render(path: str, /, **values: object) -> str:
    return _ENVIRONMENT.get_template(path).render(values)
