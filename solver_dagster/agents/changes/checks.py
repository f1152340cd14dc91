"""The shell commands that decide whether a change is good."""

import logging
import re
from collections.abc import Sequence
from datetime import timedelta

from pydantic import BaseModel

from solver_dagster.agents.changes.strict_shell import NOT_FOUND, strictly
from solver_dagster.agents.tools.command import Shell
from solver_dagster.core.config.secrets import hide_own_secrets
from solver_dagster.core.sandbox import Finished, Limits
from solver_dagster.core.text import shorten

_OUTPUT_CHARACTERS = 8000

_NO_PROGRAM = re.compile(rf"^(.+){NOT_FOUND}$", re.MULTILINE)
# An interpreter has no exit status of its own for code that it cannot load.
_NO_CODE = re.compile(
    r"No module named '?([\w.]+)"
    r"|Cannot find (?:module|package) '([^']+)'"
    r"|can't open file '([^']+)'"
    r"|^sh: \d+: (?:cannot open|Can't open) ([^:\n]+)",
    re.MULTILINE,
)
_NOT_EXECUTED = re.compile(
    r"([^\s:]+)['\u2019]?: (?:not found|command not|No such|Permission|cannot)"
)

log = logging.getLogger(__name__)


class CheckResult(BaseModel, frozen=True):
    command: str
    passed: bool
    ending: str
    output: str
    lacks: str | None = None
    """The program, script or module without which the check could not start."""

    def __str__(self) -> str:
        return f"$ {self.command}\n{self.output.rstrip()}\n[It {self.ending}.]"


def run_checks(commands: Sequence[str], shell: Shell, time_each: timedelta) -> list[CheckResult]:
    """Runs the commands in order, up to the first that fails."""
    seconds, results = time_each.total_seconds(), []
    for command in commands:
        log.info("Running the check %s", command)
        done = shell(strictly(command), Limits(cpu_seconds=seconds, wall_seconds=seconds))
        output = shorten(hide_own_secrets(done.stdout + done.stderr), _OUTPUT_CHARACTERS, "output")
        lacks = _what_is_missing(done)
        passed = done.succeeded and not lacks
        ending = "could not start a program" if done.succeeded and lacks else done.ending
        results.append(
            CheckResult(command=command, passed=passed, ending=ending, output=output, lacks=lacks)
        )
        if not passed:
            break
    return results


def _what_is_missing(done: Finished) -> str | None:
    """A misspelt program counts even where `!` has turned its failure into a success."""
    found = _NO_PROGRAM.search(done.stderr)
    if not found and not done.succeeded:
        said = done.stderr + done.stdout
        could_not_execute = done.exit_code in (126, 127)
        found = _NOT_EXECUTED.search(said) if could_not_execute else _NO_CODE.search(said)
    return next(filter(None, found.groups())).lstrip("'\u2018") if found else None
