"""The workspace's Dagster instance, in `.solver/dagster`."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import dagster as dg
from filelock import FileLock
from sqlalchemy.exc import OperationalError
from yaml import YAMLError

from solver_dagster.config.files import read_text, replace_file
from solver_dagster.config.secrets import redact
from solver_dagster.config.workspace import Workspace
from solver_dagster.defs import storage
from solver_dagster.errors import ConfigError, Unavailable
from solver_dagster.ledger import Ledger, WorkKey

SETTINGS_NAME = "dagster.yaml"
SETUP_SECONDS = 120


def home(workspace: Workspace) -> Path:
    return workspace.state / "dagster"


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    """With the workspace's own `dagster.yaml` if it has one, else the bundled settings."""
    own = workspace.root / SETTINGS_NAME
    source = own if own.exists() else Path(__file__).with_name(SETTINGS_NAME)
    folder = home(workspace)
    folder.mkdir(parents=True, exist_ok=True)
    with _setting_up_alone(workspace), naming_storage_faults(workspace):
        replace_file(folder / SETTINGS_NAME, read_text(source))
        try:
            pooled = {} if source is own else storage.settings(folder)
            instance = dg.DagsterInstance.local_temp(str(folder), overrides=pooled)
            _ = instance.run_launcher  # Or a fault in its settings would show at the first run.
            return instance
        except (dg.DagsterError, YAMLError) as error:
            raise ConfigError(f"{source} cannot be used: {redact(_fault_in(error))}") from error
        except ModuleNotFoundError as error:
            raise ConfigError(
                f"{source} names a database whose driver, {error.name}, is not installed; "
                "write its address as postgresql+psycopg2://user:password@host/database"
            ) from error


@contextmanager
def naming_storage_faults(workspace: Workspace) -> Iterator[None]:
    """A full disk, or a database that is down, stops a run at its next event."""
    try:
        yield
    except (OperationalError, sqlite3.OperationalError, dg.DagsterError) as error:
        cause = error.__cause__ if isinstance(error, dg.DagsterError) else error
        if not isinstance(cause, OperationalError | sqlite3.OperationalError):
            raise
        said = redact(str(getattr(cause, "orig", cause)).strip())
        raise Unavailable(
            f"Dagster cannot write its run history ({said}); check the free space in "
            f"{home(workspace)}, or the database that its {SETTINGS_NAME} names",
            reason="storage_unavailable",
        ) from None


def _fault_in(error: Exception) -> str:
    """Without the schema and the stack trace that Dagster puts around it."""
    if isinstance(error, dg.DagsterInvalidConfigError) and error.errors:
        return " ".join(error.errors[0].message.partition("Stack Trace:")[0].split())
    return str(error)


def _setting_up_alone(workspace: Workspace) -> AbstractContextManager[object]:
    """Dagster creates its tables on first use, and two processes doing so at once collide."""
    ledger = workspace.settings.ledger
    if ledger.url_env is None:
        return FileLock(home(workspace) / "setup.lock", timeout=SETUP_SECONDS)
    wait = SETUP_SECONDS + ledger.lease_seconds
    return Ledger.open(workspace).work.lease(WorkKey("dagster", "setup"), wait_seconds=wait)
