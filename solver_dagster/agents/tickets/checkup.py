"""Finding out, before a model is asked, whether a project's checks can run at all."""

import posixpath
import re
from dataclasses import dataclass
from typing import Self

from solver_dagster.agents.changes.checks import CheckResult
from solver_dagster.agents.tickets.checkout import ProjectCheckout, Results, base_branch
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, ConfigError
from solver_dagster.core.git.repository import GitRepository
from solver_dagster.core.sandbox.bubblewrap import SCRATCH
from solver_dagster.core.text import short_line

_NO_CRATE = re.compile(r"error: (?:failed to (?:get|download)|no matching package named) `([\w-]+)")


@dataclass(frozen=True)
class Checkup:
    project: str
    results: Results
    failure: CheckResult | None
    dependency: str | None
    """What the failing check lacks, unless that is a part of the repository."""

    @classmethod
    def of(cls, project: str, checkout: ProjectCheckout) -> Self:
        failure = checkout.failure({})
        return cls(project, checkout.check({}), failure, missing_dependency(checkout, failure))

    def __str__(self) -> str:
        if self.failure is None:
            return f"The checks of {self.project} pass before any change."
        command = f"`{short_line(self.failure.command, 200)}`"
        if self.dependency is None:
            return (
                f"{command} {self.failure.ending} before any change, so a ticket of "
                f"{self.project} is proposed only if it mends that too."
            )
        return (
            f"{command} fails before any change, because it lacks {short_line(self.dependency)}. "
            f"Install that with `setup` under [tickets.projects.{self.project}], and try it with "
            f"`solver ticket check {self.project}`."
        )


def check_project(workspace: Workspace, name: str, *, afresh: bool = False) -> Checkup:
    """Raises `SetupFailed` if the checks could not even be tried."""
    name, projects = name.strip().upper(), workspace.settings.tickets.projects
    if name not in projects:
        known = f"it has {', '.join(projects)}" if projects else "see docs/tickets.md"
        raise BadInput(f"solver.toml has no table [tickets.projects.{short_line(name)}]; {known}")
    repository = GitRepository(workspace, projects[name].remote)
    heads = repository.fetch()
    branch = base_branch(repository, heads, projects[name].branch)
    with ProjectCheckout.open(
        workspace, name, repository, branch, heads[branch], afresh=afresh
    ) as checkout:
        return Checkup.of(name, checkout)


def require_ready(workspace: Workspace, name: str) -> str:
    """For `doctor`. A check that runs and fails is no fault, since a ticket may be about it."""
    if not GitRepository(workspace, workspace.settings.tickets.projects[name].remote).fetch():
        return f"The repository of {name} has no commit yet, so its checks were not run."
    checkup = check_project(workspace, name)
    if checkup.dependency:
        raise ConfigError(str(checkup))
    return str(checkup)


def missing_dependency(checkout: ProjectCheckout, failure: CheckResult | None) -> str | None:
    """A change may add a module to the repository's own packages, and cannot install any other."""
    if failure is None:
        return None
    if (lacks := failure.lacks) is None:
        return crate[1] if (crate := _NO_CRATE.search(failure.output)) else None
    path = lacks.removeprefix(f"{SCRATCH}/")
    if path.startswith(("./", "../")) or path != lacks:
        is_own = not checkout.is_ignored(posixpath.normpath(path))
    else:
        package, is_inside, _ = path.replace("/", ".").partition(".")
        is_own = bool(is_inside) and any(f"/{package}/" in f"/{it}" for it in checkout.git.versions)
    return None if is_own else lacks
