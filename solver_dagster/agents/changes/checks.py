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
# An interpreter has no exit status of its own for code that it cannot load or start.
_NO_CODE = re.compile(
    r"No module named '?([\w.]+)"
    r"|Cannot find (?:module|package) '([^']+)'"
    r"|can't open file '([^']+)'"
    r"|^sh: \d+: (?:cannot open|Can't open) ([^:\n]+)"
    r"|(?:\d|sh): ([^\s:]+): (?:command )?not found"
    r"|_execute_child\n.*\n(?:.*\n)?FileNotFoundError: .*'([^']+)'"
    r"|^bash: -c: line \d+: (syntax|unexpected EOF)",
    re.MULTILINE,
)
_NOT_EXECUTED = re.compile(r"([^\s:'\u2018]+)['\u2019]?: (?:No such|Permission|cannot)")
_HAS_PARTS = re.compile(r"[;|\n]")
_EVERY_PART = "[Every part of a check has to succeed. `|| true` lets a part fail.]"

log = logging.getLogger(__name__)


class CheckResult(BaseModel, frozen=True):
    command: str
    passed: bool
    ending: str
    output: str
    lacks: str | None = None
    """The program, script or module without which the check could not start."""

    @property
    def lacks_a_program(self) -> bool:
        """Whether the check's own line names a program that is not there."""
        return self.lacks is not None and f"{self.lacks}{NOT_FOUND}" in self.output

    def __str__(self) -> str:
        return f"$ {self.command}\n{self.output.rstrip()}\n[It {self.ending}.]"


def run_checks(commands: Sequence[str], shell: Shell, time_each: timedelta) -> list[CheckResult]:
    """Runs the commands in order, up to the first that fails."""
    seconds, results = time_each.total_seconds(), []
    for command in commands:
        log.info("Running the check %s", command)
        done = shell(strictly(command), Limits(cpu_seconds=seconds, wall_seconds=seconds))
        output = shorten(hide_own_secrets(done.stdout + done.stderr), _OUTPUT_CHARACTERS, "output")
        if not (done.succeeded or output.strip()) and _HAS_PARTS.search(command):
            output = _EVERY_PART
        lacks = _what_is_missing(command, done)
        passed = done.succeeded and not lacks
        ending = "could not start a program" if done.succeeded and lacks else done.ending
        results.append(
            CheckResult(command=command, passed=passed, ending=ending, output=output, lacks=lacks)
        )
        if not passed:
            break
    return results


def _what_is_missing(command: str, done: Finished) -> str | None:
    """A misspelt program counts even where `!` has turned its failure into a success."""
    found = None if done.succeeded and "||" in command else _NO_PROGRAM.search(done.stderr)
    if not found and not done.succeeded:
        said, could_not_execute = done.stderr + done.stdout, done.exit_code in (126, 127)
        found = _NO_CODE.search(said) or (_NOT_EXECUTED.search(said) if could_not_execute else None)
    name = next(filter(None, found.groups())) if found else None
    return "valid syntax" if name in ("syntax", "unexpected EOF") else name
