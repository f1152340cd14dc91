"""The processes that a test starts: what they run first, and finding them again."""

import multiprocessing
import os
import subprocess
import time
from pathlib import Path

import psutil

from tests import sharing

STARTUP = {"PYTHONPATH": str(Path(__file__).with_name("startup"))}
"""With this in their environment, the product's processes first run `startup/sitecustomize.py`."""

SPAWNED_RUNS = {"TESTS_SPAWNED_RUNS": "1"}
"""For a `solver up` whose runs must start as they do for users, since the test is about that."""


def fork_runs():
    """Makes Dagster's code server fork its runs from a server, which imports for all of them."""
    if sharing.is_on() and SPAWNED_RUNS.keys().isdisjoint(os.environ):
        server = multiprocessing.get_context("forkserver")
        server.set_forkserver_preload(["tests.startup.run_server"])
        usual = multiprocessing.get_context
        multiprocessing.get_context = lambda way=None: server if way == "spawn" else usual(way)


def run(*command, cwd, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def marked(mark):
    processes = psutil.process_iter(["cmdline"])
    return [each for each in processes if any(mark in word for word in each.info["cmdline"] or ())]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
