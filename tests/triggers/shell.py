"""Running a script from the docs or the workflow."""

import os
import subprocess
import sys
from pathlib import Path

from tests.requirements import require_tool

PROGRAMS = Path(sys.executable).parent


def bash(script, *, cwd=None, **variables):
    """With the options that GitHub gives a step, and `solver` on PATH."""
    for tool in ("curl", "jq"):
        require_tool(tool)
    fixed = {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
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
