"""The languages. Making one is cheap and cannot fail: it looks for a tool only to run it."""

from pathlib import PurePath

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.errors import BadInput
from solver_dagster.languages.cpp.language import Cpp
from solver_dagster.languages.java.language import Java
from solver_dagster.languages.language import Language
from solver_dagster.languages.python.language import Python
from solver_dagster.languages.rust.language import Rust

_LANGUAGES = (
    Rust,
    Python,
    Cpp,
    Java,
)  # fmt: skip

NAMES = tuple(language.name for language in _LANGUAGES)
SUFFIXES = tuple(language.suffix for language in _LANGUAGES)


def language_of(settings: Settings) -> Language:
    """The language of the workspace's solutions repository."""
    return language_named(settings.repository.language, settings)


def language_named(name: str, settings: Settings) -> Language:
    for language in _LANGUAGES:
        if name.strip().lower() in (language.name, language.title.lower(), language.leetcode_slug):
            return language(settings)
    raise BadInput(f"there is no language {name!r}; choose one of {', '.join(NAMES)}")


def language_of_file(file: PurePath, settings: Settings) -> Language | None:
    """None if the file's suffix is no language's."""
    found = (each for each in _LANGUAGES if each.suffix == file.suffix.lower())
    return next((language(settings) for language in found), None)


def every_language(settings: Settings) -> list[Language]:
    return [language(settings) for language in _LANGUAGES]
