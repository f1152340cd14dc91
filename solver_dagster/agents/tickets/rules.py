"""What is allowed. The answers come from `solver.toml` alone, never from a ticket or a model."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from solver_dagster.agents.tickets.ticket import Heading
from solver_dagster.agents.tools.hidden import IS_HIDDEN, Hidden
from solver_dagster.core.config.tickets import TicketSettings
from solver_dagster.core.errors import WorkFailed

# These run with the repository's secrets, or decide what is reviewed and allowed.
_PROTECTED = GitIgnoreSpec.from_lines(
    [
        *(".github", ".gitlab", ".gitea", ".forgejo", ".ci", "/ci", ".circleci", ".buildkite"),
        *(".teamcity", ".woodpecker*", ".semaphore", ".azure-pipelines", "jenkinsfile*"),
        *("*.gitlab-ci.y*ml", ".travis.y*ml", ".drone.y*ml", ".cirrus.y*ml", "*appveyor.y*ml"),
        *("azure-pipelines*.y*ml", "bitbucket-pipelines.y*ml", "cloudbuild.y*ml", "buildspec.y*ml"),
        *(".tekton", ".builds", "bitrise.y*ml", "codemagic.y*ml", ".mergify*", ".husky"),
        *(".git", ".gitmodules", ".gitattributes", ".githooks", ".lfsconfig"),
        *(".pre-commit-config.y*ml", "codeowners", "solver.toml"),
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
    names = {name.strip().casefold() for name in (ticket.status, *ticket.status_aliases)}
    if names.isdisjoint(name.casefold() for name in settings.statuses):
        return Ineligible(
            f"Its status, {ticket.status}, is not among [tickets] statuses",
            reason="status_not_eligible",
        )
    if settings.label and not ticket.has_label(settings.label):
        return Ineligible(f"It lacks the label {settings.label}", reason="label_missing")
    return None


def is_inside(path: str, allowed: Sequence[str]) -> bool:
    """A pattern that starts with `!` takes paths out, whatever its place in the list."""
    inside = [pattern for pattern in allowed if not pattern.startswith("!")]
    # On a reviewer's Mac, `src/Keys/` is `src/keys/`.
    taken_out = [pattern[1:].lower() for pattern in allowed if pattern.startswith("!")]
    return (
        path.isprintable()
        and any(_takes_in(pattern, path) for pattern in inside)
        and not any(_matches(pattern, path.lower()) for pattern in taken_out)
    )


def why_forbidden(path: str, allowed: Sequence[str], hidden: Hidden) -> str | None:
    """In words that follow the path."""
    if _PROTECTED.match_file(path.lower()):
        return "belongs to CI, git or the solver's settings"
    if hidden.is_credential(path):
        return f"{IS_HIDDEN} (`reveal` names exceptions)"
    if not is_inside(path, allowed):
        return f"is outside the allowed paths ({', '.join(allowed)})"
    return None


def _takes_in(pattern: str, path: str) -> bool:
    """In a .gitignore, `docs/*.md` would also take in `docs/a.md/conftest.py`."""
    names_files = PurePosixPath(pattern).suffix and not pattern.endswith("/")
    folder = path.rpartition("/")[0]
    return _matches(pattern, path) and not (names_files and _matches(pattern, folder))


def _matches(pattern: str, path: str) -> bool:
    """From the top only. In a .gitignore, `src/` would also match `vendor/src/`."""
    rest = pattern.removeprefix("./").removeprefix("/")
    return GitIgnoreSpec.from_lines(["**" if rest in ("", ".") else f"/{rest}"]).match_file(path)
