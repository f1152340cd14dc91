"""A project's repository as it is before a change, with what `setup` made, and its checks."""

import re
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import PurePosixPath
from typing import Self

from solver_dagster.agents.changes.checks import CheckResult, run_checks
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.tickets.commands import Commands
from solver_dagster.agents.tickets.setup import Setup
from solver_dagster.agents.tools.folder import folders_above
from solver_dagster.agents.tools.ignore import IgnoreRules
from solver_dagster.core.config.tickets import TicketSettings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import ConfigError
from solver_dagster.core.git.checkout import Changed, Checkout
from solver_dagster.core.git.repository import GitRepository, Heads
from solver_dagster.core.git.tree import write_files
from solver_dagster.core.sandbox import temporary_scratch

Results = list[CheckResult]


def base_branch(repository: GitRepository, heads: Heads, named: str | None) -> str:
    branch, _ = repository.main_branch(heads, named)
    if branch not in heads:
        raise ConfigError(
            f"{repository.remote.address} has no branch {branch}; push it, or set `branch` in the "
            "project's table under [tickets.projects] to one that exists"
        )
    return branch


class ProjectCheckout:
    def __init__(
        self,
        settings: TicketSettings,
        name: str,
        git: Checkout,
        commands: Commands,
        untouched: WorkingCopy,
        installed: set[str],
    ) -> None:
        self.settings, self.project = settings, settings.projects[name]
        self.git, self.commands, self.hidden = git, commands, untouched.hidden
        self._untouched, self._installed = untouched, installed
        self._results: dict[tuple[Hashable, Hashable], Results] = {}

    @classmethod
    @contextmanager
    def open(
        cls,
        workspace: Workspace,
        name: str,
        repository: GitRepository,
        branch: str,
        start: str,
        *,
        afresh: bool = False,
    ) -> Iterator[Self]:
        """At the commit `start`. `setup` runs on the last commit that this shares with `branch`."""
        settings = workspace.settings.tickets
        project, base = settings.projects[name], repository.merge_base(branch, start)
        with temporary_scratch() as root:
            references = {f"refs/heads/{branch}": base, f"refs/remotes/origin/{branch}": base}
            git = repository.checkout(root.resolve(), references | {"refs/start": start})
            git.switch(base if project.setup else start)
            is_rust = any(PurePosixPath(path).name == "Cargo.toml" for path in git.versions)
            commands = Commands(workspace, project, is_rust=is_rust)
            original, installed = commands.snapshot(root), set[str]()
            if project.setup:
                with (setup := Setup(workspace, name, commands)).locked():
                    if afresh or not setup.is_current(git):
                        setup.run(git)
                    if start != base:
                        git.switch(start)
                        original = commands.snapshot(root)
                    installed = setup.add_to(git)
                # `setup` saw no credentials, and packages are full of files that look like some.
                original = commands.snapshot(root, original.folder.hidden)
            with commands.copy_of(original) as untouched:
                yield cls(settings, name, git, commands, untouched, installed)

    @contextmanager
    def copy(self, changed: Changed) -> Iterator[WorkingCopy]:
        with self._untouched.another(self._untouched.original) as copy:
            self.reset(copy, changed)
            yield copy

    def reset(self, copy: WorkingCopy, changed: Changed) -> None:
        with temporary_scratch() as store:
            write_files(store, {path: file for path, file in changed.items() if file})
            copy.reset({path: store / path if file else None for path, file in changed.items()})

    def check(self, changed: Changed, skipping: Collection[str] = ()) -> Results:
        """On a fresh copy, so that what is checked is exactly what would be pushed."""
        changed = {path: file for path, file in changed.items() if file != self.git.file(path)}
        checks = [command for command in self.project.checks if command not in skipping]
        if (key := (frozenset(changed.items()), tuple(checks))) not in self._results:
            with self.copy(changed) as copy:
                self._results[key] = run_checks(
                    checks, self.commands.shell(copy), self.settings.max_command_time
                )
        return self._results[key]

    def failure(self, changed: Changed, skipping: Collection[str] = ()) -> CheckResult | None:
        return next((it for it in self.check(changed, skipping) if not it.passed), None)

    def is_ignored(self, path: str) -> bool:
        """Whether a new file is left out, by the rules from before the change or as `setup`'s."""
        folders = folders_above(path)
        return (
            not self._installed.isdisjoint([path, *folders])
            or any(self._ignore_rules.ignores(f"{folder}/") for folder in folders)
            or self._ignore_rules.ignores(path)
        )

    def mentions(self, pattern: str) -> bool:
        """Whether a tracked file matches this regular expression."""
        search = re.compile(pattern.encode()).search
        return any(file and search(file.content) for file in map(self.git.file, self.git.versions))

    @cached_property
    def _ignore_rules(self) -> IgnoreRules:
        rules = IgnoreRules(self.project.ignore)
        for path in sorted(self.git.versions, key=len):
            if PurePosixPath(path).name == ".gitignore" and (file := self.git.file(path)):
                rules.add(path, file.content)
        return rules
