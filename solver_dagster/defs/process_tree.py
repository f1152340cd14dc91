"""The processes under `solver up`, which are Dagster's code server and its runs, end with it."""

import gc
import json
import logging
import os
import signal
import threading
import time
from contextlib import suppress
from functools import cache
from typing import Any

import psutil

from solver_dagster.core.ledger.leases import Process

PARENT_VARIABLE = "SOLVER_UP_PROCESS"
STOP_SECONDS = 10
_POLL_SECONDS = 1


def parent_variables() -> dict[str, str]:
    return {PARENT_VARIABLE: json.dumps(Process.current())}


@cache
def join_solver_up() -> None:
    """Called by each process that loads the definitions. It does nothing outside `solver up`."""
    if PARENT_VARIABLE not in os.environ:
        return
    # Each run is a process, and its imports live as long as it does. Searching them for garbage, as
    # Python does again on exit, would add about a second to every one.
    gc.freeze()
    parent = Process(*json.loads(os.environ[PARENT_VARIABLE]))

    def follow() -> None:
        # The kernel's own signal follows the thread that started this, which may end much sooner.
        while not parent.is_known_dead():
            time.sleep(_POLL_SECONDS)
        os.kill(os.getpid(), signal.SIGKILL)

    with suppress(PermissionError):
        os.setsid()  # Ctrl-C is for `solver up` alone, which stops its runs in order.
    logging.setLogRecordFactory(_brief_record)
    threading.Thread(target=follow, name="follow-solver-up", daemon=True).start()


def end_descendants() -> None:
    """Asks them to stop, and kills those that do not."""
    left = _descendants()
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in left:
            with suppress(psutil.NoSuchProcess):
                end(process)
        deadline = time.monotonic() + STOP_SECONDS
        while (left := list(filter(_is_alive, left))) and time.monotonic() < deadline:
            time.sleep(0.1)


def _brief_record(*parts: Any, **options: Any) -> logging.LogRecord:
    """Keeps a run's stack traces out of the terminal. Its page in the UI still has them."""
    record = logging.LogRecord(*parts, **options)
    if record.name == "dagster" and isinstance(record.msg, str) and not record.args:
        message, has_trace, _ = record.msg.partition("\nStack Trace:")
        record.msg = " ".join(message.split()) if has_trace else message
    return record


def _descendants() -> list[psutil.Process]:
    """By their environment, since a code server that died has left its runs with no parent."""
    mark = os.environ[PARENT_VARIABLE]
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(PARENT_VARIABLE) == mark and process.pid != os.getpid():
                found.append(process)
    return found


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
