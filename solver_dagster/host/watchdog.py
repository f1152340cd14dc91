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
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._grpc.server import GrpcServerProcess

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.backup import Backups, find_damage
from solver_dagster.defs.ownership import Ours
from solver_dagster.host import storage
from solver_dagster.host.instance import naming_storage_faults
from solver_dagster.host.pruning import prune_and_back_up
from solver_dagster.host.storage import home
from solver_dagster.host.switches import remember_switches

LOOK_SECONDS = 2
CHECK_SECONDS = 60
PRUNE_EVERY = timedelta(minutes=15)
CLOCK_TOLERANCE_SECONDS = 60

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
        self._registry = registry
        self._threads = threads
        self._code_server: GrpcServerProcess | None = None
        databases = storage.databases(home(workspace))
        self._files = {path: path.stat() for path in databases if path.exists()}
        self._backups, self._ledger_size = backups, 0
        self._clock_offset = _clock_offset()
        self._done_at = dict.fromkeys(("check", "reload"), time.monotonic())

    def watch(self, stop: threading.Event) -> str | None:
        """Until `stop` is set, or Dagster has to be started again for the reason returned."""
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
            if stop.is_set() or self._is_due("switches", every_tick):
                self._remember_switches()
        return None

    def _remember_switches(self) -> None:
        workspace = self._workspace
        with suppress(SolverError), naming_storage_faults(workspace):  # The next look finds it.
            remember_switches(Ours(self._context.instance, workspace), Ledger.open(workspace))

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
    for state in ours.instigators():
        data = state.instigator_data
        fields = data._asdict() if data else {}
        times = (name for name, value in fields.items() if name.endswith("timestamp") and value)
        ahead: dict[str, Any] = {name: seconds for name in times if fields[name] > seconds}
        if data and ahead:
            ours.instance.update_instigator_state(state.with_data(data._replace(**ahead)))


def _clock_offset() -> float:
    return clock.now().timestamp() - time.monotonic()
