"""Running `solver` as a user does, in this process or in one of its own."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest import mock

import tomlkit

from solver_dagster.cli import main
from tests import sharing
from tests.forks import Fork
from tests.processes import STARTUP


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def lines(self):
        """The objects that `--json` printed."""
        return [json.loads(line) for line in self.stdout.splitlines()]


def solver(*arguments, workspace=None, env=None):
    """In this process, which saves importing Dagster again."""
    out, err = io.StringIO(), io.StringIO()
    variables = {"SOLVER_DEBUG": "1", **(env or {})}
    with mock.patch.dict(os.environ, variables), redirect_stdout(out), redirect_stderr(err):
        status = main(_words(arguments, workspace))
    return Result(status, out.getvalue(), err.getvalue())


def start_solver(*arguments, workspace=None, env=None, fresh=False, **options):
    """In a process of its own, for tests that kill it or run several.

    Under pytest it is a `Fork`. A `fresh` one is a new interpreter, for tests of start-up itself,
    and so is one with its own PYTHONPATH. Those take any option of `Popen`.
    """
    words = _words(arguments, workspace)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    variables = (STARTUP if sharing.is_on() else {}) | (env or {})
    if fresh or not sharing.is_on() or variables["PYTHONPATH"] != STARTUP["PYTHONPATH"]:
        command = [sys.executable, "-m", "solver_dagster", *words]
        return subprocess.Popen(command, env=os.environ | variables, text=True, **options)
    return Fork(main, words, env=variables, **options)


def wait_for_solver(process, timeout=300):
    stdout, stderr = process.communicate(timeout=timeout)
    return Result(process.returncode, stdout, stderr)


def configure(workspace, **tables):
    """Sets keys in the workspace's `solver.toml`, making the file if there is none."""
    path = workspace / "solver.toml"
    document = tomlkit.parse(path.read_text() if path.exists() else "")
    for name, keys in tables.items():
        document.setdefault(name, tomlkit.table()).update(keys)
    workspace.mkdir(parents=True, exist_ok=True)
    path.write_text(tomlkit.dumps(document))


def _words(arguments, workspace):
    return [str(word) for word in (*(("--workspace", workspace) if workspace else ()), *arguments)]
