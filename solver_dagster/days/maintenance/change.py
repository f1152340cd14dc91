"""Swapping models in the text of `solver.toml`, with its comments and layout left as they are."""

import difflib
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from solver_dagster.core.config.files import validate
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import CONFIG_NAME
from solver_dagster.core.errors import ConfigError
from solver_dagster.core.text import edit_as_plain


def replace_models(text: str, replacements: Mapping[str, str], *, origin: str) -> str:
    """A model that is configured only by default gets its key written out."""
    return edit_as_plain(text, lambda plain: _replaced(plain, replacements, origin))


def _replaced(text: str, replacements: Mapping[str, str], origin: str) -> str:
    try:
        document: Any = tomlkit.parse(text)
    except TOMLKitError as error:
        raise ConfigError(f"{origin} is not valid TOML: {error}") from error
    settings = validate(Settings, document.unwrap(), origin=origin)
    main = settings.model
    if main.name in replacements:
        _model_table(document)["name"] = replacements[main.name]
    if replacements.keys() & set(main.fallbacks):
        _model_table(document).setdefault("fallbacks", list(main.fallbacks))
        _replace_in(document["model"]["fallbacks"], replacements)
    for provider in settings.providers:
        _replace_in(document["providers"][provider]["models"], replacements)
    return tomlkit.dumps(document)


def diff(old: str, new: str) -> str:
    names = f"a/{CONFIG_NAME}", f"b/{CONFIG_NAME}"
    return "\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), *names, lineterm=""))


def _model_table(document: Any) -> Any:
    document.setdefault("model", tomlkit.table())
    return document["model"]


def _replace_in(array: list[str], replacements: Mapping[str, str]) -> None:
    for index, name in enumerate(array):
        if name.strip() in replacements:
            array[index] = replacements[name.strip()]
