"""Running this product's own Python in the sandbox, with the support files and chosen packages."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import Finished, Limits, Sandbox, python

RUNTIME = Path(__file__).with_name("runtime")
REINSTALL = "Install solver-dagster again, with its dependencies"


def run_python(
    sandbox: Sandbox, arguments: Sequence[str], folder: Path, limits: Limits, package: str
) -> Finished:
    """It can import the standard library, `support` and the installed `package`."""
    (interpreter, libraries), installed = python(), folder_of(package)
    return sandbox.run(
        [interpreter, "-BSs", *arguments],
        scratch=folder,
        limits=limits,
        readable=[*libraries, RUNTIME, installed],
        env={"PYTHONPATH": f"{RUNTIME}:{installed.parent}", "PYTHONHASHSEED": "0"},
    )


@cache
def folder_of(package: str) -> Path:
    if (spec := find_spec(package)) and spec.origin:
        return Path(spec.origin).parent
    raise ToolMissing(f"The Python package {package} is not installed. {REINSTALL}")
