"""Runs of a routine that kill their own process at a chosen moment. Start them as a `Fork`."""

import os
import signal
import sys
from itertools import count

from sqlalchemy import Engine, event

from solver_dagster.agents.duties.approval import approve
from solver_dagster.agents.duties.running import DutyWork
from solver_dagster.agents.tasks.running import TaskRun
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.work.state import Intent

_CHANGES = {"os.rename": 1, "os.remove": 0, "os.mkdir": 0, "os.rmdir": 0, "shutil.copyfile": 1}
"""Which of each audit event's arguments is the path that changes."""


def run_until_commit(kind, root, routine_id, fatal):
    """Dies just before that commit to the ledger, counted from 1."""
    count_one = _countdown(fatal)
    event.listen(Engine, "commit", lambda _: count_one())
    routine = {"duty": DutyWork, "automation": TaskRun}[kind]
    routine.open(Workspace.open(root), routine_id).run(Intent())


def run_until_change(action, root, duty_id, below, fatal):
    """Runs, approves or undoes a duty, and dies just before that change, counted from 1.

    The changes are those to paths that start with `below`, or to the ledger if that is `ledger`.
    """
    work, count_one = DutyWork.open(Workspace.open(root), duty_id), _countdown(fatal)

    def watch(event, arguments):
        if event in _CHANGES and str(arguments[_CHANGES[event]]).startswith(below):
            count_one()

    sys.addaudithook(watch)
    if below == "ledger":
        event.listen(Engine, "commit", lambda _: count_one())
    {
        "run": lambda: work.run(Intent(), pay_peak_price=True),
        "approve": lambda: approve(work.duty, work.changes),
        "undo": lambda: work.changes.undo(None),
    }[action]()


def _countdown(fatal):
    numbers = count(1)

    def count_one():
        if next(numbers) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    return count_one
