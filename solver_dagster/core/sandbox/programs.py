"""Finding the programs that the product starts, and the Python that runs in the sandbox."""

import os
import shutil
import sys
from pathlib import Path

# scripts/setup.sh installs here what the system's package manager cannot provide.
PROJECT_TOOLS = Path(sys.prefix).parent / ".tools" / "bin"


def find_program(name: str) -> Path | None:
    found = shutil.which(name, path=os.pathsep.join([str(PROJECT_TOOLS), *os.get_exec_path()]))
    return Path(found).absolute() if found else None


def python() -> tuple[Path, tuple[Path, ...]]:
    """This interpreter without its virtual environment, and the folders it needs to read."""
    executable = Path(sys.executable).resolve()
    prefix = Path(sys.base_prefix).resolve()
    if not executable.is_relative_to(prefix):  # A virtual environment made with --copies.
        executable = prefix / "bin" / f"python3.{sys.version_info.minor}"
    return executable, (executable.parent, prefix / "lib", prefix / sys.platlibdir)
