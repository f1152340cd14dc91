"""What is allowed. The answers come from `solver.toml` alone, never from a ticket or a model."""

from collections.abc import Iterable, Sequence

from pathspec import GitIgnoreSpec

from solver_dagster.config.tickets import TicketSettings
from solver_dagster.errors import WorkFailed
from solver_dagster.tickets.ticket import Heading

# These run with the repository's secrets, or decide what is reviewed and allowed.
_PROTECTED = GitIgnoreSpec.from_lines(
    [
        *(".github", ".gitlab", ".gitea", ".forgejo", ".ci", "/ci", ".circleci", ".buildkite"),
        *(".teamcity", ".woodpecker*", ".semaphore", ".azure-pipelines", "jenkinsfile*"),
        *("*.gitlab-ci.y*ml", ".travis.y*ml", ".drone.y*ml", ".cirrus.y*ml", "*appveyor.y*ml"),
        *("azure-pipelines*.y*ml", "bitbucket-pipelines.y*ml", "cloudbuild.y*ml", "buildspec.y*ml"),
        *(".git", ".gitmodules", ".pre-commit-config.y*ml", "codeowners", "solver.toml"),
    ]
)


class HandOff(WorkFailed):
    """This revision of the ticket is for a person."""


class Ineligible(WorkFailed):
    """The ticket is not for the product, at least for now. It is left untouched."""


def ineligibility(ticket: Heading, settings: TicketSettings) -> Ineligible | None:
    if ticket.project not in settings.projects:
        return Ineligible(
            f"solver.toml has no table [tickets.projects.{ticket.project}]",
            reason="project_not_allowed",
        )
    if ticket.status.strip().casefold() not in (name.casefold() for name in settings.statuses):
        return Ineligible(
            f"Its status, {ticket.status}, is not among [tickets] statuses",
            reason="status_not_eligible",
        )
    if settings.label and not ticket.has_label(settings.label):
        return Ineligible(f"It lacks the label {settings.label}", reason="label_missing")
    return None


def check_paths(changed: Iterable[str], allowed: Sequence[str]) -> None:
    """A pattern that starts with `!` takes paths out, whatever its place in the list."""
    inside = _from_the_top(pattern for pattern in allowed if not pattern.startswith("!"))
    taken_out = _from_the_top(pattern[1:] for pattern in allowed if pattern.startswith("!"))
    for path in changed:
        if _PROTECTED.match_file(path.lower()):
            raise HandOff(
                f"The change was refused: {path!r} belongs to CI, git or the solver's settings.",
                reason="forbidden_path",
            )
        if not path.isprintable() or not inside.match_file(path) or taken_out.match_file(path):
            raise HandOff(
                f"The change was refused: {path!r} is outside the allowed paths "
                f"({', '.join(allowed)}).",
                reason="forbidden_path",
            )


def _from_the_top(patterns: Iterable[str]) -> GitIgnoreSpec:
    """In a .gitignore, `src/` would also take in `vendor/src/`."""
    relative = (pattern.removeprefix("./").removeprefix("/") for pattern in patterns)
    return GitIgnoreSpec.from_lines("**" if rest in ("", ".") else f"/{rest}" for rest in relative)
