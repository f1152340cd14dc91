"""What `solver up` looks after while Dagster runs: nobody else is there to do it."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from dagster._core.remote_origin import ManagedGrpcPythonEnvCodeLocationOrigin
from dagster._core.remote_representation.grpc_server_registry import (
    GrpcServerRegistry,
    ServerRegistryEntry,
)
from dagster._core.scheduler.instigation import (
    InstigatorState,
    InstigatorStatus,
    InstigatorType,
    ScheduleInstigatorData,
    SensorInstigatorData,
)
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._grpc.server import GrpcServerProcess

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.backup import Backups, find_damage
from solver_dagster.defs.ownership import Ours, databases, home
from solver_dagster.defs.pages.colours import Written
from solver_dagster.host.colours import colour_pages, show_removed_days
from solver_dagster.host.instance import naming_storage_faults, origin_of, our_instigators
from solver_dagster.host.pruning import prune_and_back_up

LOOK_SECONDS = 2
CHECK_SECONDS = 60
PRUNE_EVERY = timedelta(minutes=15)
CLOCK_TOLERANCE_SECONDS = 60

# By name: a schedule's cron line, or None for a sensor.
_SWITCHED_OFF = WorkKey("dagster", "switches"), "off"

logger = logging.getLogger(__name__)


class Watchdog:
    def __init__(
        self,
        workspace: Workspace,
        context: WorkspaceProcessContext,
        registry: GrpcServerRegistry,
        threads: Sequence[threading.Thread],
        backups: Backups | None,
    ) -> None:
        self._workspace = workspace
        self._context = context
        self._ours = Ours(context.instance, workspace)
        self._registry = registry
        self._threads = threads
        self._code_server: GrpcServerProcess | None = None
        self._files = {path: path.stat() for path in databases(home(workspace)) if path.exists()}
        self._backups, self._ledger_size = backups, 0
        self._clock_offset = _clock_offset()
        self._coloured: dict[str, Written] = {}
        self._done_at = dict.fromkeys(("check", "reload"), time.monotonic())

    def watch(self, stop: threading.Event) -> str | None:
        """Return None once `stop` is set, or the reason why Dagster has to be started again."""
        while not stop.is_set():
            if cause := self._clock_fault() or self._thread_fault() or self._storage_fault():
                return cause
            self._check_ledger()
            self._keep_code_server()
            every = min(PRUNE_EVERY, self._workspace.settings.schedule.keep_runs)
            if self._is_due("prune", every.total_seconds()):
                with suppress(SolverError):  # The sensors report a broken solver.toml.
                    self._workspace = Workspace.at(self._workspace.root)
                prune_and_back_up(self._context.instance, self._workspace)
            stop.wait(LOOK_SECONDS)
            every_tick = self._workspace.settings.schedule.sensor_seconds
            self._reconcile_with_ledger(fully=stop.is_set() or self._is_due("ui", every_tick))
        return None

    def _reconcile_with_ledger(self, *, fully: bool) -> None:
        if self._ours.workspace is not (workspace := self._workspace):
            self._ours = Ours(self._context.instance, workspace)
        try:
            with suppress(SolverError), naming_storage_faults(workspace):  # The next look finds it.
                if fully:
                    remember_switches(self._ours, Ledger.open(workspace))
                    show_removed_days(self._ours)
                self._coloured = colour_pages(self._ours, self._coloured)
        except Exception:  # No fault in what the UI shows may stop the work.
            logger.exception("The UI could not be brought into line with the ledger")

    def _clock_fault(self) -> str | None:
        """Dagster's loops would sleep until the clock had come back to where it was."""
        offset = _clock_offset()
        self._clock_offset = max(self._clock_offset, offset)
        is_set_back = self._clock_offset - offset > CLOCK_TOLERANCE_SECONDS
        return "the clock was set back" if is_set_back else None

    def _thread_fault(self) -> str | None:
        ended = (thread.name for thread in self._threads if not thread.is_alive())
        return next((f"its thread {name} has ended" for name in ended), None)

    def _storage_fault(self) -> str | None:
        reads_them = self._is_due("check", CHECK_SECONDS)
        for path, before in self._files.items():
            try:
                self._files[path] = now = path.stat()
                if now.st_ino != before.st_ino:
                    return f"{path} was replaced"
                if (reads_them or now.st_size < before.st_size) and find_damage(path):
                    return f"{path} is damaged"
            except FileNotFoundError:
                return f"{path} is gone"
        return None

    def _check_ledger(self) -> None:
        """Damage ends `solver up`: work would be lost, and `solver restore` needs it stopped."""
        with suppress(FileNotFoundError):  # A missing one is begun anew.
            if self._backups:
                before, self._ledger_size = self._ledger_size, self._backups.ledger.stat().st_size
                if self._is_due("ledger", PRUNE_EVERY.seconds) or self._ledger_size < before:
                    self._backups.check()

    def _keep_code_server(self) -> None:
        [entry] = self._context.get_current_workspace().code_location_entries.values()
        assert isinstance(entry.origin, ManagedGrpcPythonEnvCodeLocationOrigin)
        server = self._registry.get_grpc_server_entry(entry.origin)
        process = server.process if isinstance(server, ServerRegistryEntry) else None
        if self._code_server and self._code_server is not process:
            # It was reloaded. The old one waits for its runs.
            self._code_server.shutdown_server()  # type: ignore[no-untyped-call]
        self._code_server = process
        if entry.load_error:
            needs_reload = self._is_due("reload", CHECK_SECONDS)
        elif needs_reload := bool(process and process.server_process.poll() is not None):
            logger.warning("Dagster's code server has died, so it is started again.")
        if needs_reload:
            self._context.reload_code_location(entry.origin.location_name)

    def _is_due(self, task: str, seconds: float) -> bool:
        now = time.monotonic()
        if task in self._done_at and now - self._done_at[task] < seconds:
            return False
        self._done_at[task] = now
        return True


def forget_the_future(ours: Ours) -> None:
    """A sensor or schedule that ticked under a clock that ran ahead would wait for that time."""
    seconds = clock.now().timestamp()
    for state in our_instigators(ours.instance):
        data = state.instigator_data
        fields = data._asdict() if data else {}
        times = (name for name, value in fields.items() if name.endswith("timestamp") and value)
        ahead: dict[str, Any] = {name: seconds for name in times if fields[name] > seconds}
        if data and ahead:
            ours.instance.update_instigator_state(state.with_data(data._replace(**ahead)))


def remember_switches(ours: Ours, ledger: Ledger) -> None:
    """Note what a person has switched off in the UI, in case Dagster's storage is lost."""
    before = ledger.records.get(*_SWITCHED_OFF) or {}
    off = dict(before)
    for state in our_instigators(ours.instance):
        if state.status != InstigatorStatus.STOPPED:
            off.pop(state.instigator_name, None)
        elif isinstance(state.instigator_data, ScheduleInstigatorData):
            off[state.instigator_name] = state.instigator_data.cron_schedule
        else:
            off[state.instigator_name] = None
    if off != before:
        ledger.records.put(*_SWITCHED_OFF, off)


def restore_switches(ours: Ours, ledger: Ledger) -> None:
    known = {state.instigator_name for state in our_instigators(ours.instance)}
    for name, cron in (ledger.records.get(*_SWITCHED_OFF) or {}).items():
        if name not in known:
            state = InstigatorState(
                origin_of(ours.workspace).get_instigator_origin(name),
                InstigatorType.SCHEDULE if cron else InstigatorType.SENSOR,
                InstigatorStatus.STOPPED,
                ScheduleInstigatorData(cron) if cron else SensorInstigatorData(),
            )
            ours.instance.add_instigator_state(state)


def _clock_offset() -> float:
    return clock.now().timestamp() - time.monotonic()
