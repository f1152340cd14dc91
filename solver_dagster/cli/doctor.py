"""`solver doctor`."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated

import typer

from solver_dagster.cli.context import LanguageName, open_workspace, optional_workspace
from solver_dagster.cli.output import finish, say
from solver_dagster.cli.progress import showing_progress
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, SolverError
from solver_dagster.days.checkup import Test, tool_tests, workspace_tests

app = typer.Typer()


@app.command()
def doctor(
    context: typer.Context,
    tools: Annotated[
        bool, typer.Option("--tools", help="Check only the tools and the sandbox.")
    ] = False,
    online: Annotated[
        bool, typer.Option("--online", help="Also send each configured service a small request.")
    ] = False,
    language: LanguageName = None,
) -> None:
    """Check tools, sandbox, keys, remote and ticket projects, and say how to mend each."""
    if tools and online:
        raise BadInput("--tools leaves the services out; give it or --online, not both")
    workspace = open_workspace(context) if online else optional_workspace(context)
    tests = list(tool_tests(workspace, language))
    if workspace.exists and not tools:
        tests += [*workspace_tests(workspace), *_ticket_tests(workspace)]
    statuses = _report(tests)
    if online:
        from solver_dagster.cli.online import OnlineTests

        services = OnlineTests(workspace)
        say("\nOnline:")
        with showing_progress():
            statuses += _report(services)
        say(services.total())
    if not (workspace.exists or tools):
        say("There is no workspace here, so no key or remote was checked; `solver init` makes one.")
    finish(statuses)


def _ticket_tests(workspace: Workspace) -> list[Test]:
    from solver_dagster.agents.tickets.checkup import require_ready

    projects = workspace.settings.tickets.projects
    return [("tickets", partial(require_ready, workspace, name)) for name in projects]


def _report(tests: Iterable[Test]) -> list[int]:
    statuses = []
    for name, test in tests:
        try:
            say(redact(f"ok    {name:<8} {test()}"))
        except SolverError as error:
            say(redact(f"MEND  {name:<8} {error}"), style="red")
            statuses.append(error.exit_status)
    return statuses
