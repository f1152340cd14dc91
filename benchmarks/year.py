"""A year with nobody watching: Dagster's own scheduler and sensor loops, under a moved clock.

Runs are executed in this process, one after another, so memory that leaks would show.
"""

import argparse
import logging
import os
import signal
import sys
import time
import warnings
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg
import psutil
import time_machine
import yaml
from dagster._core.launcher.sync_in_memory_run_launcher import SyncInMemoryRunLauncher
from dagster._core.remote_origin import InProcessCodeLocationOrigin
from dagster._core.run_coordinator import DefaultRunCoordinator
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import InProcessWorkspaceLoadTarget
from dagster._daemon.sensor import execute_sensor_iteration
from dagster._scheduler.scheduler import launch_scheduled_runs
from sqlalchemy import Engine, event

from solver_dagster.core import clock
from solver_dagster.defs.names import LOCATION
from solver_dagster.defs.ownership import databases, home
from solver_dagster.host.instance import open_instance
from solver_dagster.host.pruning import prune_and_back_up
from tests.faults.company import open_company
from tests.manual import PROJECT
from tests.servers import gemini
from tests.servers.loopback import Response

MOST_MEGABYTES = 400
MONTH = 30
# So often, in days. No two share a factor, so over the year they meet in many combinations.
TICKET, MODEL_DOWN, QUOTA_SPENT, RESTART, LEETCODE_DOWN, PUSH_REFUSED = 7, 19, 23, 29, 31, 37
DAYS_DOWN = 2
CALM_DAYS = 4
"""At the end, for what is still waiting."""

logger = logging.getLogger("year")


class Daemon:
    """What `solver up` does, one turn at a time."""

    def __init__(self, workspace):
        self._workspace, self._stack = workspace, ExitStack()
        self.instance = self._stack.enter_context(open_instance(workspace))
        origin = LoadableTargetOrigin(executable_path=sys.executable, module_name=LOCATION)
        target = InProcessWorkspaceLoadTarget(
            InProcessCodeLocationOrigin(origin, location_name=LOCATION)
        )
        self._context = self._stack.enter_context(WorkspaceProcessContext(self.instance, target))

    def turn(self):
        """The CPU seconds that the sensors took, without the runs that they started."""
        errors = [*launch_scheduled_runs(self._context, logger, clock.now(), {})]
        before = time.process_time() - Launcher.seconds
        errors += execute_sensor_iteration(self._context, logger, None, None)
        assert not any(errors), errors
        return time.process_time() - Launcher.seconds - before

    def prune(self):
        prune_and_back_up(self.instance, self._workspace)

    def stop(self):
        self._stack.close()


class Launcher(SyncInMemoryRunLauncher):
    seconds = 0.0

    def launch_run(self, context):
        before = time.process_time()
        quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
        run = context.dagster_run
        super().launch_run(
            context._replace(dagster_run=run._replace(run_config=dict(run.run_config) | quiet))
        )
        Launcher.seconds += time.process_time() - before


class Year:
    def __init__(self, company, traveller, days, turns):
        self.company, self.world, self._traveller = company, company.world, traveller
        self.first, self.days, self.turns = clock.today() + timedelta(days=1), days, turns
        self.world.configure(schedule={"start": self.first, "sensor_seconds": 30})
        settings = yaml.safe_load((PROJECT / "dagster.yaml").read_text())
        del settings["run_queue"], settings["concurrency"], settings["run_monitoring"]
        settings["run_coordinator"] = _named(DefaultRunCoordinator)
        settings["run_launcher"] = _named(Launcher)
        (self.world.root / "dagster.yaml").write_text(yaml.safe_dump(settings))
        os.environ.update(self.world.env, SOLVER_WORKSPACE=str(self.world.root))
        self.daemon = Daemon(self.world.workspace)
        self.lived, self.troubles = 0, Counter()
        self._tick_seconds, self._finished = [], {"duty": {}, "automation": {}}
        self._healthy, self._model_down = [], []
        self._serve_problems = self.world.leetcode.respond

    def live(self, number):
        """One day."""
        self.lived = number
        is_calm = number > self.days - CALM_DAYS

        def strikes(name, period, length=1):
            if is_now := not is_calm and number >= period and number % period < length:
                self.troubles[name] += number % period == 0
            return is_now

        if number % TICKET == 1:
            self.company.add_ticket()
        if strikes("restarts", RESTART, DAYS_DOWN):
            self.daemon.stop()
            self.daemon = Daemon(self.world.workspace)
            return
        refusal = strikes("model outages", MODEL_DOWN) and gemini.OVERLOADED
        refusal = (strikes("spent quotas", QUOTA_SPENT) and gemini.PER_DAY) or refusal
        self.world.gemini.always = dict.fromkeys(gemini.MODELS, refusal) if refusal else {}
        is_down = strikes("LeetCode outages", LEETCODE_DOWN)
        self.world.leetcode.respond = (lambda _: Response(503)) if is_down else self._serve_problems
        self.world.remote.hook("pre-receive", f"exit {int(strikes('refusals', PUSH_REFUSED))}")
        day = self.first + timedelta(days=number - 1)
        for turn in range(self.turns):
            moment = datetime(day.year, day.month, day.day, 5, tzinfo=UTC)
            self._traveller.move_to(moment := moment + turn * timedelta(days=1) / self.turns)
            self._tick_seconds.append(self.daemon.turn())
            (self._model_down if refusal else self._healthy).append(moment)
        self.daemon.prune()
        for server in (self.world.gemini, self.world.leetcode, self.company.jira, self.company.jev):
            server.requests.clear()
        self.world.gemini.asked.clear()

    def end_early(self):
        """SIGTERM brings the year to a close, so that what has run is still audited."""
        self.days = min(self.days, self.lived + CALM_DAYS)

    def report(self, number):
        for kind, finished in self._finished.items():  # The ledger forgets the oldest runs.
            runs = (run for run in self.company.runs(kind) if run["ending"] == "finished")
            finished |= {run["number"]: datetime.fromisoformat(run["started_at"]) for run in runs}
        state = self.world.workspace.state
        parts = (state / "dagster", *state.glob("ledger.db"), state / "backups", state / "git")
        sizes = [f"{_megabytes(path):.0f}" for path in (*parts, state)]
        memory = psutil.Process().memory_info().rss / 1e6
        tick = 1000 * sum(self._tick_seconds) / len(self._tick_seconds)
        runs = self.daemon.instance.get_runs_count()
        _row(number, runs, *sizes, f"{memory:.0f}", f"{tick:.0f}")
        self._tick_seconds.clear()
        self._audit_turns()

    def _audit_turns(self):
        gap = timedelta(days=1) / self.turns
        every_turn = sorted(self._healthy + self._model_down)
        for kind, started in self._finished.items():
            turns = [max(t for t in every_turn if t <= moment) for moment in started.values()]
            assert len(turns) == len(set(turns)), f"a turn of the {kind} was taken twice"
            assert not set(turns) & set(self._model_down), f"the {kind} is falsely green"
            # A spent quota lasts until the provider's reset, which is on the next morning.
            owed = [t for t in self._healthy if t - timedelta(days=1) not in self._model_down]
            if kind == "automation":
                owed = [turn for turn in owed if turn.hour == 5]
            lost = [t for t in owed if t not in turns and (kind == "duty" or t - gap not in turns)]
            assert not lost, f"the {kind} missed {lost}"

    def audit(self):
        days = [self.first + timedelta(days=number) for number in range(self.days)]
        self.company.audit(self.daemon.instance, days)
        counts = {kind: len(started) for kind, started in self._finished.items()}
        print(
            f"Audited {self.days} days, {counts['duty']} runs of the duty, {counts['automation']} "
            f"of the task and {len(self.company.jira.issues)} tickets, through",
            ", ".join(f"{count} {name}" for name, count in self.troubles.items()),
        )

    def hourly_megabytes(self):
        """What the disk would hold had the duty run every hour, from what its runs take now."""
        instance, workspace = self.daemon.instance, self.world.workspace
        duties = instance.get_run_ids(dg.RunsFilter(tags={"solver/duty": "tally"}))
        shards = (Path(instance.event_log_storage.path_for_shard(run)) for run in duties)
        shared = sum(map(_megabytes, databases(home(workspace))))
        each = sum(map(_megabytes, shards)) / len(duties) + shared / instance.get_runs_count()
        kept = min(self.days, workspace.settings.schedule.keep_runs.days) * 24
        print(f"A run of the duty takes {1000 * each:.0f} KB of Dagster's history.")
        return _megabytes(workspace.state) + each * max(kept - len(duties), 0)


def _megabytes(path):
    """As the disk counts them, in whole blocks."""
    return sum(each.stat().st_blocks for each in (path, *path.rglob("*"))) * 512 / 1e6


def _named(kind):
    return {"module": kind.__module__, "class": kind.__name__}


def _row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


@event.listens_for(Engine, "connect")
def _move_sqlites_clock_too(connection, _):
    connection.create_function("current_timestamp", 0, lambda: f"{clock.now():%Y-%m-%d %H:%M:%S}")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.year")
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--turns", type=int, default=2, help="of the sensors and the duty, a day")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logger.addHandler(logging.NullHandler())
    logger.propagate = False
    every = f"{24 * 60 // options.turns - 10} min"
    with (
        TemporaryDirectory() as folder,
        open_company(Path(folder), problems=options.days, duty_every=every) as company,
        time_machine.travel(time.time()) as traveller,
    ):
        year = Year(company, traveller, options.days, options.turns)
        _row("Day", "Runs", "Dagster", "Ledger", "Backups", "Git", "Disk", "Memory", "Tick, ms")
        signal.signal(signal.SIGTERM, lambda *_: year.end_early())
        while (number := year.lived + 1) <= year.days:
            year.live(number)
            if number % MONTH == 0 or number == year.days:
                year.report(number)
        hourly = year.hourly_megabytes()
        year.audit()
    print(f"With an hourly duty the workspace would take {hourly:.0f} MB.")
    return hourly <= MOST_MEGABYTES


if __name__ == "__main__":
    sys.exit(not main())
