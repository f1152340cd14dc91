"""Processes of their own for tests, forked from a server that has already imported everything."""

import multiprocessing
import os
import signal
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import connection

from tests import moved_clock

_SERVER = multiprocessing.get_context("forkserver")


class Fork:
    """Calls a module's function in a new process, and behaves as a `Popen` with `text=True` does.

    `env` is added to this process's environment. What the function returns is the exit status.
    """

    def __init__(
        self, function, *arguments, env=None, cwd=None, stdout=None, stderr=None, umask=-1
    ):
        self.args, self._reaping = [function.__name__, *arguments], threading.Lock()
        self.stdout, output = _stream(stdout, 1)
        self.stderr, errors = _stream(stderr, 2)
        given = function, arguments, os.environ | (env or {}), cwd, (output, errors), umask
        self._process = _SERVER.Process(target=_call, args=given, daemon=True)
        # Each process runs the main program's imports again, which are pytest's.
        _SERVER.set_forkserver_preload(["tests.preloaded", "pytest", __name__])
        with output, errors:
            self._process.start()
        self.pid = self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pipe in filter(None, (self.stdout, self.stderr)):
            pipe.close()
        self.wait()

    def poll(self):
        with self._reaping:  # The server sends the status once, and two threads may ask for it.
            return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        if self.poll() is None and not connection.wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def communicate(self, timeout=None):
        """Kills a process that takes too long, since its pipes are read to their ends."""
        with self, ThreadPoolExecutor() as pool:
            texts = [pipe and pool.submit(pipe.read) for pipe in (self.stdout, self.stderr)]
            try:
                self.wait(timeout)
            finally:
                self.kill()
        return tuple(text and text.result() for text in texts)

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _stream(target, inherited):
    """This process's end of a pipe, if one is asked for, and the end that the new one writes to."""
    if target == subprocess.PIPE:
        reading, writing = os.pipe()
        return os.fdopen(reading), connection.Connection(writing)
    return None, connection.Connection(os.dup(target.fileno() if target else inherited))


def _call(function, arguments, environment, cwd, streams, umask):
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    time.tzset()
    if cwd:
        os.chdir(cwd)
    if umask >= 0:
        os.umask(umask)
    for number, stream in enumerate(streams, 1):
        with stream:
            os.dup2(stream.fileno(), number)
    moved_clock.follow()
    raise SystemExit(function(*arguments))
