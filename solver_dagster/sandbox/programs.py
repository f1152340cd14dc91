"""Where the product looks for the programs it starts."""

import os
import shutil
import sys
from pathlib import Path

# scripts/setup.sh installs here what the system's package manager cannot provide.
PROJECT_TOOLS = Path(sys.prefix).parent / ".tools" / "bin"


def find_program(name: str) -> Path | None:
    found = shutil.which(name, path=os.pathsep.join([str(PROJECT_TOOLS), *os.get_exec_path()]))
    return Path(found).absolute() if found else None
