"""`solver init`."""

from pathlib import Path
from typing import Annotated

import typer

from solver_dagster.cli.context import LanguageName
from solver_dagster.cli.output import say, warn
from solver_dagster.core.config.workspace import CONFIG_NAME, Workspace, locate
from solver_dagster.days import setup

app = typer.Typer()


@app.command()
def init(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    remote: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The solutions repository. By default, a local one."),
    ] = None,
    github_actions: Annotated[
        bool,
        typer.Option(
            "--github-actions", help="Also write a workflow that runs each day on GitHub."
        ),
    ] = False,
    language: LanguageName = None,
) -> None:
    """Write solver.toml, and report what the repository holds."""
    root = locate(folder or context.obj)
    only_workflow = github_actions and not (remote or language) and (root / CONFIG_NAME).exists()
    if not only_workflow:
        survey = setup.create_workspace(root, remote, language or "rust")
        say(f"Wrote {root / CONFIG_NAME}.")
        for line in survey.findings():
            say(line)
        if Workspace.open(root).settings.sonar.configured:
            say(
                "Adopted the repository's Sonar settings, so each day needs SONAR_TOKEN and "
                "SonarSource's scanner. `solver doctor` checks both."
            )
        for line in survey.warnings():
            warn(line)
    if github_actions:
        _add_workflow(Workspace.open(root))
    else:
        say("With GEMINI_API_KEY set, `solver run` solves today's problem.")
        say("`solver up` solves one every day, and runs your duties.")


def _add_workflow(workspace: Workspace) -> None:
    say(f"Wrote {setup.write_workflow(workspace)}.")
    say(f"Commit it with {CONFIG_NAME}. Its first lines say what to set on GitHub.")
    if not setup.is_reachable_from_actions(workspace):
        warn(
            "a GitHub Actions runner can only push to an https address on GitHub; "
            f"change `remote` to one in {CONFIG_NAME}"
        )
