"""Faults in every kind of work, which is started either by commands or by a real `solver up`.

A shift gives each kind one piece of work, and lasts until all of it is done.
"""

import os
import signal
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta

import dagster as dg
import psutil

from solver_dagster.core import clock
from solver_dagster.defs.ownership import home
from solver_dagster.host import storage
from solver_dagster.host.instance import open_instance
from tests.daemon import solver_up
from tests.faults import machine
from tests.faults.company import DUTY_ID, TASK_ID, kind_of, open_company
from tests.faults.plan import SHIFT_MOMENTS
from tests.faults.saboteur import ShiftSaboteur
from tests.faults.victim import Victim
from tests.moved_clock import MovedClock
from tests.processes import SPAWNED_RUNS, eventually

_GIVE_UP_SECONDS = 60
_LONGEST_SHIFT_SECONDS = 1200
_FULL_SECONDS, _QUIET_SECONDS = 8, 7
_PAUSE = timedelta(minutes=20)


class Shifts:
    def __init__(self, folder, stack, database):
        self.folder, self.database = folder, database
        self.disk = stack.enter_context(machine.SmallDisk(folder / "workspace"))
        self.tmp = stack.enter_context(machine.SmallDisk(folder / "tmp"))
        self.company = company = stack.enter_context(open_company(folder))
        self.world = world = company.world
        self.saboteur = saboteur = stack.enter_context(ShiftSaboteur())
        self.runs, self.shift, self.days = 0, 0, []
        world.env["TMPDIR"] = str(self.tmp.folder)
        # Or a routine would give up its turn, as it should, and could not be counted.
        patient = {"failures_before_inbox": 20}
        world.configure(duties=patient, automations=patient, model={"retries": 0})
        saboteur.actions = {"full_workspace": self.disk.fill, "full_tmp": self.tmp.fill}
        if database:
            database.adopt(world)
            saboteur.actions["cut_database"] = database.cut_connections
        saboteur.intercept(world.gemini, _model_moment("asked"), _model_moment("answered"))
        saboteur.intercept(
            company.shop, _on("/pulls", "ticket_pull"), _on("/pulls", "ticket_pulled")
        )
        saboteur.intercept(
            company.jira, _on("/comment", "ticket_comment"), _on("/comment", "ticket_commented")
        )
        for kind, remote in (("day", world.remote), ("ticket", company.shop.remote)):
            remote.hook("pre-receive", saboteur.command(f"{kind}_pushing"))
            remote.hook("post-receive", saboteur.command(f"{kind}_pushed"))

    def audit(self):
        with open_instance(self.world.workspace) as instance:
            self.company.audit(instance, self.days)
        for kind in self.kinds:
            assert self.company.done(kind) == self.shift, f"a {kind} was lost or doubled"

    def _calm(self):
        self.saboteur.calm()
        self.disk.free()
        self.tmp.free()


class ByCommand(Shifts):
    kinds = ("duty", "automation", "ticket")

    def work(self, faults):
        self.shift += 1
        names = {"duty": DUTY_ID, "automation": TASK_ID, "ticket": self.company.add_ticket()}
        for kind, name in names.items():
            own = [fault for fault in faults if fault.moment.startswith(kind)]
            for _ in range(len(own) + 1):
                self._run(kind, name, own)
                if self.company.done(kind) >= self.shift:
                    break
            assert self.company.done(kind) == self.shift, f"the {kind} does not come to an end"

    def audit(self):
        self.work([])  # It clears up after the others, as any next run would.
        super().audit()

    def _run(self, kind, name, faults):
        saboteur, earlier = self.saboteur, len(self.saboteur.struck)
        arguments = ["--workspace", self.world.root, kind, "run", name]
        arguments += ["--online"] * (kind == "automation")
        victim = Victim(arguments, self.world.env, self.folder, saboteur.port)
        saboteur.actions["kill"] = victim.kill
        saboteur.begin(None, faults)
        status, stdout, stderr = victim.run()
        saboteur.end()
        assert eventually(lambda: not machine.orphans(), _GIVE_UP_SECONDS), machine.orphans()
        assert eventually(lambda: not machine.is_running("git"), _GIVE_UP_SECONDS)
        self._calm()
        self.runs += 1
        struck = saboteur.struck[earlier:]
        print(f"  {kind} {','.join(map(str, struck)) or 'no fault'}: exit {status}")
        assert "Traceback" not in stderr and "a fault in solver-dagster" not in stderr, stderr
        assert status in ((0, 3, -signal.SIGKILL) if struck else (0,)), stdout + stderr
        assert status != 0 or self.company.done(kind) == self.shift, "green, and not done"


class ByDaemon(Shifts):
    """Nobody gives a command. The clock is put forward by a day for each shift, and by a little
    whenever all that is left is waiting to be tried again."""

    kinds = ("day", "duty", "automation", "ticket")

    def __init__(self, folder, stack, database):
        super().__init__(folder, stack, database)
        self._today = clock.today()
        self._clock = MovedClock(folder / "clock")
        self.world.configure(
            schedule={"start": self._today + timedelta(days=1), "sensor_seconds": 4},
            jira={"poll_every": "1 min"},
        )
        self._up = stack.enter_context(ExitStack())
        self._daemon, self._is_struck_down, self._busy_at = None, False, 0
        self.saboteur.actions |= {
            "kill": lambda: self._kill("spawn_main"),
            "kill_code_server": lambda: self._kill("grpc"),
            "kill_up": lambda: self._signal_up(signal.SIGKILL),
            "stop_up": lambda: self._signal_up(signal.SIGTERM),
            "truncate_runs": lambda: os.truncate(self._runs_file, 5000),
        }
        self._runs_file = storage.databases(home(self.world.workspace))[0]

    def work(self, faults):
        self.shift += 1
        self.days.append(day := self._today + timedelta(days=self.shift))
        earlier = len(self.saboteur.struck)
        self.saboteur.begin(None, faults)
        self.company.add_ticket()
        self._set_clock(datetime(day.year, day.month, day.day, 5, tzinfo=UTC))
        deadline, self._busy_at = time.monotonic() + _LONGEST_SHIFT_SECONDS, time.monotonic()
        while (left := self._keep_going()) or self._is_busy():
            assert time.monotonic() < deadline, f"{left} did not come to an end"
            if self._is_busy():
                self._busy_at = time.monotonic()
            elif time.monotonic() - self._busy_at > _QUIET_SECONDS:
                assert self._now.hour < 16, f"{left} is not tried again"
                self._calm()
                self._set_clock(self._now + _PAUSE)
                self._busy_at = time.monotonic()
            time.sleep(1)
        self.saboteur.end()
        self._calm()
        struck = ",".join(map(str, self.saboteur.struck[earlier:]))
        print(f"  {day} {struck or 'no fault'}: exit of all four at {self._now:%H:%M}")
        self.company.audit_duty()

    def audit(self):
        """The sensors are given time to show what was published under a lost history."""
        self._keep_going()
        time.sleep(2 * _QUIET_SECONDS)
        self._up.close()
        assert self._daemon.process.returncode == 0
        assert not machine.orphans(), machine.orphans()
        super().audit()
        with open_instance(self.world.workspace) as instance:
            self.runs = instance.get_runs_count(dg.RunsFilter())

    def _keep_going(self):
        """Does what a service manager would, and returns the kinds that have work left."""
        if self.saboteur.is_lasting("full_workspace"):
            time.sleep(_FULL_SECONDS)
            self._calm()
        if self._daemon is None or self._is_struck_down:
            self._up.close()
            assert eventually(lambda: not machine.orphans(), _GIVE_UP_SECONDS), machine.orphans()
            self._is_struck_down = False
            self.disk.free()
            self._daemon = self._up.enter_context(
                solver_up(
                    self.world.root, self.world.env | self._clock.env | SPAWNED_RUNS, echo=False
                )
            )
            self._busy_at = time.monotonic()
        is_up = self._daemon.process.poll() is None or self._is_struck_down
        assert is_up, self._daemon.log.read_text()
        with suppress(Exception):  # The disk may have filled up just now.
            return [kind for kind in self.kinds if self.company.done(kind) < self.shift]
        return list(self.kinds)

    def _is_busy(self):
        """Or unable to say."""
        with suppress(Exception):
            ended = ("SUCCESS", "FAILURE", "CANCELED")
            return any(run["status"] not in ended for run in self._daemon.runs())
        return True

    def _set_clock(self, moment):
        self._now = moment
        self._clock.set(moment)

    def _signal_up(self, number):
        self._daemon.process.send_signal(number)
        self._is_struck_down = True

    def _kill(self, word):
        with suppress(psutil.Error):
            for process in psutil.Process(self._daemon.process.pid).children(recursive=True):
                if any(word in argument for argument in process.cmdline()[:5]):
                    process.kill()


@contextmanager
def open_shifts(target, folder, database):
    with ExitStack() as stack:
        yield {"commands": ByCommand, "daemon": ByDaemon}[target](folder, stack, database)


def _model_moment(side):
    def moment(request):
        kind, is_later = kind_of(request.json), b"functionResponse" in request.body
        name = f"{kind}_{side}" + ("_again" if is_later or b"rust_source" in request.body else "")
        assert name in SHIFT_MOMENTS
        return name

    return moment


def _on(ending, moment):
    return lambda request: moment if request.body and request.path.endswith(ending) else None
