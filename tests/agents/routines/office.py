"""A workspace with routines, and the Gemini server that it talks to."""

import os
from contextlib import suppress
from datetime import timedelta

import tomlkit

from solver_dagster.agents.duties.running import DutyWork
from solver_dagster.agents.duties.state import survey_duties
from solver_dagster.agents.routines.history import History
from solver_dagster.agents.tasks.running import TaskRun
from solver_dagster.agents.tasks.timetable import Timetable
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.state import Intent, NotDue
from solver_dagster.days.catch_up import survey_days
from tests.cli_runner import configure, solver, start_solver
from tests.servers.gemini import call

DUTY = {
    "bot": "bookkeeper",
    "department": "finance",
    "what": "Compare the ledger with the statement.",
    "rules": "Under 1.00 is rounding.",
    "escalate_when": "A line is above 10,000.",
    "every": "24h",
}
MANIFEST = {
    "version": 1,
    "kind": "cron",
    "name": "Morning brief",
    "prompt": "Write the brief.",
    "status": "ACTIVE",
    "rrule": "FREQ=DAILY;BYHOUR=9",
    "model": "gemini-3.8-flash",
}


def write(content, path="differences.csv"):
    return call("write_file", path=path, content=content)


def shell(command):
    return call("run", command=command)


def due_days(workspace, now=None):
    agenda = Agenda(Ledger.open(workspace), now)
    return [day.date for day in agenda.due(survey_days(workspace, agenda))]


def run_duty(workspace, name, when):
    return _run(DutyWork.open(workspace, name), when)


def run_task(workspace, name, when):
    return _run(TaskRun.open(workspace, name), when)


def _run(routine, when):
    """What the routine's job does for each value of `when`. None if no run was called for."""
    with suppress(NotDue):
        return routine.run(Intent(by_itself=when == "if_due"), pay_peak_price=when == "now")
    return None


def perform(office, *script, name="reconcile"):
    """The run's record, however it ended. After the script, the model says that it is done."""
    office.server.script(*script)
    office.server.responder = office.server.responder or (lambda _: "Done.")
    try:
        return run_duty(office.workspace, name, "now")
    except WorkFailed:
        return History(office.ledger, WorkKey("duty", name)).recent(1)[0]


class Office:
    def __init__(self, root, server):
        self.root, self.server = root, server
        self.finance = root / "departments" / "finance"
        self.finance.mkdir(parents=True)
        if not (root / "solver.toml").exists():
            (root / "solver.toml").write_text(
                f'{server.config}daily_requests = "unlimited"\nretries = 0\n'
                "[schedule]\nstart = 2999-01-01\nsensor_seconds = 4\n"
            )

    @property
    def workspace(self):
        return Workspace.open(self.root)

    @property
    def ledger(self):
        return Ledger.open(self.workspace)

    def configure(self, **tables):
        configure(self.root, **tables)

    def solver(self, *arguments):
        return solver(*arguments, workspace=self.root)

    def start(self, *arguments):
        return start_solver(*arguments, workspace=self.root, env=self.server.environment)

    def json(self, *arguments):
        result = self.solver(*arguments, "--json")
        assert result.status == 0, result.stderr
        return result.lines

    def duty(self, name="reconcile", **keys):
        return self._write(self.root / "duties" / f"{name}.toml", DUTY | keys)

    def manifest(self, name="brief", /, **keys):
        path = self.root / "automations" / name / "automation.toml"
        return self._write(path, {"id": name} | MANIFEST | keys)

    def notes(self, name="reconcile"):
        return {note["key"]: note["value"] for note in self.json("duty", "notes", name)}

    def endings(self, kind, name):
        return [run["ending"] for run in self.json(kind, "show", name)]

    def due_duties(self, **later):
        agenda = Agenda(self.ledger, clock.now() + timedelta(**later))
        return [duty.key.key for duty in agenda.due(survey_duties(self.workspace, agenda))]

    def due_automations(self, **later):
        (tasks := Timetable(self.workspace, self.ledger)).update_watches(
            now := clock.now() + timedelta(**later)
        )
        agenda = Agenda(self.ledger, now)
        return [task.key.key for task in agenda.due(tasks.survey(agenda))]

    def due_days(self):
        return due_days(self.workspace)

    def backdate(self, *paths, **ago):
        """As if these files and the settings had been saved that long ago."""
        moment = (clock.now() - timedelta(**ago)).timestamp()
        for path in (self.root / "solver.toml", *paths):
            os.utime(path, (moment, moment))

    @staticmethod
    def _write(path, table):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(".draft")
        draft.write_text(tomlkit.dumps({k: v for k, v in table.items() if v is not None}))
        return draft.replace(path)
