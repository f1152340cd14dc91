"""A duty that stops to ask. Its books are made up, and the replayed replies are model-written."""

from collections.abc import Callable
from pathlib import Path

from solver_dagster.agents.duties.duty import KIND
from solver_dagster.agents.duties.questions import DUTIES, questions_by_duty
from solver_dagster.agents.routines.history import History
from solver_dagster.core.config.files import read_text, replace_file
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.work import inbox
from solver_dagster.defs.routines import launch_options
from solver_dagster.host.launch import Launcher

DUTY = "reconcile"
ANSWER = "Yes, it is the deposit on the new lathe. Approved."

_BUNDLED = Path(__file__).with_name("bookkeeping")


def reconcile(workspace: Workspace, dagster: Launcher, say: Callable[[str], None]) -> None:
    """Goes through question, answer and the next run. What was done before is only told again."""
    _install(workspace)
    ledger = Ledger.open(workspace)
    history = History(ledger, WorkKey(KIND, DUTY))
    config, tags = launch_options(KIND, DUTY, "now")

    say(f"The duty `{DUTY}` compares ledger.csv with statement.csv every 24 hours.")
    if not questions_by_duty(ledger)[DUTY]:
        dagster.run(KIND, config=config, tags=tags)
    question = questions_by_duty(ledger)[DUTY][0]
    say(f"It stops, and {question.group} asks in `solver inbox`: {question.question}")

    if question.is_waiting:
        question = inbox.answer(Ledger.open(workspace), question.id, ANSWER, DUTIES)
    say(f"The demo answers for you, as `solver answer {question.id}` would: {question.answer}")

    if history.progress.finished_at is None:
        dagster.run(KIND, config=config, tags=tags)
    finished = [run for run in history.recent(history.progress.runs) if run.ending == "finished"]
    say(f"That makes it due at once, and it finishes: {finished[0].text.strip()}")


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
