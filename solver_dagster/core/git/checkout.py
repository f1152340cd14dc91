"""A work tree of one commit, in which git decides how files are stored and checked out."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from solver_dagster.core.git.git import run_git
from solver_dagster.core.git.tree import EXECUTABLE, LINK, PLAIN, File, write_files

Changed = dict[str, File | None]
"""New content by path, and None for a deleted file."""

_SUBMODULE = "160000"
# The user's own settings could convert line ends, or start a filter on what a model wrote.
_ONLY_THE_REPOSITORYS_RULES = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_ATTR_NOSYSTEM": "1",
    "XDG_CONFIG_HOME": os.devnull,
}


class Checkout:
    """Only the product writes here. A change is given in the form that a work tree would have."""

    def __init__(self, root: Path, timeout_seconds: float) -> None:
        self.root, self._timeout_seconds = root, timeout_seconds
        self.versions: dict[str, str] = {}
        """The mode and the object of each tracked file."""
        self.submodules: list[str] = []

    def fetch(self, source: Path, commits: Mapping[str, str]) -> None:
        """Make the repository, with these commits by reference and only their history."""
        self._git("init", "--quiet", "--template=", "--initial-branch=main")
        wanted = (f"{commit}:{reference}" for reference, commit in commits.items())
        options = ("--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head")
        self._git("fetch", *options, "--update-head-ok", "--", str(source), *wanted)

    def switch(self, commit: str) -> None:
        for entry in self.root.iterdir():  # Git would keep files whose attributes alone differ.
            if entry.name != ".git":
                is_folder = stat.S_ISDIR(entry.lstat().st_mode)
                shutil.rmtree(entry) if is_folder else entry.unlink()
        self._git("checkout", "--quiet", "--force", "--detach", commit)
        rows = (row.partition("\t") for row in self._rows("ls-files", "--stage"))
        entries = {path: about for about, _, path in rows}
        self.submodules = [path for path, it in entries.items() if it.startswith(_SUBMODULE)]
        self.versions = {path: it for path, it in entries.items() if not it.startswith(_SUBMODULE)}

    def exclude(self, patterns: Iterable[str]) -> None:
        """Have git pass over these untracked files."""
        (self.root / ".git/info").mkdir(exist_ok=True)
        (self.root / ".git/info/exclude").write_bytes(os.fsencode("\n".join([*patterns, ""])))

    def file(self, path: str) -> File | None:
        return read_file(self.root / path) if path in self.versions else None

    def filtered(self, paths: Iterable[str]) -> dict[str, str]:
        """The name of the filter, such as `lfs`, through which each of these would be stored."""
        rows = self._rows("check-attr", "--stdin", "--cached", "filter", paths=paths)
        found = zip(rows[::3], rows[2::3], strict=True)
        return {path: name for path, name in found if name not in ("unspecified", "unset")}

    def checked_out(self, changed: Changed) -> Changed:
        """As a clone would have the change, and without what git sees no change in."""
        with self._staged(changed) as (index, versions), TemporaryDirectory() as folder:
            present = [path for path, version in versions.items() if version]
            self._rows("checkout-index", "--stdin", paths=present, **index, GIT_WORK_TREE=folder)
            return {p: read_file(Path(folder, p)) if it else None for p, it in versions.items()}

    def stored(self, changed: Changed) -> Changed:
        """As a commit would hold the change. Deletions come first."""
        with self._staged(changed) as (_, versions):
            return {
                path: version and File(self._git("cat-file", "blob", version[1]), version[0])
                for path, version in sorted(versions.items(), key=lambda it: bool(it[1]))
            }

    def diff(self, changed: Changed) -> str:
        with self._staged(changed) as (index, _):
            patch = self._git("diff-index", "--cached", "--patch", "HEAD", variables=index)
        return patch.decode(errors="replace")

    @contextmanager
    def _staged(
        self, changed: Changed
    ) -> Iterator[tuple[dict[str, str], dict[str, tuple[str, str] | None]]]:
        """The variable that names an index with the change, and each changed mode and object."""
        with TemporaryDirectory() as folder, TemporaryDirectory() as tree:
            index = {"GIT_INDEX_FILE": shutil.copy(self.root / ".git/index", folder)}
            write_files(Path(tree), {path: file for path, file in changed.items() if file})
            update = ("update-index", "--add", "--remove", "--replace", "--stdin")
            in_order = sorted(changed, key=lambda path: bool(changed[path]))
            self._rows(*update, paths=in_order, **index, GIT_WORK_TREE=tree)
            rows = self._rows("diff-index", "--cached", "HEAD", **index)
            found = zip(map(str.split, rows[::2]), rows[1::2], strict=True)
            yield index, {path: None if it[4] == "D" else (it[1], it[3]) for it, path in found}

    def _rows(
        self, command: str, *arguments: str, paths: Iterable[str] = (), **variables: str
    ) -> list[str]:
        stdin = os.fsencode("".join(f"{path}\0" for path in paths))
        output = self._git(command, "-z", *arguments, stdin=stdin, variables=variables)
        return os.fsdecode(output).split("\0")[:-1]

    def _git(
        self, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] | None = None
    ) -> bytes:
        own = {"GIT_WORK_TREE": str(self.root), **_ONLY_THE_REPOSITORYS_RULES}
        return run_git(
            arguments,
            git_dir=self.root / ".git",
            timeout_seconds=self._timeout_seconds,
            stdin=stdin,
            variables=own | dict(variables or {}),
        )


def read_file(path: Path) -> File:
    """A plain file or a link, which is not followed."""
    if path.is_symlink():
        return File(os.fsencode(path.readlink()), LINK)
    return File(path.read_bytes(), EXECUTABLE if path.stat().st_mode & stat.S_IXUSR else PLAIN)
