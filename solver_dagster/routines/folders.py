"""Folders that a routine's file names."""

import os
from pathlib import Path

from solver_dagster.config.workspace import Workspace


def real_folder(workspace: Workspace, written: str) -> Path:
    """Unlike `Workspace.resolve`, this takes another machine's `~user` and a loop of links."""
    return Path(os.path.realpath(workspace.root / os.path.expanduser(written)))  # noqa: PTH111
