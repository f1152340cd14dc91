"""`solver doctor`."""

from typing import Annotated

import typer

from solver_dagster.cli.context import optional_workspace
from solver_dagster.cli.output import finish, say
from solver_dagster.config.secrets import redact
from solver_dagster.daily.checkup import tool_tests, workspace_tests
from solver_dagster.errors import SolverError

app = typer.Typer()


@app.command()
def doctor(
    context: typer.Context,
    tools: Annotated[bool, typer.Option("--tools", help="Only the tools and the sandbox.")] = False,
) -> None:
    """Check tools, sandbox, keys and remote, and say how to mend each."""
    workspace, statuses = optional_workspace(context), []
    tests = list(tool_tests(workspace))
    if workspace.exists and not tools:
        tests += workspace_tests(workspace)
    for name, test in tests:
        try:
            say(f"ok    {name:<8} {test()}")
        except SolverError as error:
            say(redact(f"MEND  {name:<8} {error}"), style="red")
            statuses.append(error.exit_status)
    if not (workspace.exists or tools):
        say("There is no workspace here, so no key or remote was checked; `solver init` makes one.")
    finish(statuses)
