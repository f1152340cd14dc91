"""What a command finds in place of what is hidden.

A repository's stand-in is built from a list of what its history needs. So it has no hook, no token
and no version of a file with credentials, each of which reads as a short notice.
"""

import logging
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from solver_dagster.agents.tools.folder import Folder, has_no_link
from solver_dagster.agents.tools.hidden import GIT
from solver_dagster.core.sandbox import GIB, Limits, Sandbox, read_result, temporary_scratch
from solver_dagster.core.text import short_line, well_formed

NOTICE = "[This file is hidden, because it may hold credentials.]\n"
"""It is no comment, so that a hidden test or script fails rather than passes."""

_POINTER = "gitdir: "
_KEPT_SETTINGS = (
    r"^(core\.(repositoryformatversion|filemode|autocrlf|eol|ignorecase|symlinks|sparsecheckout"
    r"|quotepath)|extensions\.objectformat|user\.(name|email)|branch\..*\.(remote|merge)"
    r"|remote\.[^:]*\.(url|fetch)|submodule\..*\.active)$"
)
# Git obeys a repository's settings, which can name programs, so these run in the sandbox.
_PRELUDE = r"""
set -e
git() { command git -c core.fsmonitor=false -c core.hooksPath=/dev/null --work-tree=. "$@"; }
objects() {
    git --no-replace-objects rev-list --all --reflog --indexed-objects --objects \
        --missing=allow-any "$@"
}
"""
_READ_REPOSITORY = r"""
mkdir -p objects/info objects/pack refs logs info history
git for-each-ref --format='%(objectname) %(refname)' > found/refs
if branch=$(git symbolic-ref -q HEAD); then echo "ref: $branch"; else git rev-parse HEAD; fi > HEAD
git config --local -z --get-regexp "$SETTINGS" > found/settings || true
objects --filter=object:type=blob > found/files
printf %s "$NOTICE" | GIT_OBJECT_DIRECTORY=objects git hash-object -w --stdin > found/notice
git hash-object --stdin < /dev/null > found/empty
for name in index shallow info/exclude logs/HEAD logs/refs refs/remotes/origin/HEAD \
    ORIG_HEAD MERGE_HEAD FETCH_HEAD; do
    real=$(git rev-parse --git-path $name)
    [ ! -e "$real" ] || { mkdir -p ./$(dirname $name); cp -pRL "$real" $name; }
done
export GIT_INDEX_FILE="$PWD/index"
git ls-files -z | grep -zFxf found/credentials |
    git update-index --no-split-index -z --skip-worktree --stdin
find . -type f \( -path './logs/*' -o -name FETCH_HEAD \) -exec sed -i 's|://[^/@ ]*@|://|g' {} +
"""
_COPY_OTHER_OBJECTS = r"""
objects --no-object-names > found/objects
grep -vFxf found/withheld found/objects | git pack-objects --window=0 --stdout > found/pack
GIT_OBJECT_DIRECTORY=objects git index-pack --stdin < found/pack
"""
_LIMITS = Limits(
    cpu_seconds=120, wall_seconds=240, memory_bytes=4 * GIB, file_bytes=2 * GIB, disk_bytes=5 * GIB
)
_SECRET_IN_ADDRESS = re.compile(r"(?<=://).*@|\?.*", re.DOTALL)

log = logging.getLogger(__name__)


class StandIns:
    """For folders that have been searched for what to hide. Each is built when first needed."""

    def __init__(self, sandbox: Sandbox, folders: Sequence[Folder], scratch: Path) -> None:
        self.sandbox, self.folders, self._scratch = sandbox, folders, scratch.resolve()
        self._with_history = [top for it in folders for top in (it.root, *it.histories)]

    @classmethod
    @contextmanager
    def of(cls, sandbox: Sandbox, folders: Sequence[Folder]) -> Iterator[Self]:
        with temporary_scratch() as scratch:
            yield cls(sandbox, folders, scratch)

    @cached_property
    def notice(self) -> Path:
        (path := self._scratch / "notice").write_text(NOTICE)
        return path

    @cached_property
    def repositories(self) -> dict[Path, Path]:
        """By the real path of each `.git` or bare repository."""
        real = {f.root / path for f in self.folders for path in f.hidden.repositories}
        return {path: self._scratch / str(number) for number, path in enumerate(sorted(real))}

    @cached_property
    def mounts(self) -> dict[Path, Path]:
        """What a command needs so that the repositories' stand-ins work."""
        mounts = {self._scratch: self._scratch} if self.repositories else {}
        for folder in self.folders:
            for path in folder.hidden.repositories:
                stand_in = self.repositories[folder.root / path]
                if not stand_in.exists() and (objects := self._build(folder, path, stand_in)):
                    mounts[stand_in / "history"] = objects
        return mounts

    def covering(self, folders: Sequence[Folder]) -> dict[Path, Path]:
        """The mounts for a command that sees these real folders, read-only, at their own paths."""
        covers: dict[Path, Path] = {}
        for path in sorted({f.root / path for f in folders for path in f.hidden.paths}):
            if is_in_place(path) and covers.keys().isdisjoint(path.parents):
                covers[path] = self._cover(path)
        return self.mounts | covers

    def _cover(self, path: Path) -> Path:
        stand_in = self.repositories.get(path)
        if path.is_dir():
            (empty := self._scratch / "empty").mkdir(exist_ok=True)
            return stand_in or empty
        if stand_in is None:
            return self.notice
        (pointer := stand_in.with_suffix(".pointer")).write_text(f"{_POINTER}{stand_in}\n")
        return pointer

    def _build(self, folder: Folder, path: str, stand_in: Path) -> Path | None:
        """Returns the real objects, if it borrows them. If it fails, it is an empty folder."""
        stand_in.mkdir()
        own = self._follow(folder.root / path, _POINTER)
        shared = own and (self._follow(own / "commondir", "") or own)
        if not (own and shared and (objects := self._follow(shared / "objects", ""))):
            return None
        top, hidden = path[: path.rfind("/") + 1], folder.hidden
        values = {"GIT_DIR": str(own), "SETTINGS": _KEPT_SETTINGS, "NOTICE": NOTICE}
        exports = "".join(f"export {name}={shlex.quote(it)}\n" for name, it in values.items())

        def run(script: str) -> bool:
            script, readable = exports + _PRELUDE + script, [own, shared, objects]
            done = self.sandbox.shell(script, scratch=draft, limits=_LIMITS, readable=readable)
            if not done.succeeded:
                why = short_line(done.stderr or done.ending)
                log.warning("Commands cannot read the history in %s: %s", own, why)
            return done.succeeded

        with temporary_scratch() as draft:
            (draft / "found").mkdir()
            _write(draft / "found/credentials", hidden.credentials_below(top))
            if not run(_READ_REPOSITORY):
                return None
            withheld = _write_refs(draft, lambda inner: hidden.was_credential(top + inner))
            _write(draft / "config", map(_setting, filter(None, _found(draft, "settings", "\0"))))
            _write(draft / "found/withheld", withheld)
            _write(draft / "objects/info/alternates", [] if withheld else [f"{stand_in}/history"])
            if withheld and not run(_COPY_OTHER_OBJECTS):
                return None
            for entry in draft.iterdir():
                if entry.name != "found":
                    entry.rename(stand_in / entry.name)
        if not self.sandbox.enabled:  # Nothing is mounted then.
            (stand_in / "history").rmdir()
            (stand_in / "history").symlink_to(objects)
        return None if withheld else objects

    def _follow(self, path: Path, prefix: str) -> Path | None:
        """The folder that this is or names, unless that lies outside the folders."""
        named = _named_folder(path, prefix)
        return named if named and any(map(named.is_relative_to, self._with_history)) else None


def with_histories(
    folders: Sequence[Folder], is_allowed: Callable[[Path], bool]
) -> tuple[list[Folder], list[str]]:
    """The folders with their `histories`, and a remark on each history that is not allowed.

    A linked worktree or a submodule keeps its history in a repository that may lie elsewhere.
    """
    found, remarks = [], []
    for folder in folders:
        allowed = []
        for path in sorted(folder.hidden.repositories):
            own = _named_folder(folder.root / path, _POINTER)
            if own is None or any(own.is_relative_to(it.root) for it in folders):
                continue
            shared = _named_folder(own / "commondir", "") or own
            repository = next(
                (it.parent for it in (shared, *shared.parents) if it.name == GIT), shared
            )
            if is_allowed(repository):
                allowed.append(repository)
            else:
                remarks.append(
                    f"Commands cannot read the git history of {(folder.root / path).parent}, "
                    f"which is kept in {repository}; `solver allow {shlex.quote(str(repository))}` "
                    "allows it."
                )
        found.append(replace(folder, histories=tuple(allowed)))
    return found, [well_formed(remark) for remark in remarks]


def _named_folder(path: Path, prefix: str) -> Path | None:
    """The folder that this is, or that this file names after `prefix`."""
    with suppress(OSError, ValueError, RuntimeError):
        if path.is_file():
            named = os.fsdecode(read_result(path.parent, path.name, 4096))
            path = path.parent / named.strip().removeprefix(prefix)
        if (path := path.resolve()).is_dir():
            return path
    return None


def is_in_place(path: Path) -> bool:
    """Bubblewrap would follow a link to a mount point, and create one that is missing."""
    return has_no_link(path) and os.path.lexists(path)


def _write_refs(draft: Path, is_credential: Callable[[str], bool]) -> set[str]:
    """Returns the versions of files with credentials, which git is to read as the notice."""
    files = (line.partition(" ") for line in _found(draft, "files"))
    notice, empty = _found(draft, "notice")[0], _found(draft, "empty")[0]
    withheld = {blob for blob, _, path in files if path and is_credential(path)} - {notice, empty}
    refs = {name: it for it, _, name in (line.partition(" ") for line in _found(draft, "refs"))}
    refs |= {f"refs/replace/{blob}": notice for blob in withheld}
    _write(draft / "packed-refs", (f"{it} {name}" for name, it in refs.items() if name))
    return withheld


def _found(draft: Path, name: str, separator: str = "\n") -> list[str]:
    return os.fsdecode(read_result(draft, f"found/{name}", _LIMITS.file_bytes)).split(separator)


def _write(path: Path, lines: Iterable[str]) -> None:
    with path.open("xb") as file:
        file.writelines(os.fsencode(f"{line}\n") for line in lines)


def _setting(entry: str) -> str:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", "\\n") + '"'

    key, _, value = entry.partition("\n")
    section, *inner, name = key.split(".")
    heading = f"{section} {quoted('.'.join(inner))}" if inner else section
    return f"[{heading}]\n\t{name} = {quoted(_SECRET_IN_ADDRESS.sub('', value))}"
