"""`solver doctor`: whether this machine and this workspace can run a day."""

from collections.abc import Callable, Iterator
from functools import partial

from solver_dagster.core import clock
from solver_dagster.core.config.secrets import read_secret
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadKey, ToolMissing
from solver_dagster.core.git.git import git_version
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models import jev
from solver_dagster.core.models.providers import Provider, configured_providers
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.core.sandbox.programs import find_program
from solver_dagster.core.text import short_line
from solver_dagster.days.publishing.repository import SolutionsRepository
from solver_dagster.judge.judge import Judge
from solver_dagster.languages.registry import language_named
from solver_dagster.problems import samples

Test = tuple[str, Callable[[], str]]
"""A name, and a function that says what it found or raises an error that says how to mend it."""

_TINY_SAMPLE = "count-lit-lamps"


def tool_tests(workspace: Workspace, language_name: str | None = None) -> Iterator[Test]:
    settings = workspace.settings
    language = language_named(language_name or settings.repository.language, settings)
    yield "git", git_version
    yield "sandbox", partial(_sandbox, language.sandbox)
    yield language.name, partial(_language, Judge(language, settings.judge))


def workspace_tests(workspace: Workspace) -> Iterator[Test]:
    settings = workspace.settings
    yield "ledger", partial(_ledger, workspace)
    yield "remote", lambda: " ".join(SolutionsRepository(workspace).fetch().survey().findings())
    if settings.repository.publish_statement:
        risk = (
            "LeetCode's statements are published; set `publish_statement = false` unless the "
            "repository is private"
        )
        yield "statement", lambda: risk
    for provider in configured_providers(settings):
        yield provider.name, partial(_model_key, provider)
    yield "jev", _jev_key
    if settings.sonar.configured:
        mend = "install SonarSource's scanner, or name it as `scanner` under [sonar]"
        yield "sonar", partial(_secret, "SONAR_TOKEN")
        yield "scanner", partial(_program, settings.sonar.scanner[0], mend)
    else:
        yield "sonar", lambda: "not configured, so that gate is skipped"
    if settings.repository.delivery == "pull_request":
        yield "github", partial(_secret, "GITHUB_TOKEN")


def _language(judge: Judge) -> str:
    """Finding the tools does not show that they work together, so a tiny solution is run."""
    language, problem = judge.language, samples.problem(_TINY_SAMPLE)
    found, example = language.check_tools(), problem.examples[0]
    run = judge.run_once(problem, samples.solution(_TINY_SAMPLE, language.suffix), example.args)
    if run.answer != example.expected:
        said = short_line(run.stop.message if run.stop else f"answered {run.answer}")
        raise ToolMissing(
            f"{language.title} {found} cannot run a tiny program ({said}); install it again"
        )
    return found


def _program(name: str, mend: str) -> str:
    if path := find_program(name):
        return str(path)
    raise ToolMissing(f"{name} is not installed; {mend}")


def _ledger(workspace: Workspace) -> str:
    ledger = Ledger.open(workspace)
    if ledger.backups is None:
        return ledger.name
    ledger.backups.check()
    latest = ledger.backups.latest()
    return f"{ledger.name}, " + (
        f"backed up at {clock.stamp(latest.made_at)}" if latest else "not backed up yet"
    )


def _sandbox(sandbox: Sandbox) -> str:
    sandbox.probe()
    return "bubblewrap works" if sandbox.enabled else "turned off: a model's code is NOT isolated"


def _model_key(provider: Provider) -> str:
    if provider.kind == "replay":
        return "replies are replayed from files"
    if provider.key() is None:
        return "needs no key"
    return f"{provider.key_variable} is set; `solver doctor --online` tries it"


def _jev_key() -> str:
    if read_secret(jev.KEY_VARIABLE):
        return f"{jev.KEY_VARIABLE} is set"
    return f"no {jev.KEY_VARIABLE}, so difficulty is not assessed (optional)"


def _secret(variable: str) -> str:
    if read_secret(variable) is None:
        raise BadKey(f"{variable} is not set; export it before you start the solver")
    return f"{variable} is set"
