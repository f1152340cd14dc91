"""`solver` in a process of its own, which the saboteur overhears and may kill."""

import io
import os
import sys
import threading
from http.client import HTTPConnection

from solver_dagster.cli import main
from tests.forks import Fork

_LONGEST_RUN_SECONDS = 300


class Victim:
    """It tells the listener on `port` of each line on standard error, and waits for the answer."""

    def __init__(self, arguments, env, folder, port):
        self._arguments, self._env, self._port = [*map(str, arguments)], env, port
        self._stdout, self._stderr = folder / "stdout", folder / "stderr"
        self._started = threading.Event()

    def run(self):
        """Its exit status, and what it printed."""
        with self._stdout.open("w") as stdout, self._stderr.open("w") as stderr:
            options = {"env": self._env, "stdout": stdout, "stderr": stderr}
            self._process = Fork(_run, self._arguments, self._port, **options)
        self._started.set()
        status = self._process.wait(_LONGEST_RUN_SECONDS)
        return status, self._stdout.read_text(), self._stderr.read_text()

    def kill(self):
        self._started.wait()
        self._process.kill()


def _run(arguments, port):
    sys.stderr = _Overheard(port)
    _tell(port, "Starting")
    return main(arguments)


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
