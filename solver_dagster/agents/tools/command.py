"""The tool `run`: a shell command in the sandbox."""

import shlex
from collections.abc import Callable, Sequence

from pydantic import Field

from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.stand_ins import StandIns
from solver_dagster.agents.tools.tool import AgentTool, Allowance, Arguments, Refused
from solver_dagster.core.sandbox import Finished, Limits, temporary_scratch

MAX_COMMAND_CHARACTERS = 30_000  # Linux takes at most 128 KiB in one argument.

Shell = Callable[[str, Limits], Finished]

_IN_ITS_FOLDER = "in your folder, which is the only place it can write to"


class RunArguments(Arguments):
    command: str = Field(max_length=MAX_COMMAND_CHARACTERS, description="A line for /bin/sh.")


def read_only_run_tool(stand_ins: StandIns, *, zone: str) -> AgentTool[RunArguments]:
    """The folders are at their own paths, and a command starts in the first."""
    roots = [folder.root for folder in stand_ins.folders]
    opening = f"export TZ={shlex.quote(zone)}; cd {shlex.quote(str(roots[0]))} || exit\n"

    def shell(command: str, limits: Limits) -> Finished:
        _require_in_place(stand_ins.folders)
        with temporary_scratch() as scratch:
            return stand_ins.sandbox.shell(
                opening + command,
                scratch=scratch,
                limits=limits,
                readable=roots,
                mounts=stand_ins.covering(stand_ins.folders),
            )

    return shell_tool(shell, "that reads your folders, such as `git log`; it cannot change them")


def shell_tool(shell: Shell, where: str = _IN_ITS_FOLDER) -> AgentTool[RunArguments]:
    def run(given: RunArguments, allowance: Allowance) -> str:
        if "\0" in given.command:
            raise Refused("a command cannot hold a NUL character")
        limits = Limits(cpu_seconds=allowance.seconds, wall_seconds=allowance.seconds)
        finished = shell(given.command, limits)
        errors = finished.stderr and f"Standard error:\n{finished.stderr}"
        parts = (f"The command {finished.ending}.", finished.stdout, errors)
        return "\n".join(filter(None, parts))

    description = (
        f"Run a shell command {where}. It has the usual Unix tools and python3, and no network."
    )
    return AgentTool("run", description, RunArguments, run, writes="command")


def _require_in_place(folders: Sequence[Folder]) -> None:
    """Whoever works in the folder above can put a link there."""
    if not all(folder.contains(".") for folder in folders):
        raise Refused("your folder has been replaced")
