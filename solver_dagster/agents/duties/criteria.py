"""What a duty's result has to meet: its `produces`, `protect` and `checks`."""

import os
import posixpath
import re
import stat
import subprocess
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from solver_dagster.agents.changes.checks import (
    is_test,
    script_patterns,
    scripts_behind,
    shadows_python,
)
from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.duties.duty import DutyFile
from solver_dagster.agents.routines.history import Criterion
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.hidden import IS_HIDDEN, target_inside
from solver_dagster.agents.tools.tool import Refused

HOLDS_FIXED_FILES = "holds files that no run can move or delete, so the whole command was undone"

_HOOK_SETTINGS = (".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", ".husky")
_READ_BYTES = 1_000_000
_RUNS_TESTS = re.compile(r"\b(pytest|unittest|npm|bats)\b|--test\b")


class Protection:
    """Which paths a run cannot create, change or delete. Letter case makes no difference."""

    def __init__(
        self, duty: DutyFile, original: FolderSnapshot, settings: Collection[Path]
    ) -> None:
        """`settings` are the files and folders that govern it, which may lie in its folder."""
        self._settings = _folded_below(original.folder.root, settings)
        self._hidden = original.folder.hidden
        self._hooks = _folded_below(original.folder.root, _hooks_of(original.folder))
        fixed = [*self._hidden.paths, *(self._settings & original.entries.keys())]
        self._above_fixed = {str(it) for path in fixed for it in PurePosixPath(path).parents}
        self._duty, self._original = duty, original
        self._patterns = GitIgnoreSpec.from_lines(map(_fold, duty.protect))
        self._scripts = scripts_behind(duty.checks, self._read)
        self._script_patterns = script_patterns(duty.checks)
        self._script_folders = {"", *map(posixpath.dirname, self._scripts | self._script_patterns)}
        self._runs_tests = any(map(_RUNS_TESTS.search, duty.checks))
        self._links = dict(self._links_inside()) if duty.has_criteria else {}

    @property
    def idle_patterns(self) -> list[str]:
        """Those that match nothing, as a misspelt one does."""
        patterns = (pattern for pattern in self._duty.protect if not pattern.startswith("!"))
        return [pattern for pattern in patterns if not self._is_matched(pattern)]

    def _is_matched(self, pattern: str) -> bool:
        spec, entries = GitIgnoreSpec.from_lines([_fold(pattern)]), self._original.entries
        return any(
            spec.match_file(_fold(name) + "/" * stat.S_ISDIR(status.st_mode))
            for path, status in entries.items()
            for name in self._names_of(path)
        )

    def why(self, path: str, *, is_folder: bool = False) -> str | None:
        """In words that follow the path, or None if it is not protected."""
        if not is_folder and self._hidden.is_credential(path):
            return IS_HIDDEN
        places = {_fold(path), *map(str, PurePosixPath(_fold(path)).parents)}
        if places & self._settings:
            return "holds the workspace's settings"
        if places & self._hooks:
            return "holds a hook, which git would run"
        if path in self._duty.produces:
            return None
        is_new = path not in self._original.entries
        if is_new and any(_matches(path, wanted) for wanted in self._duty.produces):
            return self._why_for_checks(path)
        for name in self._names_of(path):
            if (
                verdict := self._patterns.check_file(_fold(name) + "/" * is_folder).include
            ) is False:
                return None
            if reason := "is protected" if verdict else self._why_for_checks(name):
                return reason
        if (target := self._links.get(path)) and self._holds_protected(target):
            return "leads to protected files"
        return None

    def why_not(self, path: str, new: os.stat_result | None) -> str | None:
        """The same for a change that a command has made."""
        old = self._original.entries.get(path)
        kinds = {stat.S_IFMT(status.st_mode) for status in (old, new) if status}
        if new and stat.S_ISLNK(new.st_mode) and self._duty.has_criteria:
            return "is a link, which this duty cannot make"
        is_removed = old and stat.S_ISDIR(old.st_mode) and (new is None or len(kinds) > 1)
        if is_removed and path in self._above_fixed:
            return HOLDS_FIXED_FILES
        if old and len(kinds) > 1 and stat.S_ISDIR(old.st_mode) and self._holds_protected(path):
            return "holds protected files"
        if old and new and kinds == {stat.S_IFREG} and not old.st_mode & stat.S_IWUSR:
            return "is read-only"
        return self.why(path, is_folder=kinds == {stat.S_IFDIR})

    def _why_for_checks(self, path: str) -> str | None:
        is_part = self._duty.checks and (
            path in self._scripts
            or _as_source(path) in self._scripts
            or any(_matches(path, pattern) for pattern in self._script_patterns)
            or shadows_python(path, self._script_folders)
            or (self._runs_tests and is_test(path))
            or "node_modules" in path.split("/")
        )
        return "could change what the checks do" if is_part else None

    def _names_of(self, path: str) -> Iterator[str]:
        yield path
        for link, target in self._links.items():
            if f"{path}/".startswith(f"{target}/"):
                yield link + path.removeprefix(target)

    def _holds_protected(self, target: str) -> bool:
        below = (path for path in self._original.entries if f"{path}/".startswith(f"{target}/"))
        return any(self.why(path) for path in below if path not in self._links)

    def _links_inside(self) -> Iterator[tuple[str, str]]:
        for path, status in self._original.entries.items():
            if stat.S_ISLNK(status.st_mode):
                with suppress(Refused):
                    yield path, "/".join(self._original.folder.parts(path))

    def _read(self, path: str) -> str | None:
        try:
            return self._original.folder.read(path, 0, _READ_BYTES)[0].decode(errors="replace")
        except Refused:
            return None


def _folded_below(root: Path, paths: Iterable[Path]) -> set[str]:
    return {_fold(target) for path in paths for target in target_inside(root, path)} - {"."}


def _hooks_of(folder: Folder) -> Iterator[Path]:
    """Where the folder's repositories keep hooks, which a setting or a link can move."""
    for path in folder.hidden.repositories:
        own = folder.root / path
        asked = ["git", "config", f"--file={own}/config", "--includes", "-z", "core.hooksPath"]
        named = subprocess.run(asked, capture_output=True, check=False, timeout=60).stdout[:-1]
        hooks = own.parent / os.fsdecode(named) if named else own / "hooks"
        yield from (hooks, *hooks.glob("*"), *(own.parent / name for name in _HOOK_SETTINGS))


def produced(wanted: str, result: Folder, written: Collection[str]) -> Criterion:
    """`written` holds the files that this run wrote, even if as they were before."""
    name = f"produces {wanted}"
    try:
        real = "/".join(result.parts(wanted))
        files = [path for path in written if path == real or _matches(path, wanted)]
        files = [path for path in files if result.status(path)]
        if any(_has_content(result, path) for path in files):
            return Criterion(name=name, met=True)
        if files:
            detail = f"{wanted} is empty."
        elif (status := result.status(wanted)) is None:
            detail = f"{wanted} does not exist."
        elif stat.S_ISDIR(status.st_mode):
            detail = f"{wanted} is a folder, and `produces` names files, such as {wanted}/*."
        else:
            detail = f"{wanted} was not written by this run."
    except Refused as refusal:
        detail = f"{refusal}."
    return Criterion(name=name, met=False, detail=detail)


def _has_content(folder: Folder, path: str) -> bool:
    try:
        start, size = folder.read(path, 0, _READ_BYTES)
    except Refused:
        return False
    return size > len(start) or bool(
        re.search(r"[^\s\0\ufeff\u200b]", start.decode(errors="ignore"))
    )


def _matches(path: str, wanted: str) -> bool:
    path, wanted = (unicodedata.normalize("NFC", text) for text in (path, wanted))
    if "**/" in wanted:
        return fnmatchcase(path, wanted) or _matches(path, wanted.replace("**/", "", 1))
    return path == wanted or (path.count("/") == wanted.count("/") and fnmatchcase(path, wanted))


def _as_source(path: str) -> str:
    """Python loads `rules.so` or `rules.pyc` as it would `rules.py`."""
    file = Path(path)
    is_compiled = file.suffix in (".so", ".pyc")
    return str(file.with_name(file.name.partition(".")[0] + ".py")) if is_compiled else path


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
