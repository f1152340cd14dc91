"""What the status says will happen next is what the sensors then do, after any history.

The sensors, the schedules and the lifecycle are the real ones. Only what a run does between its
start and its ending is left out. `SEEDS=200` tries more histories than CI does.
"""

import os
import shutil
from contextlib import ExitStack, suppress
from datetime import UTC, date, datetime, time, timedelta
from random import Random

import dagster as dg
import pytest
import time_machine
from sqlalchemy import text

from solver_dagster.agents.duties.questions import DUTIES, ask
from solver_dagster.agents.routines.history import Run
from solver_dagster.core import clock
from solver_dagster.core.config.cron import next_turn
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadKey, QuotaSpent, SolverError, Unavailable, WorkFailed
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.work import inbox
from solver_dagster.core.work.pausing import EVERYTHING, Pauses
from solver_dagster.core.work.state import Intent, NotDue
from solver_dagster.core.work.status import Conclusion
from solver_dagster.days.endings import VERIFIED
from solver_dagster.defs import maintenance, routines, tickets
from solver_dagster.defs.days.triggers import CatchUp
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.defs.sensors import begin_tick
from solver_dagster.defs.site import Site
from solver_dagster.host.instance import origin_of
from solver_dagster.views.status import LISTED_FOR, StatusView
from tests.agents.routines.office import DUTY, Office
from tests.agents.tickets.desk import KEY
from tests.cli_runner import configure
from tests.core.work import kinds
from tests.host.history import add_schedule
from tests.servers.gemini import GeminiServer

STEPS = 30
SECOND = timedelta(seconds=1)
AT_REST = {"published", "proposed", "failed", "verified", "paused", "off", "missed", "waiting"}
"""The states in which work may never start, with nothing waiting on a person."""


class Killed(BaseException):
    """Ends a run as Terminate, a shutdown or a crash does."""


class History:
    """One piece of work, and all that can befall it."""

    def __init__(self, it, rng, traveller):
        self.it, self.rng, self.traveller, self.log = it, rng, traveller, []
        self.prepare()
        it.definitions = build_definitions(self.workspace)
        self.repository = it.definitions.get_repository_def()
        self.typo = self.tags = None

    @property
    def workspace(self):
        return Workspace.open(self.it.root)

    def prepare(self):
        configure(self.it.root, schedule={"start": date(2999, 1, 1)})

    def events(self):
        runs = [self.starts_by_itself] * 5 + [self.is_run_by_hand] * 2
        edits = [self.edit_the_model, self.misspell_a_key, self.edit, self.edit]
        return [*runs, *edits, self.pause, self.switch, self.cancel_in_the_queue, self.wait]

    def happen(self):
        event = self.rng.choice([self.misspell_a_key] if self.typo else self.events())
        self.log.append(event.__name__)
        event()
        self.traveller.shift(SECOND)

    def starts_by_itself(self):
        if (promise := self.promise()) and promise.at:
            self.traveller.move_to(max(promise.at, clock.now()))
        for request in self.requests():
            self.tags = request.tags
            self.run(by_itself=True)

    def is_run_by_hand(self):
        self.run(by_itself=False)

    def run(self, *, by_itself, dry_run=False):
        later = clock.now() + timedelta(hours=self.rng.randint(1, 20))
        endings = [
            *(Conclusion(self.it.done), WorkFailed("wrong"), BadKey("refused")),
            *(Unavailable("down"), QuotaSpent("spent", not_before=later), KeyError("a bug")),
            *("cancel", "crash", "crash", "shutdown"),
        ]
        self.log.append(repr(ending := self.rng.choice(endings)))

        def perform():
            if isinstance(ending, Conclusion):
                return self.conclusion(item, dry_run)
            if isinstance(ending, WorkFailed) and self.it.failed != "failed":
                self.it.ledger.inbox.add(*item.key, "Handed to a person.")
                return Conclusion(self.it.failed)
            raise Killed if isinstance(ending, str) else ending

        intent = Intent(by_itself, dry_run, why_stopped=lambda: ending)
        try:
            if item := self.open():
                item.drive(intent, perform)
        except (SolverError, KeyError, Killed) as error:
            assert not isinstance(error, NotDue), "the run did not agree with its sensor"

    def conclusion(self, item, dry_run):
        return Conclusion(self.it.done)

    def open(self):
        return self.starter.open(self.workspace, self.own_tags())

    def cancel_in_the_queue(self):
        for request in self.requests():
            instance = self.it.instance
            run = dg.DagsterRun(self.starter.job, tags={**request.tags, "dagster/sensor_name": "x"})
            instance.report_run_canceled(instance.add_run(run))
            with instance.run_storage.connect() as connection:  # SQLite's clock has not moved.
                moved = "UPDATE runs SET create_timestamp = :now WHERE run_id = :id"
                connection.execute(
                    text(moved), {"now": clock.now().replace(tzinfo=None), "id": run.run_id}
                )
            self.traveller.shift(SECOND)
            assert self.requests() == []

    def wait(self):
        self.traveller.shift(timedelta(hours=self.rng.choice([1, 9, 30, 200])))

    def pause(self):
        Pauses(self.it.ledger).set(EVERYTHING, paused=self.rng.random() < 0.4)

    def switch(self):
        name, instance = self.rng.choice(self.switches), self.it.instance
        for state in (states := instance.all_instigator_state()):
            instance.delete_instigator_state(state.instigator_origin_id, state.selector_id)
        if not states and self.rng.random() < 0.6:
            add_schedule(instance, origin_of(self.workspace), name, "STOPPED")

    def edit_the_model(self):
        configure(self.it.root, model={"timeout_seconds": self.rng.randint(10, 999)})

    def misspell_a_key(self):
        path = self.it.root / "solver.toml"
        mended, self.typo = self.typo, None if self.typo else path.read_text()
        path.write_text(mended or f"shedule = 1\n{self.typo}")

    def promise(self):
        """What the status page says, as of the tick that writes it."""
        context = self.context()
        self.ours, _ = begin_tick(Site(self.it.workspace), context, "inbox_changed")
        self.status = StatusView(self.ours.workspace, self.it.ledger)
        return next((it.outlook for it in self.status.work if self.is_it(it)), None)

    def is_it(self, view):
        return view.key.kind == self.it.kind

    def context(self):
        return dg.build_sensor_context(instance=self.it.instance, repository_def=self.repository)

    def requests(self):
        """What the daemon would launch for this work at this very second."""
        off = {state.name for state in self.it.instance.all_instigator_state()}
        found = []
        with suppress(dg.Failure, dg.DagsterError):  # A tick that fails launches nothing.
            if self.starter.sensor not in off:
                sensor = self.repository.get_sensor_def(self.starter.sensor)
                found += sensor.evaluate_tick(self.context()).run_requests
            for name in set(self.switches[1:]) - off:
                found += self.scheduled(self.repository.get_schedule_def(name))
        return list(filter(self.it.is_it, found))[:1]

    def scheduled(self, schedule):
        now = clock.now()
        if next_turn(schedule.cron_schedule, now - SECOND) != now:
            return []
        context = dg.build_schedule_context(self.it.instance, now, repository_def=self.repository)
        return schedule.evaluate_tick(context).run_requests

    def check(self):
        if (promise := self.promise()) is None:
            return None
        now, status = clock.now(), self.status
        told = {(item.source, item.key) for item in status.inbox}
        stopped = {it.need for it in status.stopped}
        if need := promise.need:
            assert need.notice in told or need in stopped or self.is_let_go()
        else:
            assert promise.at or promise.state in AT_REST, "it has stopped, and nobody is told"
            assert self.typo or (status.inbox, status.stopped) == ([], []), "it needs nobody"
        if promise.at is None:
            probes = {now: False, now + timedelta(hours=7): False, now + timedelta(days=8): False}
        elif promise.at <= now:
            probes = {now: True}
        else:
            probes = {now: False, promise.at - SECOND: False, promise.at: True}
        for moment, is_promised in probes.items():
            self.traveller.move_to(moment)
            assert bool(self.requests()) == is_promised, (promise, moment)
        self.traveller.move_to(now)
        return promise.state

    def is_let_go(self):
        return self.it.work.updated_at < clock.now() - LISTED_FOR


class Day(History):
    kind, starter, switches = kinds.Day, CatchUp(), ("catch_up", "daily_schedule")

    def prepare(self):
        """The schedule's only turn is tomorrow, so that no other day competes with it."""
        day = clock.today() + timedelta(days=1)
        self.it.partition, cron = str(day), f"17 4 {day.day} {day.month} *"
        configure(self.it.root, schedule={"start": day, "cron": cron, "look_back_days": 9})
        self.traveller.move_to(datetime.combine(day, time(1), UTC))

    def own_tags(self):
        return {"dagster/partition": self.it.partition}

    def is_it(self, view):
        return view.key.key == self.it.partition

    def is_run_by_hand(self):
        self.run(by_itself=False, dry_run=self.rng.random() < 0.4)

    def conclusion(self, item, dry_run):
        return VERIFIED if dry_run or item.state.dry_run else Conclusion("published")

    def edit(self):
        limit = self.rng.choice(["unlimited", "unlimited", 20, 1])
        days = self.rng.random() < 0.8
        configure(self.it.root, schedule={"days": days}, model={"daily_requests": limit})


class Routine(History):
    def own_tags(self):
        return {self.starter.tag: self.name}

    def open(self):
        with suppress(SolverError):
            return super().open()
        return None

    def edit(self):
        keys = self.rng.choice([{}, {}, {}, *self.edits, None])
        path = self.write(**keys or {})
        os.utime(path, (clock.now().timestamp(),) * 2)
        if keys is None:
            path.unlink()


class Duty(Routine):
    kind, starter, switches, name = kinds.Duty, routines.Duties(), ("duties_due",), "reconcile"
    edits = (
        *({"every": "7h"}, {"every": None, "rrule": "FREQ=WEEKLY;BYHOUR=8"}, {"every": "often"}),
        *({"model": "unheard-of"}, {"directory": ".."}),
    )

    def write(self, **keys):
        return Office._write(self.it.root / "duties" / "reconcile.toml", DUTY | keys)

    def events(self):
        return [*super().events(), self.pause_it, self.answer, self.answer]

    def conclusion(self, item, dry_run):
        if self.rng.random() < 0.5:
            ask(item.ledger, item.duty, Run(number=len(self.log), started_at=clock.now()), "Which?")
        return super().conclusion(item, dry_run)

    def answer(self):
        for item in self.it.ledger.inbox.waiting():
            if item.takes_answer:
                inbox.answer(self.it.ledger, item.id, "That one.", DUTIES)

    def pause_it(self):
        Pauses(self.it.ledger).set(WorkKey("duty", self.name), paused=self.rng.random() < 0.4)


class Task(Routine):
    kind, starter, switches, name = kinds.Task, routines.Tasks(), ("automations_due",), "brief"
    edits = (
        *({"rrule": "FREQ=HOURLY;INTERVAL=5"}, {"rrule": "FREQ=DAYLY"}, {"status": "PAUSED"}),
        *({"model": None}, {"model": "unheard-of"}, {"cwds": ["/"]}),
    )

    def write(self, **keys):
        return self.it.office.manifest(**keys)

    def events(self):
        return [*super().events(), self.turn_firing_on_or_off]

    def turn_firing_on_or_off(self):
        configure(self.it.root, automations={"enabled": self.rng.random() < 0.7})
        os.utime(self.it.root / "solver.toml", (clock.now().timestamp(),) * 2)


class Ticket(History):
    kind, starter, switches = kinds.Ticket, tickets.Tickets(), ("jira_tickets",)

    def open(self):
        return self.tags and self.starter.open(self.workspace, self.tags)

    def edit(self):
        """The status learns of a new revision when a run takes it."""
        if not self.open() or (self.open().record.has_ended and self.can_poll()):
            for item in self.it.ledger.inbox.of_source("ticket"):  # As that run does first.
                self.it.ledger.inbox.close(item.source, item.key)
            self.it.tracker.edit(KEY, summary=f"Wish {len(self.log)}")
            self.starts_by_itself()

    def can_poll(self):
        return not (Pauses(self.it.ledger).holds() or self.it.instance.all_instigator_state())

    def cancel_in_the_queue(self):
        if self.open():
            super().cancel_in_the_queue()


class Maintenance(History):
    kind, starter = kinds.Maintenance, maintenance.Resuming()
    switches = ("resume_maintenance", "weekly_maintenance")

    def own_tags(self):
        return {}

    def edit(self):
        configure(self.it.root, maintenance={"candidates": self.rng.randint(1, 5)})


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "1"))))
@pytest.mark.parametrize("kind", [Day, Duty, Task, Ticket, Maintenance])
def test_the_sensors_do_what_the_status_says(kind, seed, tmp_path, empty_state):
    shutil.copytree(empty_state, tmp_path / "workspace" / ".solver")
    with ExitStack() as stack:
        it = kind.kind(tmp_path / "workspace", stack.enter_context(GeminiServer()), stack)
        start = clock.now().replace(microsecond=0) + timedelta(minutes=1)
        traveller = stack.enter_context(time_machine.travel(start, tick=False))
        history, states = kind(it, Random(f"{kind.__name__} {seed}"), traveller), set()
        try:
            for _ in range(STEPS):
                history.happen()
                states.add(history.check())
        finally:
            print(*history.log, sep="\n")
    assert seed or len(states) > 1, "the history that CI runs shows too little"
