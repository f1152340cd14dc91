"""Calls a function in a process of its own, with limits on time, memory and the result's size.

A workbook of a few kilobytes can ask for more of each than there is.
"""

import json
import os
import pickle
import resource
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar, cast

MAX_CHARACTERS = 32_000_000
_MAX_CPU_SECONDS = 60
_MAX_WALL_SECONDS = 300
_MAX_MEMORY_BYTES = 1 << 30
_TOO_LARGE = "it is too large"

Result = TypeVar("Result")


class Unreadable(Exception):
    """The message is the cause."""


def bounded(function: Callable[..., Result], *arguments: object) -> Result:
    """`function` has to be importable, and to return only what JSON can hold."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-X", "utf8", "-m", __name__],
            input=pickle.dumps((function, arguments)),
            capture_output=True,
            check=False,
            timeout=_MAX_WALL_SECONDS,
            # openpyxl imports NumPy if it is there, whose threads would take up the memory.
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
    except subprocess.TimeoutExpired:
        raise Unreadable(_TOO_LARGE) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Unreadable(said if done.returncode == 1 else _TOO_LARGE)
    return cast(Result, json.loads(done.stdout))


def _serve() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (_MAX_CPU_SECONDS, _MAX_CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        result = json.dumps(function(*arguments), ensure_ascii=False)
    except MemoryError:
        sys.exit(_TOO_LARGE)
    except Exception as error:  # A damaged file can make a parser raise anything.
        sys.exit(" ".join((str(error) or type(error).__name__).split())[:300])
    if len(result) > 2 * MAX_CHARACTERS:
        sys.exit(_TOO_LARGE)
    sys.stdout.buffer.write(result.encode(errors="replace"))


if __name__ == "__main__":
    _serve()
