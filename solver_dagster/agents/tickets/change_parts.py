"""A change sorted into code, tests and docs, so that one's code can meet the other's tests."""

import ast
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from solver_dagster.agents.tickets.assertions import statements
from solver_dagster.agents.tickets.changes import Changed
from solver_dagster.agents.tickets.check_scripts import (
    is_test,
    scripts_behind,
    scripts_run_by,
    shadows_python,
)
from solver_dagster.agents.tickets.inline_tests import doc_tests, join_tests, split_tests
from solver_dagster.core.errors import BadInput
from solver_dagster.core.git.tree import File
from solver_dagster.core.text import plain

Role = Literal["code", "docs", "test", "test_data", "test_settings", "rust"]
"""A Rust file can hold both code and tests."""

Texts = Mapping[str, str]
"""A file's tests: all of it under "", or, in Rust, by the block that holds them."""

_DOCS = re.compile(
    r"\.(md|mdx|markdown|rst|adoc|asciidoc)$"
    r"|(^|/)(readme|licen[cs]e|copying|notice|authors|changelog|changes|news|contributing)(\.txt)?$"
    r"|(^|/)docs?/(?!.*(requirements|cmakelists)).*\.(txt|html|png|jpe?g|gif|svg|pdf)$",
    re.IGNORECASE,
)
_DATA = re.compile(r"\.(txt|md|json|csv|tsv|xml|html|ya?ml|snap|golden|in|out|expected|png|bin)$")
_EXPECTED = re.compile(
    r"(^|/)(_*fixtures_*|goldens?|snapshots|expected|test[_-]data)/"
    r"|(^|[/_.-])(expected|golden)([_.-][^/]*)?$",
    re.IGNORECASE,
)
_TEST_SUPPORT = re.compile(r"(^|/)(testing|e2e|test_?(utils?|helpers?))/")
_JUDGING_NAME = re.compile(r"(^|[/_-])(checks?|verify|smoke|selftest|ci)([_.-][^/]*)?$")
_RUNNER_SETTINGS = re.compile(
    r"(^|/)(\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|\.?ruff\.toml|\.flake8"
    r"|mypy\.ini|(jest|vitest|karma|playwright|ava|eslint)\.(config|conf|setup)\.\w+|\.npmrc"
    r"|\.(mocharc|eslintrc)(\.\w+)?|\.cargo/config(\.toml)?|\.config/nextest\.toml|phpunit\.xml)$"
)
_KEYS_FOR_TESTS = {
    "package.json": ("scripts", "devDependencies", "jest", "mocha", "ava", "vitest"),
    "pyproject.toml": ("tool",),
    "Cargo.toml": (
        "lib",
        "bin",
        "test",
        "dev-dependencies",
        "workspace",
        "profile",
        "lints",
        "features",
    ),
}
_OTHER_SETTINGS = ("setup.cfg", "Makefile", "makefile", "GNUmakefile")
_WITH_LINE_COMMENTS = (".py", ".sh", ".rb", ".js", ".ts", ".go", ".java")
_PYTHON_DOC_TEST = re.compile(r"^[ \t]*>>>.*(?:\n[ \t]*(?!\"\"\"|''')\S.*)*", re.MULTILINE)
_MODULE = re.compile(r"^(?:pub(?:\([^)]*\))? )?mod (\w+);", re.MULTILINE)
_CONDITIONAL_MODULE = re.compile(r"#\[(cfg|path).*\]\s*(pub\S* )?mod \w+;")


@dataclass(frozen=True)
class ChangedFile:
    path: str
    role: Role
    old: File | None
    new: File | None
    old_tests: Texts
    new_tests: Texts
    changes_code: bool

    @property
    def texts(self) -> tuple[str, str]:
        return _text(self.old), _text(self.new)

    @property
    def test_texts(self) -> tuple[str, str]:
        """Before and after, with the examples in its documentation."""
        old, new = ("\n".join(tests.values()) for tests in (self.old_tests, self.new_tests))
        old_examples, new_examples = map(self._doc_tests, self.texts)
        return f"{old}\n{old_examples}", f"{new}\n{new_examples}"

    @property
    def edits_doc_tests(self) -> bool:
        """They cannot be told apart from the code that they describe."""
        old, new = (self._doc_tests(text).split() for text in self.texts)
        remaining = iter(new)
        return not all(word in remaining for word in old) or new.count("+SKIP") > old.count("+SKIP")

    @property
    def changes_only_comments(self) -> bool:
        if self.path.endswith(".py") and self.old and self.new:
            with suppress(SyntaxError, ValueError, RecursionError):
                return len({ast.dump(ast.parse(it.content)) for it in (self.old, self.new)}) == 1
        old, new = map(statements, self.texts)
        return self.path.endswith(_WITH_LINE_COMMENTS) and old == new

    def _doc_tests(self, text: str) -> str:
        if self.role == "code" and self.path.endswith(".py"):
            return "\n".join(_PYTHON_DOC_TEST.findall(text))
        return doc_tests(text) if self.role == "rust" else ""


class SortedChange:
    def __init__(self, files: Mapping[str, File], changed: Changed, checks: Sequence[str]) -> None:
        self._files = files
        self._scripts = _check_scripts(checks, self._read)
        self.changed = [self._sort(path, new) for path, new in changed.items()]

    @property
    def had_tests(self) -> bool:
        return any(
            self._role(path, file) == "test"
            for path, file in self._files.items()
            if file.content.strip()
        ) or any(_has_inline_tests(path, file) for path, file in self._files.items())

    @property
    def dropped_module(self) -> str | None:
        """A Rust file with tests that is still there, and is no longer compiled."""
        before, after = set[str](), set[str]()
        for file in (file for file in self.changed if file.role == "rust"):
            for declared, text in zip((before, after), file.texts, strict=True):
                declared.update(_MODULE.findall(_CONDITIONAL_MODULE.sub("", text)))
        endings = tuple(f"/{name}{rest}.rs" for name in before - after for rest in ("", "/mod"))
        gone = {file.path for file in self.changed if not file.new}
        stayed = (path for path in self._files if path.endswith(endings) and path not in gone)
        return next((path for path in stayed if b"#[test]" in self._files[path].content), None)

    def mix(self, code: Literal["old", "new"], tests: Callable[[ChangedFile], Texts]) -> Changed:
        """The changes that give one side's code, with the chosen tests for each changed file."""
        mixed: Changed = {}
        for file in self.changed:
            side = file.old if code == "old" else file.new
            if file.role in ("code", "docs"):
                mixed[file.path] = side
            elif file.role == "rust":
                mixed[file.path] = self._mix_rust(file, side, tests(file))
            else:
                mixed[file.path] = _with_tests(file, tests(file))
        return {path: file for path, file in mixed.items() if file != self._files.get(path)}

    def _mix_rust(self, file: ChangedFile, side: File | None, tests: Texts) -> File | None:
        is_old = side is file.old
        own = file.old_tests if is_old else file.new_tests
        modules = "".join(self._new_modules(file)) if is_old and tests == file.new_tests else ""
        if (tests == own and not modules) or (side is None and not is_old):
            return side
        source = join_tests(split_tests(_text(side))[0], {**tests, "": modules + tests.get("", "")})
        return File(source.encode() + b"\n" * (side is None))

    def _new_modules(self, file: ChangedFile) -> Iterator[str]:
        """The tests in a new file are compiled only if the old code declares it."""
        tested = (other.path for other in self.changed if other.new_tests and not other.old)
        names = {name for path in tested for name in path.removesuffix(".rs").split("/")}
        declared = set(_MODULE.findall(_text(file.old)))
        for name in _MODULE.findall(split_tests(_text(file.new))[0]):
            if name in names - declared:
                yield f"\n\nmod {name};"

    def _sort(self, path: str, new: File | None) -> ChangedFile:
        old, role = self._files.get(path), self._role(path, new)
        if role == "rust":
            try:
                (old_code, before), (new_code, after) = (split_tests(_text(f)) for f in (old, new))
            except (BadInput, UnicodeError):  # The compiler has the last word on such a file.
                return ChangedFile(path, "code", old, new, {}, {}, changes_code=True)
            differs = old_code.split() != new_code.split()
            return ChangedFile(path, role, old, new, before, after, changes_code=differs)
        if role in ("code", "docs"):
            return ChangedFile(path, role, old, new, {}, {}, changes_code=role == "code")
        before, after = ({"": _text(file)} if file else {} for file in (old, new))
        return ChangedFile(path, role, old, new, before, after, changes_code=False)

    def _role(self, path: str, new: File | None) -> Role:
        name, old = posixpath.basename(path), self._files.get(path)
        folders = {"", *map(posixpath.dirname, self._scripts)}
        if name in _KEYS_FOR_TESTS:
            is_same = _settings_for_tests(name, old) == _settings_for_tests(name, new)
            return "code" if is_same else "test_settings"
        if _RUNNER_SETTINGS.search(path) or name in (*_OTHER_SETTINGS, "conftest.py"):
            return "test_settings"
        if old is None and shadows_python(path, folders):
            return "test_settings"
        if is_test(path) or path in self._scripts or _TEST_SUPPORT.search(path):
            return "test_data" if _DATA.search(path) else "test"
        if _DATA.search(path) and _EXPECTED.search(path) and not path.startswith("docs/"):
            return "test_data"
        return "rust" if path.endswith(".rs") else "docs" if _DOCS.search(path) else "code"

    def _read(self, path: str) -> str | None:
        return _text(self._files[path]) if path in self._files else None


def _has_inline_tests(path: str, file: File) -> bool:
    marks = {".rs": (b"#[test]", b"/// ```"), ".py": (b">>> ",)}.get(
        posixpath.splitext(path)[1], ()
    )
    return any(mark in file.content for mark in marks)


def _check_scripts(checks: Sequence[str], read: Callable[[str], str | None]) -> set[str]:
    """What the checks run is a test, unless they compare its output.

    That, and what a script or a Makefile runs in turn, is mostly the code under test.
    """

    def judges(path: str) -> bool:
        return bool(_JUDGING_NAME.search(path) or re.search(r"(?m)^assert\b", read(path) or ""))

    compared = re.findall(r"([^;&|]*)\|\s*(?:grep|diff|cmp)\b", ";".join(checks))
    scripts = scripts_run_by(checks) - (scripts_run_by(compared) - {"package.json"})
    if "package.json" in scripts:
        named = _load("package.json", read("package.json") or "").get("scripts")
        words = {"test", "pretest", "posttest", *" ".join(checks).split()}
        if isinstance(named, dict):
            scripts |= scripts_run_by(str(named[name]) for name in words & named.keys())
    behind = scripts_behind(checks, read)
    runners = (read(path) or "" for path in behind if not path.endswith((".py", "js")))
    lines = "\n".join([*checks, *runners])  # Not Python's or JavaScript's, which import the code.
    return scripts | {path for path in behind if posixpath.basename(path) in lines and judges(path)}


def _settings_for_tests(name: str, file: File | None) -> list[object]:
    table = _load(name, _text(file))
    if isinstance(tools := table.get("tool"), dict):
        table["tool"] = {key: tools[key] for key in tools.keys() - {"poetry", "uv", "setuptools"}}
    return [*map(table.get, _KEYS_FOR_TESTS[name]), "autotests" in _text(file)]


def _load(name: str, text: str) -> dict[str, object]:
    try:
        table = (json.loads if name.endswith(".json") else tomllib.loads)(plain(text))
    except (ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}


def _with_tests(file: ChangedFile, tests: Texts) -> File | None:
    if tests is file.new_tests or not (file.old and tests != file.old_tests):
        return file.new if tests is file.new_tests else file.old
    return File(tests[""].encode(errors="surrogateescape"), file.old.mode)


def _text(file: File | None) -> str:
    return file.content.decode(errors="surrogateescape") if file else ""
