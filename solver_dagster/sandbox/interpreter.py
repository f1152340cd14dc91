"""The Python that runs inside the sandbox."""

import sys
from pathlib import Path


def python() -> tuple[Path, tuple[Path, ...]]:
    """This interpreter without its virtual environment, and the folders it needs to read."""
    executable = Path(sys.executable).resolve()
    prefix = Path(sys.base_prefix).resolve()
    if not executable.is_relative_to(prefix):  # A virtual environment made with --copies.
        executable = prefix / "bin" / f"python3.{sys.version_info.minor}"
    return executable, (executable.parent, prefix / "lib", prefix / sys.platlibdir)
