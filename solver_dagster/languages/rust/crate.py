"""The edition, lints and formatting that a crate applies to each of its modules."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from solver_dagster.core import syntax
from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import split_mark
from solver_dagster.languages.language import Reader
from solver_dagster.languages.rust import grammar

_EDITIONS = ("2015", "2018", "2021", "2024")
_LINT_LEVELS = ("allow", "warn", "deny", "forbid")
_LINT_PREFIXES = {"rust": "", "clippy": "clippy::"}


@dataclass(frozen=True)
class CrateRules:
    """`lint_flags` come from `[lints]`, `crate_attributes` from the top of `src/lib.rs`."""

    edition: str = "2024"
    lint_flags: tuple[str, ...] = ()
    crate_attributes: tuple[str, ...] = ()
    rustfmt_toml: str | None = None
    clippy_toml: str | None = None

    @classmethod
    def read(cls, read: Reader) -> "CrateRules":
        """`read` gives a file's text by its path in the repository, or None if there is none."""
        manifest = _read_toml(read, "Cargo.toml")
        tables = tomllib.loads(manifest or "")
        try:
            edition = cls.edition if manifest is None else _edition(tables)
            lint_flags = tuple(_lint_flags(tables))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise _bad("Cargo.toml", f"its edition or [lints] cannot be used: {error}") from None
        return cls(
            edition=edition,
            lint_flags=lint_flags,
            crate_attributes=(
                *_lint_attributes(read("src/lib.rs") or ""),
                *_lint_attributes(read("src/problems/mod.rs") or ""),
            ),
            rustfmt_toml=_read_toml(read, ".rustfmt.toml", "rustfmt.toml"),
            clippy_toml=_read_toml(read, ".clippy.toml", "clippy.toml"),
        )


def _read_toml(read: Reader, *names: str) -> str | None:
    for name in names:
        if (text := read(name)) is not None:
            text = split_mark(text)[1]
            try:
                tomllib.loads(text)
            except (tomllib.TOMLDecodeError, RecursionError) as error:
                raise _bad(name, f"it is not valid TOML: {error}") from None
            return text
    return None


def _bad(name: str, why: str) -> BadInput:
    return BadInput(f"Mend {name} in the solutions repository: {why}", reason="bad_repository")


def _edition(manifest: dict[str, Any]) -> str:
    edition = manifest.get("package", {}).get("edition", "2015")  # Cargo's own default.
    if isinstance(edition, dict):
        edition = manifest["workspace"]["package"]["edition"]
    if edition not in _EDITIONS:
        raise ValueError(f"{edition!r} is not one of {', '.join(_EDITIONS)}")
    return str(edition)


def _lint_flags(manifest: dict[str, Any]) -> Iterator[str]:
    """In Cargo's order: the lowest priority first, so that a higher one overrides it."""
    tools = manifest.get("lints", {})
    if tools.get("workspace") is True:
        tools = manifest["workspace"]["lints"]
    lints = []
    for tool, prefix in _LINT_PREFIXES.items():
        for name, setting in tools.get(tool, {}).items():
            table = setting if isinstance(setting, dict) else {"level": setting}
            if table["level"] not in _LINT_LEVELS:
                raise ValueError(f"{table['level']!r} is not one of {', '.join(_LINT_LEVELS)}")
            lints.append((-table.get("priority", 0), name, f"--{table['level']}={prefix}{name}"))
    return (flag for _, _, flag in sorted(lints, reverse=True))


def _lint_attributes(source: str) -> Iterator[str]:
    if not re.search(r"#\s*[!/]", source):  # An index of thousands of modules is slow to parse.
        return
    for item in grammar.parse(split_mark(source)[1]).children:
        if item.type == "inner_attribute_item":
            words = {syntax.text(node) for node in syntax.walk(item) if node.type == "identifier"}
            if words.intersection(_LINT_LEVELS):
                yield syntax.text(item)
