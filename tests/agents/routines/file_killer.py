"""Runs a duty, or its undo, and kills it just before its n-th change to a file or a folder.

Each line of standard input is `[action, workspace, id, below, n]`, and only changes to paths that
start with `below` count. Each line of output is how that process ended.
"""

import json
import os
import signal
import sys
from itertools import count

import bs4  # noqa: F401

import solver_dagster.core.models.gemini  # noqa: F401
from solver_dagster.agents.duties.running import DutyWork
from solver_dagster.core.config.workspace import Workspace

CHANGES = {"os.rename": 1, "os.remove": 0, "os.mkdir": 0, "os.rmdir": 0, "shutil.copyfile": 1}
"""Which of each event's arguments is the path that changes."""


def run_until(action, root, duty_id, below, fatal):
    work, changes = DutyWork.open(Workspace.open(root), duty_id), count(1)

    def maybe_die(event, arguments):
        counts = event in CHANGES and str(arguments[CHANGES[event]]).startswith(below)
        if counts and next(changes) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(maybe_die)
    work.changes.undo(None) if action == "undo" else work.run_when("now")


if __name__ == "__main__":
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            run_until(*json.loads(line))
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
