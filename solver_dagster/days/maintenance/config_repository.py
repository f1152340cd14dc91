"""The GitHub repository that the workspace's `solver.toml` is kept in, if there is one."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from solver_dagster.core import markdown
from solver_dagster.core.config.secrets import read_secret
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.git.git import TOKEN_VARIABLE, GitFailed, run_git
from solver_dagster.core.git.github import GitHub, PullRequest, current
from solver_dagster.core.git.repository import BRANCH_PREFIX, GitRepository, Heads, Push
from solver_dagster.days.maintenance.change import replace_models
from solver_dagster.days.maintenance.findings import Findings
from solver_dagster.days.maintenance.health import Fault


class NoRepository(Exception):
    """The message says why no pull request can be opened."""


class ConfigRepository:
    """All work is on the remote. The user's checkout is only asked where that is."""

    def __init__(self, git: GitRepository, github: GitHub, path: str) -> None:
        self._git = git
        self._github = github
        self._path = path

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        address, path = _origin(workspace)
        git, settings = GitRepository(workspace, address), workspace.settings.github
        repo = git.remote.repo
        if git.remote.commit_url("") is None:  # Not a GitHub address, but it may lead there.
            repo = settings.repo if repo in (None, settings.repo) else None
        if repo is None:
            raise NoRepository("the workspace's repository is not on GitHub")
        if read_secret(TOKEN_VARIABLE) is None:
            raise NoRepository(f"{TOKEN_VARIABLE} is not set")
        return cls(git, GitHub(settings, repo), path)

    def earlier_proposal(self, faults: Iterable[Fault]) -> PullRequest | None:
        return current(self._github.pull_requests(_branch(faults)), None)

    def propose(self, findings: Findings) -> PullRequest:
        """Safe to repeat: the branch is named after the faults, and has one pull request."""
        branch, title = _branch(findings.faults), markdown.title(findings.title)

        def plan(heads: Heads) -> Push | None:
            _, head = self._git.main_branch(heads, None)
            changed = self._changed(head, findings)
            if branch in heads and self._read(heads[branch]) == changed:
                return None
            commit = self._git.commit(head, {self._path: changed}, title)
            return Push(branch, commit, replaces=heads.get(branch))

        self._git.deliver(plan)
        heads = self._git.fetch()
        base, _ = self._git.main_branch(heads, None)
        body = findings.markdown(markdown.inline)
        return self._github.ensure_pull_request(
            branch, heads.get(branch, ""), base=base, title=title, body=body
        )

    def _changed(self, head: str | None, findings: Findings) -> str:
        origin = f"{self._path} at {self._git.remote.address}"
        if (old := self._read(head)) is None:
            raise WorkFailed(f"there is no {origin}; push it", reason="config_differs")
        if (new := replace_models(old, findings.replacements, origin=origin)) == old:
            raise WorkFailed(
                f"{origin} does not use {', '.join(findings.replacements)}, as the workspace "
                "does; pull or push to bring them together",
                reason="config_differs",
            )
        return new

    def _read(self, commit: str | None) -> str | None:
        return self._git.tree(commit).texts([self._path]).get(self._path)


def _origin(workspace: Workspace) -> tuple[str, str]:
    """The address of the checkout's `origin`, and the file's path in it."""
    file = workspace.config_path.resolve()
    top = next((folder for folder in file.parents if (folder / ".git").exists()), None)
    if top is None:
        raise NoRepository("the workspace is not in a git repository")
    path, timeout = file.relative_to(top).as_posix(), workspace.settings.repository.timeout_seconds

    def git(*arguments: str) -> str:
        return run_git(arguments, git_dir=top / ".git", timeout_seconds=timeout).decode().strip()

    try:
        git("cat-file", "-e", f"HEAD:{path}")
        address = git("config", "--get", "remote.origin.url")
    except GitFailed:
        raise NoRepository(f"{path} is not committed to a repository with an `origin`") from None
    if address.startswith("."):
        address = str(Path(top, address))
    # A token in the address would end up in a command line, and in messages.
    return re.sub(r"^(https?://)[^/]*@", r"\1", address), path


def _branch(faults: Iterable[Fault]) -> str:
    models = sorted(fault.model for fault in faults)
    mark = hashlib.sha256(" ".join(models).encode()).hexdigest()[:8]
    return f"{BRANCH_PREFIX}replace-{re.sub('[^A-Za-z0-9]+', '-', models[0])}-{mark}"
