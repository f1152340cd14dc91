"""Running a script from the docs or the workflow."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from solver_dagster.cli import main
from tests.cli_runner import wait_for_solver
from tests.forks import Fork
from tests.requirements import require_tool
from tests.servers.loopback import LoopbackServer, Response

PROGRAMS = Path(sys.executable).parent

_SOLVER = """#!{python} -IS
import json, os, sys
from http.client import HTTPConnection
server = HTTPConnection("127.0.0.1", {port})
server.request("POST", "/", json.dumps([sys.argv[1:], dict(os.environ), os.getcwd()]))
result = json.load(server.getresponse())
sys.stderr.write(result["stderr"])
sys.stdout.write(result["stdout"])
sys.exit(result["status"])
"""


class _ForkedSolver(LoopbackServer):
    """Each `solver` of a script runs as a `Fork`, which saves it importing the product."""

    def install(self, folder):
        program = Path(folder, "solver")
        program.write_text(_SOLVER.format(python=sys.executable, port=self.url.rpartition(":")[2]))
        program.chmod(0o755)

    def respond(self, request):
        words, env, cwd = request.json
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return Response(body=vars(wait_for_solver(Fork(main, words, env=env, cwd=cwd, **pipes))))


def bash(script, *, cwd=None, **variables):
    """With the options that GitHub gives a step, and `solver` on PATH."""
    for tool in ("curl", "jq"):
        require_tool(tool)
    with _ForkedSolver() as solver, tempfile.TemporaryDirectory() as folder:
        solver.install(folder)
        fixed = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
        return subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
            cwd=cwd,
            env=os.environ | fixed | {name: str(value) for name, value in variables.items()},
            capture_output=True,
            text=True,
            timeout=360,
        )


def output_of(script, **options):
    done = bash(script, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
