"""Telling code from tests and docs, so that one version's code can meet another's tests."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal

from solver_dagster.agents.tickets.checkout import ProjectCheckout
from solver_dagster.agents.tickets.inline_tests import doc_tests, join_tests, split_tests
from solver_dagster.core.errors import BadInput
from solver_dagster.core.git.checkout import Changed
from solver_dagster.core.git.tree import File
from solver_dagster.core.text import plain

Role = Literal["code", "docs", "test", "support", "settings"]
"""`support` is the tests' helpers and data. A Rust file of `code` can also hold tests."""

SCRIPT_SUFFIXES = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
FAILING_SCRIPT = "exit(1)\n"
"""It ends a script in any of those languages with a failure, if only as an error."""

_TEST_NAME = re.compile(
    r"(^|/)(tests?([_-][^/]*)?|[^/]*[_.-]tests?|[^/]*Tests?|Test[A-Z][^/]*)\.\w+$|\.bats$"
    r"|[_.-]spec\.(?!(py|rs|go)$)\w+$"  # In those languages it is a specification.
)
_TEST_FOLDER = re.compile(
    r"(^|/)(tests?|testing|e2e|spec|__tests__|test[_-]?(data|utils?|helpers?))/|^t/", re.IGNORECASE
)
_HELPER = re.compile(r"helper|util|common|fixture|setup|support|mock|/mod\.rs$", re.IGNORECASE)
_DATA = re.compile(r"\.(txt|md|json|csv|tsv|xml|html|ya?ml|snap|golden|in|out|expected|png|bin)$")
_EXPECTED = re.compile(
    r"(^|/)_*(fixtures|goldens?|snapshots|expected)_*/|(^|[/_.-])(expected|golden)([_.-][^/]*)?$",
    re.IGNORECASE,
)
_SETTINGS = re.compile(
    r"(^|/)(\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|\.?ruff\.toml|\.flake8"
    r"|mypy\.ini|(jest|vitest|karma|playwright|ava|eslint)\.(config|conf|setup)\.\w+|\.npmrc"
    r"|\.(mocharc|eslintrc)(\.\w+)?|\.cargo/config(\.toml)?|\.config/nextest\.toml|phpunit\.xml"
    r"|setup\.cfg|(GNUm|[Mm])akefile)$"
)
_KEYS_FOR_TESTS = {
    "package.json": "scripts devDependencies jest mocha ava vitest",
    "pyproject.toml": "tool",
    "Cargo.toml": "lib bin test dev-dependencies workspace profile lints features",
}
_DOCS = re.compile(
    r"\.(md|mdx|markdown|rst|adoc|asciidoc)$"
    r"|(^|/)(readme|licen[cs]e|copying|notice|authors|changelog|changes|news|contributing)(\.txt)?$"
    r"|(^|/)docs?/(?!.*(requirements|cmakelists)).*\.(txt|html|png|jpe?g|gif|svg|pdf)$",
    re.IGNORECASE,
)


class Roles:
    """Most files are known by their names. A script that the checks name is tried out."""

    def __init__(self, checkout: ProjectCheckout) -> None:
        self._checkout, self._old = checkout, checkout.git.file
        self._test_scripts: set[str] = set()

    def find_test_scripts(self, changed: Changed) -> None:
        """The checks run a test script and also pass if it is empty, which code would not do."""
        for path, file in changed.items():
            name, old = posixpath.basename(path), self._old(path)
            is_script = (
                posixpath.splitext(name)[1] in ("", *SCRIPT_SUFFIXES) and name in self._named
            )
            if file and is_script and self.of(path, file) == "code" and not doc_tests(text(old)):
                empty, failing = (File(it.encode(), file.mode) for it in ("", FAILING_SCRIPT))
                failure = self._checkout.failure
                if not failure(changed | {path: empty}) and failure(changed | {path: failing}):
                    self._test_scripts.add(path)

    def of(self, path: str, new: File | None) -> Role:
        name = posixpath.basename(path)
        if name in _KEYS_FOR_TESTS:
            is_same = _settings_for_tests(name, self._old(path)) == _settings_for_tests(name, new)
            return "code" if is_same else "settings"
        if _SETTINGS.search(path):
            return "settings"
        is_text = _DATA.search(path) or _DOCS.search(path)
        if path in self._test_scripts or (_TEST_NAME.search(path) and not is_text):
            return "test"
        if _TEST_FOLDER.search(path):
            is_support = path.endswith(".py") or is_text or _HELPER.search(path)
            return "support" if is_support else "test"
        is_expected = _DATA.search(path) and _EXPECTED.search(path) and not path.startswith("docs/")
        if is_expected or name == "conftest.py":
            return "support"
        return "docs" if _DOCS.search(path) else "code"

    def having(self, changed: Mapping[str, File | None], *roles: Role) -> Changed:
        return {path: file for path, file in changed.items() if self.of(path, file) in roles}

    def code_in(self, changed: Changed) -> Changed:
        """The files of code that change in more than their inline tests."""

        def is_only_in_tests(path: str) -> bool:
            old, old_tests = _parts(path, self._old(path))
            new, new_tests = _parts(path, changed[path])
            return old_tests != new_tests and old.split() == new.split()

        code = self.having(changed, "code")
        return {path: file for path, file in code.items() if not is_only_in_tests(path)}

    def tests_in(self, changed: Changed) -> Changed:
        """The files in which tests, their support or their settings change."""
        return self.having(changed, "test", "support", "settings") | {
            path: file
            for path, file in self.having(changed, "code").items()
            if _parts(path, file)[1] != _parts(path, self._old(path))[1]
        }

    def holds_tests(self, path: str, file: File | None) -> bool:
        return bool(file and (self.of(path, file) == "test" or _parts(path, file)[1]))

    def mix(self, *, code: Changed, tests: Changed) -> Changed:
        """One change's code and docs, with another's tests, support and settings."""
        mixed = self.having(code, "code", "docs") | self.having(
            tests, "test", "support", "settings"
        )
        for path in self.having(code | tests, "code"):
            if path.endswith(".rs"):
                old = self._old(path)
                mixed[path] = with_tests_of(path, code.get(path, old), tests.get(path, old))
        return mixed

    @cached_property
    def _named(self) -> set[str]:
        """The file names in the checks, and in the scripts that those run in turn."""
        named = _names_in(self._checkout.project.checks) | {"package.json", "Makefile"}
        for _ in ("what the checks run", "what that runs"):
            runners = (it for it in self._checkout.git.versions if posixpath.basename(it) in named)
            named |= _names_in(
                json.dumps(_load(path, text(self._old(path))).get("scripts"))
                if path.endswith("package.json")
                else text(self._old(path))
                for path in list(runners)
                if not path.endswith((".py", "js", ".ts"))  # These import the code under test.
            )
        return named


def with_tests_of(path: str, file: File | None, other: File | None) -> File | None:
    """A file of code, with the inline tests of another version in place of its own."""
    (code, own), (_, wanted) = _parts(path, file), _parts(path, other)
    return edited(file, join_tests(code, wanted)) if file and own != wanted else file


def text(file: File | None) -> str:
    return file.content.decode(errors="surrogateescape") if file else ""


def edited(file: File, new_text: str) -> File:
    return File(new_text.encode(errors="surrogateescape"), file.mode)


def added_lines(old: File | None, new: File | None) -> dict[int, str]:
    """By their index in the new file."""
    lines = text(new).split("\n")
    edits = SequenceMatcher(None, text(old).split("\n"), lines).get_opcodes()
    return {at: lines[at] for kind, *_, i, j in edits if kind != "equal" for at in range(i, j)}


def only_inserts(old: str, new: str) -> bool:
    """Whether all the words and signs of the old text are still there, in their order."""
    before, after = (re.findall(r"\w+|\S", it) for it in (old, new))
    remaining = iter(after)
    return all(word in remaining for word in before)


def additions_alone(old: File | None, new: File | None, *, last: bool) -> File | None:
    """The old lines, with those that were added. Of a run that was rewritten and grew, the added
    ones are taken to be the `last` or the first."""
    if not (old and new):
        return new or old
    before, after, lines = text(old).split("\n"), text(new).split("\n"), list[str]()
    for _, i, j, start, end in SequenceMatcher(None, before, after).get_opcodes():
        grown = max(end - start - (j - i), 0)
        if last:
            lines += before[i:j] + after[end - grown : end]
        else:
            lines += after[start : start + grown] + before[i:j]
    return edited(old, "\n".join(lines))


def _parts(path: str, file: File | None) -> tuple[str, Mapping[str, str]]:
    if path.endswith(".rs"):
        try:
            return split_tests(text(file))
        except (BadInput, UnicodeError):  # The compiler has the last word on such a file.
            pass
    return text(file), {}


def _names_in(texts: Iterable[str]) -> set[str]:
    return {name for each in texts for name in re.findall(r"[\w.-]+", each)}


def _settings_for_tests(name: str, file: File | None) -> list[object]:
    table = _load(name, text(file))
    if isinstance(tools := table.get("tool"), dict):
        table["tool"] = {key: tools[key] for key in tools.keys() - {"poetry", "uv", "setuptools"}}
    return [*map(table.get, _KEYS_FOR_TESTS[name].split()), "autotests" in text(file)]


def _load(name: str, content: str) -> dict[str, object]:
    try:
        table = (json.loads if name.endswith(".json") else tomllib.loads)(plain(content))
    except (ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}
