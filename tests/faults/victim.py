"""`solver` in a process of its own, forked from one that has already imported everything."""

import io
import multiprocessing
import os
import sys
import tempfile
import threading
from http.client import HTTPConnection

from solver_dagster.cli import main

_LONGEST_RUN_SECONDS = 300
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "solver_dagster.cli.automation",
        "solver_dagster.cli.duty",
        "solver_dagster.cli.run",
        "solver_dagster.cli.ticket",
        "solver_dagster.definitions",
        "solver_dagster.host.launch",
        "solver_dagster.core.models.gemini",
        "typesafe_sdk",
    ]
)


class Victim:
    """It tells the listener on `port` of each line on standard error, and waits for the answer."""

    def __init__(self, arguments, env, folder, port):
        self._stdout, self._stderr = folder / "stdout", folder / "stderr"
        given = [*map(str, arguments)], env, self._stdout, self._stderr, port
        self._process = _FORKS.Process(target=_run, args=given)
        self._started = threading.Event()

    def start(self):
        self._process.start()
        self._started.set()

    def kill(self):
        self._started.wait()
        self._process.kill()

    def wait(self):
        """Its exit status, which is None if it hangs, and what it printed."""
        self._process.join(_LONGEST_RUN_SECONDS)
        return self._process.exitcode, self._stdout.read_text(), self._stderr.read_text()


def _run(arguments, env, stdout, stderr, port):
    os.environ.update(env)
    tempfile.tempdir = None
    for descriptor, path in enumerate((stdout, stderr), 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), descriptor)
    sys.stderr = _Overheard(port)
    _tell(port, "Starting")
    sys.exit(main(arguments))


class _Overheard(io.TextIOBase):
    def __init__(self, port):
        self._port = port

    def write(self, text):
        os.write(2, text.encode())
        _tell(self._port, text)
        return len(text)


def _tell(port, text):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("POST", "/said", text.encode())
    connection.getresponse().close()
    connection.close()
