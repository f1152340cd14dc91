"""The mark that tells this workspace from any other that uses the same Dagster storage."""

import os
from hashlib import sha256
from secrets import token_hex

from filelock import FileLock

from solver_dagster.core.config.files import replace_file
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey

MARK_PREFIX = "solver-"

_IDENTITY = WorkKey("dagster", "identity")


def mark_of(workspace: Workspace) -> str:
    """The machines of a cluster are one workspace, and a copy of a folder is another."""
    if workspace.settings.ledger.url_env:
        return MARK_PREFIX + _token_in(Ledger.open(workspace))
    return folder_mark(workspace) + _digest(os.fsencode(workspace.root.resolve()))


def folder_mark(workspace: Workspace) -> str:
    """How the marks of this folder begin, wherever it is moved. It outlasts a lost ledger."""
    path = workspace.state / "identity"
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                replace_file(path, token_hex())
    return MARK_PREFIX + _digest(path.read_bytes())


def _token_in(ledger: Ledger) -> str:
    if ledger.records.get(_IDENTITY, "token") is None:
        with ledger.atomic():
            if ledger.records.get(_IDENTITY, "token") is None:
                ledger.records.put(_IDENTITY, "token", token_hex(16))
    return str(ledger.records.get(_IDENTITY, "token"))


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]
