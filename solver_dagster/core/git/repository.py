"""A remote git repository: read its branches, write commits, and push them over no one's work."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import PushRefused
from solver_dagster.core.git.cache import Cache
from solver_dagster.core.git.checkout import Checkout
from solver_dagster.core.git.git import GitFailed, GitTimedOut, run_git
from solver_dagster.core.git.remote import Remote
from solver_dagster.core.git.tree import File, Tree

BRANCH_PREFIX = "solver/"
"""Every branch that the product makes, other than a main branch, starts with this."""

MAX_PUSHES = 10
_MAIN = "main"
_REPLACED = "Replace the earlier content of this branch"

Heads = Mapping[str, str]
"""The commit at the head of each branch."""

Changes = Mapping[str, str | File | None]
"""New content by path. None deletes the file."""


@dataclass(frozen=True)
class Push:
    branch: str
    commit: str
    replaces: str | None = None
    """The head of one of the product's own branches, which `commit` is to take the place of."""


class GitRepository:
    def __init__(self, workspace: Workspace, address: str) -> None:
        self.remote = Remote.of(workspace, address)
        self._settings = workspace.settings.repository
        self._cache = Cache(workspace.state / "git", self.remote, self._settings.timeout_seconds)

    def fetch(self) -> Heads:
        with self._cache.locked():
            self._cache.update()
            listing = self._cache.read("for-each-ref", "--format=%(refname:strip=2) %(objectname)")
        rows = (row.decode(errors="replace").partition(" ") for row in listing.splitlines())
        return {branch: commit for branch, _, commit in rows}

    def main_branch(self, heads: Heads, named: str | None) -> tuple[str, str | None]:
        """The branch to deliver to, and the commit to build on if there is one.

        That is the `named` branch, else `main` if it exists, else the remote's default branch.
        A named branch that does not exist yet starts from one of the other two.
        """
        for branch in (named, _MAIN):
            if branch and branch in heads:
                return named or _MAIN, heads[branch]
        default = self._cache.ask_remote_head() if heads else None
        if default and default in heads and not default.startswith(BRANCH_PREFIX):
            return named or default, heads[default]
        return named or _MAIN, None

    def tree(self, commit: str | None) -> Tree:
        return Tree(self._cache, commit)

    def checkout(self, folder: Path, commits: Mapping[str, str]) -> Checkout:
        """A repository in an empty folder, with these commits by reference and no files yet."""
        checkout = Checkout(folder, self._settings.timeout_seconds)
        self._cache.healing(lambda: checkout.fetch(self._cache.folder, commits))
        return checkout

    def merge_base(self, branch: str, commit: str) -> str:
        return self._cache.read("merge-base", f"refs/heads/{branch}", commit).decode().strip()

    def commit(
        self, parent: str | None, changes: Changes, message: str, *, joins: str | None = None
    ) -> str:
        """Write a commit into the cache, for a plan given to `deliver`.

        `joins` becomes a second parent that gives no files.
        """
        who = f"{self._settings.author_name} <{self._settings.author_email}>"
        stream = [
            b"commit refs/draft\nmark :1\n",
            f"committer {who} {int(clock.now().timestamp())} +0000\n".encode(),
            _data(f"{message}\n".encode()),
            f"from {parent}\n".encode() if parent else b"",
            f"merge {joins}\n".encode() if joins else b"",
            *(_change(path, content) for path, content in changes.items()),
            b"\nget-mark :1\nreset refs/draft\n\n",  # A branch that was reset is not written.
        ]
        written = self._cache.healing(
            lambda: self._cache.git("fast-import", "--quiet", stdin=b"".join(stream))
        )
        return written.decode().strip()

    def diff(self, base: str, head: str) -> str:
        """What a pull request from `head` into `base` shows."""
        patch = self._cache.read("diff-tree", "--patch", "--merge-base", base, head)
        return patch.decode(errors="replace")

    def contains(self, head: str, commit: str) -> bool:
        try:
            with self._cache.locked():
                self._cache.git("merge-base", "--is-ancestor", commit, head)
        except GitFailed:
            return False
        return True

    def mentions(self, head: str, words: str) -> bool:
        """Whether the message of any commit up to `head` holds `words`."""
        search = ("--max-count=1", "--fixed-strings", f"--grep={words}")
        return bool(self._cache.read("rev-list", *search, head))

    def deliver(self, plan: Callable[[Heads], Push | None]) -> Push | None:
        """Fetch, and push what `plan` writes on what is there; it returns None for nothing to do.

        If someone else moved the branch in between, `plan` is asked again with the new heads.
        """
        with self._cache.locked():
            heads = self.fetch()
            for _ in range(MAX_PUSHES):
                push = plan(heads)
                if push is None:
                    return None
                try:
                    push = self._send(push)
                except (GitFailed, GitTimedOut) as failure:
                    before, heads = heads.get(push.branch), self.fetch()
                    if heads.get(push.branch) == before:
                        raise self._refusal(push.branch, failure) from failure
                    if not (
                        push.branch in heads and self.contains(heads[push.branch], push.commit)
                    ):
                        continue
                    # The push arrived, and only its reply was lost.
                self._name_head(push.branch)
                self._cache.tidy()
                return push
        raise PushRefused(
            f"others pushed to {self.remote.address} first, {MAX_PUSHES} times in a row; "
            "try again later"
        )

    def delete_branch(self, branch: str, head: str) -> None:
        """Delete a branch, unless it has moved on from `head`."""
        reference = f"refs/heads/{branch}"
        with self._cache.locked():
            try:
                self._push(f":{reference}", f"--force-with-lease={reference}:{head}")
            except (GitFailed, GitTimedOut) as failure:
                if self.fetch().get(branch) == head:
                    raise self._refusal(branch, failure) from failure

    def create_local(self) -> None:
        """Make the remote as a bare repository, if it is a folder that does not exist."""
        folder = self.remote.folder
        with self._cache.locked():
            if folder and not folder.exists():
                draft = folder.with_name(f".{folder.name}.new")
                self._in_folder(draft, "init", "--quiet", "--bare", f"--initial-branch={_MAIN}")
                self._in_folder(draft, "config", "gc.autoDetach", "false")
                draft.rename(folder)

    def _send(self, push: Push) -> Push:
        """A replaced branch is rewritten, since GitHub's rebase leaves merge commits out.

        Where the remote forbids that, a merge commit still serves the other two merge methods.
        """
        reference = f"refs/heads/{push.branch}"
        if push.replaces:
            with suppress(GitFailed):
                lease = f"--force-with-lease={reference}:{push.replaces}"
                self._push(f"{push.commit}:{reference}", lease)
                return push
            joined = self.commit(push.commit, {}, _REPLACED, joins=push.replaces)
            push = Push(push.branch, joined)
        self._push(f"{push.commit}:{reference}")
        return push

    def _push(self, refspec: str, *options: str) -> None:
        self._cache.git(
            *("push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"),
            *(*options, "--", self.remote.address, refspec),
            signed_in=True,
        )

    def _refusal(self, branch: str, failure: Exception) -> PushRefused:
        try:
            self._cache.git("fsck", "--no-dangling")
        except GitFailed:
            self._cache.discard()  # The fault was ours, and the next try starts afresh.
        return PushRefused(
            f"{self.remote.address} did not take the push to {branch} ({failure}); check that you "
            "may write there and that no rule protects the branch, then run again"
        )

    def _name_head(self, branch: str) -> None:
        """Have clones of a local remote check out `branch`, if its HEAD names no branch yet."""
        folder = self.remote.folder
        if folder and (folder / "HEAD").is_file() and not branch.startswith(BRANCH_PREFIX):
            reference = f"refs/heads/{branch}"
            with suppress(GitFailed, OSError):  # The work is delivered either way.
                is_named = (folder / "HEAD").read_bytes() == f"ref: {reference}\n".encode()
                if not (is_named or self._in_folder(folder, "rev-parse", "--revs-only", "HEAD")):
                    self._in_folder(folder, "symbolic-ref", "HEAD", reference)

    def _in_folder(self, folder: Path, *arguments: str) -> bytes:
        return run_git(arguments, git_dir=folder, timeout_seconds=self._settings.timeout_seconds)


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def _change(path: str, content: str | File | None) -> bytes:
    quoted = '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
    if content is None:
        return f"D {quoted}\n".encode()
    file = File(content.encode()) if isinstance(content, str) else content
    return f"M {file.mode} inline {quoted}\n".encode() + _data(file.content)
