"""`solver up`: Dagster's web server and daemon in this process, and one code server beside it.

`dagster dev` takes five processes for the same, and each imports Dagster. This reaches into
Dagster, whose version is pinned.
"""

import asyncio
import gc
import logging
import os
import signal
import socket
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress

import dagster as dg
import uvicorn
from dagster._core.remote_representation.grpc_server_registry import GrpcServerRegistry
from dagster._core.storage.tags import GRPC_INFO_TAG
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._daemon.controller import DagsterDaemonController, create_daemons_from_instance
from dagster._grpc import client as grpc_client
from dagster._grpc.constants import GrpcServerCommand
from dagster._utils.log import configure_loggers
from dagster_webserver.app import create_app_from_workspace_process_context

from solver_dagster.core.config.workspace import WORKSPACE_VARIABLE, Workspace
from solver_dagster.core.errors import Unavailable
from solver_dagster.core.ledger import Ledger
from solver_dagster.defs.names import LOCATION
from solver_dagster.defs.orphans import fail_orphans
from solver_dagster.defs.ownership import Ours, home
from solver_dagster.defs.process_tree import end_descendants, parent_variables
from solver_dagster.defs.runs import SHUTDOWN_TAG
from solver_dagster.host.guest import DaemonContext
from solver_dagster.host.instance import load_target, naming_storage_faults, open_instance
from solver_dagster.host.watchdog import Watchdog, forget_the_future, restore_switches
from solver_dagster.host.web_guard import WebGuard, host_names

HOST = "127.0.0.1"
START_SECONDS = 300
STOP_SECONDS = 30

# The code server follows this process by itself. Heartbeats, one a second as they come, would only
# cost time, and make it quit when the clock jumps ahead.
_HEARTBEAT_SECONDS, _HEARTBEAT_PATIENCE_SECONDS = 3600, 10**9
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_STARTED = [dg.DagsterRunStatus[name] for name in ("STARTING", "STARTED", "CANCELING")]

logger = logging.getLogger(__name__)


def serve(
    workspace: Workspace,
    port: int,
    on_ready: Callable[[str], None],
    allowed_hosts: Collection[str] = (),
) -> None:
    """Returns when this process is told to stop. Any other ending raises."""
    hosts = host_names(allowed_hosts)
    variables = parent_variables() | {
        "DAGSTER_HOME": str(home(workspace)),
        WORKSPACE_VARIABLE: str(workspace.root),
        "PYTHONWARNINGS": "ignore",
        "PYTHONSAFEPATH": "1",  # A file in the current folder is not a module.
    }
    with (
        _listening(port) as listener,
        _told_to_stop() as stop,
        _environment(variables),
        _private_temporary_folder(),
        warnings.catch_warnings(action="ignore"),
    ):
        configure_loggers(log_level="WARNING")
        grpc_client.CLIENT_HEARTBEAT_INTERVAL = _HEARTBEAT_SECONDS
        is_first = True
        while not stop.is_set():
            with _dagster(workspace, listener, hosts, must_load=is_first, stop=stop) as watchdog:
                if is_first and not stop.is_set():
                    on_ready(f"http://{HOST}:{port}")
                    gc.freeze()
                is_first = False
                if cause := watchdog.watch(stop):
                    logger.warning("Starting Dagster again, since %s.", cause)


@contextmanager
def _dagster(
    workspace: Workspace,
    listener: socket.socket,
    hosts: Collection[str],
    *,
    must_load: bool,
    stop: threading.Event,
) -> Iterator[Watchdog]:
    with ExitStack() as stack:
        instance = stack.enter_context(open_instance(workspace))
        ours = Ours(instance, workspace)
        with naming_storage_faults(workspace):
            _fail_runs_left_behind(instance, workspace)
            forget_the_future(ours)
            restore_switches(ours, Ledger.open(workspace))
        registry = GrpcServerRegistry(
            instance.get_ref(),
            GrpcServerCommand.API_GRPC,
            heartbeat_ttl=_HEARTBEAT_PATIENCE_SECONDS,
            startup_timeout=START_SECONDS,
            wait_for_processes_on_shutdown=False,
            log_level="WARNING",
        )
        stack.enter_context(registry)
        context = WorkspaceProcessContext(
            instance, load_target(workspace), version=dg.__version__, grpc_server_registry=registry
        )
        stack.enter_context(context)
        stack.callback(_stop_runs, instance, workspace)
        error = context.get_current_workspace().code_location_entries[LOCATION].load_error
        if error and must_load and not stop.is_set():
            raise Unavailable(f"Dagster could not load the pipeline: {error.message}")
        threads = [stack.enter_context(_web_server(context, listener, hosts))]
        daemons = [stack.enter_context(each) for each in create_daemons_from_instance(instance)]
        controller = stack.enter_context(
            DagsterDaemonController(DaemonContext(context, ours), daemons)
        )
        threads += controller._daemon_threads.values()
        yield Watchdog(workspace, context, registry, threads, Ledger.open(workspace).backups)


class _WebServer(uvicorn.Server):
    async def main_loop(self) -> None:
        """Look whether to stop once a second. Uvicorn's own loop looks ten times as often."""
        while not await self.on_tick(0):
            await asyncio.sleep(1)


@contextmanager
def _web_server(
    context: WorkspaceProcessContext, listener: socket.socket, hosts: Collection[str]
) -> Iterator[threading.Thread]:
    app = create_app_from_workspace_process_context(context, live_data_poll_rate=2000)
    app.add_middleware(WebGuard, allowed_hosts=hosts)
    server = _WebServer(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))
    thread = threading.Thread(
        target=server.run, args=([listener.dup()],), name="web-server", daemon=True
    )
    thread.start()
    while thread.is_alive() and not server.started:
        time.sleep(0.05)
    try:
        yield thread
    finally:
        server.should_exit = True
        thread.join(STOP_SECONDS)


def _stop_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """Runs in flight would outlive Dagster. Their work goes on from the ledger after a restart."""
    try:
        # A history that cannot be written must not keep the runs alive.
        with suppress(Unavailable), naming_storage_faults(workspace):
            for run in _launched_here(instance, workspace):
                if run.status != dg.DagsterRunStatus.CANCELING:
                    instance.add_run_tags(run.run_id, {SHUTDOWN_TAG: "true"})
    finally:
        end_descendants()
    with suppress(Unavailable), naming_storage_faults(workspace):
        _fail_runs_left_behind(instance, workspace)


def _fail_runs_left_behind(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """A run that died as it started has not named its process, so `fail_orphans` misses it."""
    fail_orphans(Ours(instance, workspace))
    for run in _launched_here(instance, workspace):
        instance.report_run_failed(run, "The run ended because `solver up` stopped.")


def _launched_here(instance: dg.DagsterInstance, workspace: Workspace) -> list[dg.DagsterRun]:
    """Our runs in progress that `solver up` launched, and not a command or a worker."""
    started = Ours(instance, workspace).runs(dg.RunsFilter(statuses=_STARTED))
    return [run for run in started if GRPC_INFO_TAG in run.tags]


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise Unavailable(
            f"port {port} cannot be used ({os.strerror(error.errno or 0)}); "
            "choose another with --port",
            reason="port_busy",
        ) from error


@contextmanager
def _told_to_stop() -> Iterator[threading.Event]:
    """Handles SIGINT even where a background shell hands it down ignored, as runs would inherit."""
    stop = threading.Event()
    before = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    for number, handler in before.items():
        if (number, handler) != (signal.SIGHUP, signal.SIG_IGN):  # As it is under `nohup`.
            # From another thread, since this one may be holding the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _private_temporary_folder() -> Iterator[None]:
    """Dagster puts the code server's socket there, and whoever can open that can start runs."""
    before = tempfile.tempdir
    with tempfile.TemporaryDirectory(prefix="solver-", ignore_cleanup_errors=True) as folder:
        tempfile.tempdir = folder
        try:
            yield
        finally:
            tempfile.tempdir = before


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    """Set these variables for a while, since the code server inherits this process's."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
