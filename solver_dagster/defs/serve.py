"""Dagster's web server and daemon as one child process that starts and stops cleanly."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import httpx
import psutil

from solver_dagster.config.workspace import WORKSPACE_VARIABLE, Workspace
from solver_dagster.defs.instance import home, open_instance
from solver_dagster.defs.orphans import fail_orphans
from solver_dagster.errors import Unavailable

HOST = "127.0.0.1"
START_SECONDS = 300
STOP_SECONDS = 30
_LOCATIONS = """{ workspaceOrError { ... on Workspace { locationEntries {
    locationOrLoadError { __typename ... on PythonError { message } } } } } }"""


def serve(workspace: Workspace, port: int, on_ready: Callable[[str], None]) -> None:
    """Returns when this process is told to stop. Any other ending raises."""
    _check_port(port)
    with open_instance(workspace) as instance, _interruptible():
        fail_orphans(instance, workspace)
        child = _start(workspace, port)
        try:
            _wait_until_ready(child, f"http://{HOST}:{port}")
            on_ready(f"http://{HOST}:{port}")
            child.wait()
            # `dagster dev` exits with 0 even when one of its own children died.
            raise Unavailable("Dagster stopped by itself; its log is above", reason="daemon_died")
        except KeyboardInterrupt:
            return
        finally:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN)
            _stop(child)
            fail_orphans(instance, workspace)


def _check_port(port: int) -> None:
    """On a busy port Dagster would keep working with no UI."""
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise Unavailable(
            f"port {port} cannot be used ({os.strerror(error.errno or 0)}); "
            "choose another with --port",
            reason="port_busy",
        ) from error


@contextmanager
def _interruptible() -> Iterator[None]:
    """A background shell hands down an ignored SIGINT, which Dagster would copy to SIGTERM."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    hang_up = signal.getsignal(signal.SIGHUP)
    if hang_up is not signal.SIG_IGN:  # As it is under `nohup`.
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in {signal.SIGHUP: hang_up, **before}.items():
            signal.signal(number, handler)


def _start(workspace: Workspace, port: int) -> subprocess.Popen[bytes]:
    command = ["dev", "-m", "solver_dagster.definitions", "-h", HOST, "-p", str(port)]
    variables = {
        "DAGSTER_HOME": str(home(workspace)),
        WORKSPACE_VARIABLE: str(workspace.root),
        "PYTHONWARNINGS": "ignore",
    }
    return subprocess.Popen(
        [sys.executable, "-m", "dagster", *command, "--log-level", "warning"],
        env=os.environ | variables,
        cwd=home(workspace),
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    )


def _wait_until_ready(child: subprocess.Popen[bytes], url: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while child.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.HTTPError, ValueError, LookupError, TypeError):
            reply = httpx.post(f"{url}/graphql", json={"query": _LOCATIONS}, trust_env=False).json()
            [entry] = reply["data"]["workspaceOrError"]["locationEntries"]
            location = entry["locationOrLoadError"]
            if location["__typename"] == "RepositoryLocation":
                return
            raise Unavailable(f"Dagster could not load the pipeline: {location['message']}")
        time.sleep(0.5)
    raise Unavailable("Dagster did not start; its log is above", reason="daemon_died")


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Runs in flight would outlive Dagster. Their work goes on from the ledger after a restart."""
    family = _descendants(child.pid)
    child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(STOP_SECONDS)
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in family:
            with suppress(psutil.NoSuchProcess):
                end(process)
        _, family = psutil.wait_procs(family, timeout=STOP_SECONDS / 3)
    child.kill()
    child.wait()


def _descendants(session: int) -> list[psutil.Process]:
    """By session as well as by parent, since a child that died has left its own without one."""
    found: set[psutil.Process] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getsid(process.pid) == session:
                found |= {process, *process.children(recursive=True)}
    return [process for process in found if process.pid != session]
