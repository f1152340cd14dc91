"""Runs a routine and kills it just before its n-th commit to the ledger.

Each line of standard input is `[kind, id, workspace, n]`; each line of output is how that run
ended. A fork for each run saves importing everything again.
"""

import json
import os
import signal
import sys
from itertools import count

from sqlalchemy import Engine, event

import solver_dagster.core.models.gemini  # noqa: F401
from solver_dagster.agents.duties.running import run_duty
from solver_dagster.agents.tasks.running import run_automation
from solver_dagster.core.config.workspace import Workspace


def run_until(kind, routine_id, root, fatal_commit):
    commits = count(1)

    @event.listens_for(Engine, "commit")
    def maybe_die(_):
        if next(commits) == fatal_commit:
            os.kill(os.getpid(), signal.SIGKILL)

    {"duty": run_duty, "automation": run_automation}[kind](Workspace.open(root), routine_id, "soon")


if __name__ == "__main__":
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            run_until(*json.loads(line))
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
