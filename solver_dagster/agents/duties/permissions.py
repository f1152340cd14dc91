"""Which paths a duty's run may change, which are its scratch, and which it must leave alone."""

import os
import stat
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.products import matches, real_name
from solver_dagster.agents.tools.folder import Folder, composed, folders_above
from solver_dagster.agents.tools.hidden import IS_HIDDEN, target_inside
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.core.config.workspace import Workspace

HOLDS_FIXED_FILES = "holds files that no run can move or delete, so the whole command was undone"

_NOT_NAMED = "is not in the duty's `produces` or `may_change`"
_HOOK_SETTINGS = (".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", ".husky")


class Permissions:
    """Letter case makes no difference to `protect` and `may_change`."""

    def __init__(self, workspace: Workspace, governed: Duty, original: FolderSnapshot) -> None:
        self._duty = duty = governed.file
        self._original, self._hidden = original, original.folder.hidden
        self._settings = _folded_below(original.folder.root, _settings(workspace, governed))
        self._hooks = _folded_below(original.folder.root, _hooks_of(original.folder))
        fixed = [*self._hidden.paths, *(self._settings & original.entries.keys())]
        self._above_fixed = {folder for path in fixed for folder in folders_above(path)}
        self._protect = GitIgnoreSpec.from_lines(map(_fold, duty.protect))
        self._may_change = GitIgnoreSpec.from_lines(map(_fold, duty.may_change))
        self._may_replace = GitIgnoreSpec.from_lines(map(_fold, duty.may_replace))
        self._products = {*duty.produces, *(real_name(it, original.folder) for it in duty.produces)}
        self._links = dict(self._links_inside()) if duty.protect else {}
        self._aliases = self._links_that_matter_to(duty.protect)

    @property
    def idle_patterns(self) -> list[str]:
        """The patterns of `protect` that match nothing, as a misspelt one does."""
        patterns = (pattern for pattern in self._duty.protect if not pattern.startswith("!"))
        return [pattern for pattern in patterns if not self._is_matched(pattern)]

    def is_named(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether `produces` or `may_change` names the path."""
        return self._is_product(path) or self._may_change.match_file(_fold(path) + "/" * is_folder)

    def may_replace(self, path: str) -> bool:
        return self._may_replace.match_file(_fold(path))

    def is_scratch(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether a run may use the path as it likes, because it will never reach the folder."""
        is_new = path not in self._original.entries and not self._why_fixed(path, is_folder)
        return self._duty.is_confined and is_new and not self.is_named(path, is_folder=is_folder)

    def why_refused(self, path: str, *, is_folder: bool = False) -> str | None:
        """In words that follow the path, or None if a run may write there."""
        if self.is_scratch(path, is_folder=is_folder):
            return None
        if reason := self._why_fixed(path, is_folder):
            return reason
        if self._is_protected(path, is_folder):
            return "is protected"
        if path in self._links and self._links[path] in self._holding_protected:
            return "leads to protected files"
        if self._duty.is_confined and not self.is_named(path, is_folder=is_folder):
            return _NOT_NAMED
        return None

    def why_taken_back(self, path: str, new: os.stat_result | None) -> str | None:
        """As `why_refused`, for a change that a command has made and that is no scratch."""
        old = self._original.entries.get(path)
        kinds = {stat.S_IFMT(status.st_mode) for status in (old, new) if status}
        if new and stat.S_ISLNK(new.st_mode) and self._duty.has_criteria:
            return "is a link, which this duty cannot make"
        is_removed = old and stat.S_ISDIR(old.st_mode) and (new is None or len(kinds) > 1)
        if is_removed and path in self._above_fixed:
            return HOLDS_FIXED_FILES
        if is_removed and new and path in self._holding_protected:
            return "holds protected files"
        if old and new and kinds == {stat.S_IFREG} and not old.st_mode & stat.S_IWUSR:
            return "is read-only"
        return self.why_refused(path, is_folder=kinds == {stat.S_IFDIR})

    def _why_fixed(self, path: str, is_folder: bool) -> str | None:
        """Why no duty at all may change the path."""
        if not is_folder and self._hidden.is_credential(path):
            return IS_HIDDEN
        places = {_fold(path), *folders_above(_fold(path))}
        if places & self._settings:
            return "holds the workspace's settings"
        return "holds a hook, which git would run" if places & self._hooks else None

    def _is_product(self, path: str) -> bool:
        return any(matches(path, wanted) for wanted in self._products)

    def _is_protected(self, path: str, is_folder: bool = False) -> bool:
        is_new = path not in self._original.entries
        if path in self._products or (is_new and self._is_product(path)):
            return False
        names = (_fold(name) + "/" * is_folder for name in _names_of(path, self._aliases))
        verdicts = (self._protect.check_file(name).include for name in names)
        return next((verdict for verdict in verdicts if verdict is not None), False)

    @cached_property
    def _holding_protected(self) -> set[str]:
        """Each protected path of the original, and the folders above it."""
        protected = filter(self._is_protected, self._original.entries.keys() - self._links)
        return {place for path in protected for place in (path, *folders_above(path))}

    def _is_matched(self, pattern: str) -> bool:
        spec = GitIgnoreSpec.from_lines([_fold(pattern)])
        aliases = self._links_that_matter_to([pattern])
        return any(
            spec.match_file(_fold(name) + "/" * stat.S_ISDIR(status.st_mode))
            for path, status in self._original.entries.items()
            for name in _names_of(path, aliases)
        )

    def _links_that_matter_to(self, patterns: Collection[str]) -> dict[str, list[str]]:
        """The links through which the patterns can match, by the path that each leads to.

        Trying each file under the name of every link would take the product of their numbers.
        """
        lines = [_fold(pattern).removeprefix("!") for pattern in patterns]
        spec = GitIgnoreSpec.from_lines(lines)
        folders = {name for line in lines for name in line.split("/")[:-1]} - {"**"}
        found = defaultdict(list)
        for link, target in self._links.items():
            name = _fold(link).rpartition("/")[2]
            if spec.match_file(_fold(link)) or any(fnmatchcase(name, it) for it in folders):
                found[target].append(link)
        return dict(found)

    def _links_inside(self) -> Iterator[tuple[str, str]]:
        for path, status in self._original.entries.items():
            if stat.S_ISLNK(status.st_mode):
                with suppress(Refused):
                    yield path, "/".join(self._original.folder.parts(path))


def _names_of(path: str, aliases: dict[str, list[str]]) -> Iterator[str]:
    yield path
    for target in (path, *folders_above(path)) if aliases else ():
        yield from (link + path.removeprefix(target) for link in aliases.get(target, ()))


def _settings(workspace: Workspace, duty: Duty) -> list[Path]:
    """A run that could change these could lift its own limits, or run code outside the sandbox."""
    tasks = workspace.resolve(workspace.settings.automations.folder)
    own = [workspace.config_path, workspace.root / "dagster.yaml", workspace.root / "duties", tasks]
    return [*own, *filter(None, [duty.path])]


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


def _fold(text: str) -> str:
    return composed(text).lower()
