"""`solver check-models` and `solver maintain-models`."""

from dataclasses import asdict

import typer

from solver_dagster.cli.context import AsJson, launcher, open_workspace
from solver_dagster.cli.output import print_json, print_table, say
from solver_dagster.cli.progress import showing_progress
from solver_dagster.core.errors import SolverError, WorkFailed
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.days.maintenance.health import LISTING_CAVEAT, is_gone, presences

app = typer.Typer()


@app.command("check-models")
def check_models(context: typer.Context, as_json: AsJson = False) -> None:
    """Say which configured models their provider still lists, and try the others."""
    workspace = open_workspace(context)
    gateway = Gateway(workspace, Ledger.open(workspace))
    found = presences(gateway.listed_models())
    missing = [presence.model for presence in found if is_gone(gateway, presence)]
    if as_json:
        for presence in found:
            print_json(asdict(presence) | {"gone": presence.model in missing})
    elif found:
        unlisted = {True: "no", False: "no, but it answers"}
        rows = [
            (each.model, each.provider, "yes" if each.listed else unlisted[each.model in missing])
            for each in found
        ]
        print_table(("Model", "Provider", "Listed"), rows)
        say(LISTING_CAVEAT, style="dim")
    else:
        say("Replies are replayed from files, so there is no model to check.")
    if missing:
        raise WorkFailed(
            f"not listed: {', '.join(missing)}; `solver maintain-models` looks for a replacement"
        )


@app.command("maintain-models")
def maintain_models(context: typer.Context, as_json: AsJson = False) -> None:
    """Propose a tested replacement for a model that is retired or has no quota."""
    from solver_dagster.days.maintenance.workflow import latest_report

    workspace = open_workspace(context)
    try:
        with showing_progress(), launcher(workspace) as dagster:
            dagster.run("maintain_models")
    except SolverError as error:
        if as_json:
            outcome = "deferred" if error.exit_status == 3 else "failed"
            print_json({"outcome": outcome, "reason": error.reason, "detail": str(error)})
        raise
    report = latest_report(Ledger.open(workspace))
    if as_json:
        print_json({"reason": None} | report.model_dump(mode="json"))
        return
    if report.url and report.findings.trials:
        say(f"{report.findings.markdown()}\n")
    say(report.detail)
