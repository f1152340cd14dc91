"""`solver inbox`, `answer`, `allow`, `pause` and `resume`."""

from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from solver_dagster.agents.duties import controls
from solver_dagster.agents.duties.duty import KIND, duty_ids
from solver_dagster.agents.duties.questions import DUTIES, duty_of
from solver_dagster.agents.routines.ids import real_folder
from solver_dagster.cli.context import AsJson, open_workspace
from solver_dagster.cli.output import print_json, say, warn
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work import inbox
from solver_dagster.core.work.agenda import open_agenda, report_settings
from solver_dagster.core.work.outlook import DUE
from solver_dagster.core.work.pausing import pause_everything
from solver_dagster.views.inbox import view_inbox
from solver_dagster.views.routines import view_duties
from solver_dagster.views.status import NOTHING_WAITS, StatusView
from solver_dagster.views.times import LocalTime

app = typer.Typer()


@app.command("inbox")
def list_inbox(context: typer.Context, as_json: AsJson = False) -> None:
    """List the questions, approvals and notices that wait for you."""
    workspace = open_workspace(context)
    report_settings(ledger := Ledger.open(workspace), None)
    status = StatusView(workspace, ledger)
    groups = view_inbox(ledger)
    for group, views in groups.items():
        if not as_json:
            say(group, style="bold")
        for view in views:
            if as_json:
                print_json(view.summary())
            else:
                since = status.local(view.item.created_at)
                say(f"  {view.item.id}. {view.kind}, {view.about}, {since}")
                say(indent(view.text(status.local), "     "))
    if as_json:
        return
    for stopped in status.stopped:
        say(stopped.names, style="bold")
        say(f"  {stopped.words}")
    if groups:
        say('\n`solver answer ID "TEXT"` answers a question, or dismisses a notice.')
    elif status.is_all_well:
        say(NOTHING_WAITS)


# An answer may start with a dash, as in "-12.50 is right".
@app.command(context_settings={"ignore_unknown_options": True})
def answer(
    context: typer.Context,
    item_id: Annotated[
        int, typer.Argument(metavar="ID", help="The item's number in `solver inbox`.")
    ],
    words: Annotated[list[str], typer.Argument(metavar="TEXT")],
    as_json: AsJson = False,
) -> None:
    """Answer a question, or dismiss a notice. An answer can be corrected until a run uses it."""
    workspace = open_workspace(context)
    item = inbox.answer(Ledger.open(workspace), item_id, " ".join(words), DUTIES)
    if as_json:
        print_json({"id": item.id, "source": item.source, "answer": item.answer})
    elif not item.takes_answer:
        say("Dismissed.")
    elif item.source != KIND:
        say("Answered.")
    elif duty_of(item) in duty_ids(workspace):
        duties = view_duties(workspace, open_agenda(workspace))
        [view] = (it.view for it in duties if it.id == duty_of(item))
        later = view.next_step(LocalTime.of(workspace))
        say(f"Answered. {f'The {view.title} is due.' if view.state == DUE else later}")
    else:
        say(f"Answered, but the duty {duty_of(item)} has no file any more, so nothing will run.")


@app.command()
def allow(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="PATH")],
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the permission back.")] = False,
) -> None:
    """Allow a folder: duties that name it may work in it, and scheduled tasks may read it."""
    workspace = open_workspace(context)
    # A duty's `directory` is relative to the workspace, and people copy it from there.
    folder = path.resolve() if path.exists() else real_folder(workspace, str(path))
    if revoke:
        controls.revoke(workspace, folder)
        say(f"{folder} is no longer allowed.")
        return
    controls.allow(workspace, folder)
    say(f"Allowed {folder}.")
    if workspace.root.is_relative_to(folder):
        warn(
            "this folder holds the workspace, so a duty there can read solver.toml and all "
            "departments; --revoke takes the permission back"
        )


@app.command()
def pause(context: typer.Context) -> None:
    """Stop everything that starts by itself. Work that you start still runs."""
    say(pause_everything(open_workspace(context), paused=True))


@app.command()
def resume(context: typer.Context) -> None:
    """Let work start by itself again."""
    say(pause_everything(open_workspace(context), paused=False))
