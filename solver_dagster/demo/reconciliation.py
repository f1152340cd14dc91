"""A monthly duty on a workbook. Its books are made up, and its replies are model-written."""

from collections.abc import Callable
from pathlib import Path

from openpyxl import Workbook

from solver_dagster.agents.duties.approval import approve
from solver_dagster.agents.duties.changes import AWAITING_APPROVAL, DutyChanges
from solver_dagster.agents.duties.duty import KIND, read_duty
from solver_dagster.agents.duties.questions import DUTIES, questions_by_duty
from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.tools.loop import FINISHED
from solver_dagster.core.config.files import read_text, replace_file
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.work import inbox
from solver_dagster.defs.routines import launch_options
from solver_dagster.host.launch import Launcher

DUTY = "reconcile"
ANSWER = "Yes, it is the deposit on the new lathe."

_BUNDLED = Path(__file__).with_name("bookkeeping")


def reconcile(workspace: Workspace, dagster: Launcher, say: Callable[[str], None]) -> None:
    """Goes through question, answer, approval and undo. What was done before is only told again."""
    _install(workspace)
    ledger = Ledger.open(workspace)
    history = History(ledger, WorkKey(KIND, DUTY))
    config, tags = launch_options(KIND, DUTY, "now")

    say(f"The duty `{DUTY}` adds the bank's statement.csv to books.xlsx each month.")
    if not questions_by_duty(ledger)[DUTY]:
        dagster.run(KIND, config=config, tags=tags)
    question = questions_by_duty(ledger)[DUTY][0]
    say(f"It stops, and {question.group} asks in `solver inbox`: {question.question}")

    if question.is_waiting:
        question = inbox.answer(Ledger.open(workspace), question.id, ANSWER, DUTIES)
    say(f"The demo answers for you, as `solver answer {question.id}` would: {question.answer}")

    def checked() -> list[Run]:
        return [run for run in history.after(0) if run.ending in (AWAITING_APPROVAL, FINISHED)]

    if not checked():
        dagster.run(KIND, config=config, tags=tags)
    run, kept = checked()[0], DutyChanges(workspace, history)
    say(f"That makes it due at once. The model says: {run.text.strip()}")
    say(f"What was shown: {run.shown}. These changes then wait for approval:")
    changes = kept.of(run)
    say("\n".join(file.diff.rstrip() for file in changes.files) if changes else "")

    if run.ending == AWAITING_APPROVAL:
        run = approve(read_duty(workspace, DUTY), kept)
    say(f"The demo approves them, as `solver duty approve {DUTY}` would.")
    if not run.undone_at:
        with ledger.work.lease(history.work):
            kept.undo(run.number)
    say(f"Then it takes them back, as `solver duty undo {DUTY}` would.")


def _install(workspace: Workspace) -> None:
    replies = workspace.resolve(workspace.settings.model.replies) / "duties" / DUTY
    finance = workspace.root / "departments" / "finance"
    copies = {_BUNDLED / f"{DUTY}.toml": workspace.root / "duties"}
    copies |= dict.fromkeys((_BUNDLED / "finance").iterdir(), finance)
    copies |= dict.fromkeys((_BUNDLED / "replies").iterdir(), replies)
    for source, folder in copies.items():
        # pip leaves a `__pycache__` beside the check's script.
        if source.is_file() and not (folder / source.name).exists():
            replace_file(folder / source.name, read_text(source))
    if not (books := finance / "books.xlsx").exists():
        _write_books(books)


def _write_books(path: Path) -> None:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Payments", "A2"
    sheet.append(["Reference", "Payee", "Amount"])
    for payment in (["INV-101", "Paper and toner", 184.20], ["INV-102", "Courier", 62.75]):
        sheet.append(payment)
        sheet.cell(sheet.max_row, 3).number_format = "#,##0.00"
    sheet.column_dimensions["B"].width = 28
    book.save(path)
