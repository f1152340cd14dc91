"""The workspace's Dagster instance, in `.solver/dagster`."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import dagster as dg
from filelock import FileLock
from sqlalchemy.exc import DatabaseError, OperationalError
from yaml import YAMLError, safe_load

from solver_dagster.core.config.files import read_text, replace_file
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import ConfigError, Unavailable
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.backup import find_damage, is_damage, set_aside
from solver_dagster.defs.ownership import Ours
from solver_dagster.host import storage
from solver_dagster.host.storage import home

SETTINGS_NAME = "dagster.yaml"
SETUP_SECONDS = 120

logger = logging.getLogger(__name__)


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    """With the workspace's own `dagster.yaml` if it has one, else the bundled settings."""
    own = workspace.root / SETTINGS_NAME
    source = own if own.exists() else Path(__file__).with_name(SETTINGS_NAME)
    folder = home(workspace)
    folder.mkdir(parents=True, exist_ok=True)
    with _setting_up_alone(workspace), naming_storage_faults(workspace):
        replace_file(folder / SETTINGS_NAME, text := read_text(source))
        has_lost_history = _set_aside_damaged(folder)
        try:
            pooled = {} if _chooses_storage(text) else storage.settings(folder)
            instance = dg.DagsterInstance.local_temp(str(folder), overrides=pooled)
            # Or a fault in their settings would show at the first run.
            _ = instance.run_launcher, instance.run_storage, instance.schedule_storage
            if has_lost_history:
                _forget_cursors(Ours(instance, workspace))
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
    except (DatabaseError, sqlite3.DatabaseError, dg.DagsterError) as error:
        cause = error.__cause__ if isinstance(error, dg.DagsterError) else error
        original = getattr(cause, "orig", cause)
        said = redact(str(original).strip())
        if is_damage(original):
            raise Unavailable(
                f"Dagster's run history is damaged ({said}); the next command begins it anew",
                reason="storage_unavailable",
            ) from None
        if not isinstance(cause, OperationalError | sqlite3.OperationalError):
            raise
        raise Unavailable(
            f"Dagster cannot write its run history ({said}); check the free space in "
            f"{home(workspace)}, or the database that its {SETTINGS_NAME} names",
            reason="storage_unavailable",
        ) from None


def _chooses_storage(settings: str) -> bool:
    parsed = safe_load(settings)
    return isinstance(parsed, dict) and not storage.KEYS.isdisjoint(parsed)


def _set_aside_damaged(folder: Path) -> bool:
    """Dagster makes anew what is missing. It holds only what the UI shows."""
    losses = (
        "The list of earlier runs",
        "What the UI showed of the assets",
        "The history of the schedules and sensors",
    )
    found = False
    for path, loss in zip(storage.databases(folder), losses, strict=True):
        if path.exists() and (damage := find_damage(path)):
            logger.warning(
                "Dagster's %s was damaged (%s), so it is set aside as %s and made anew. %s is "
                "lost, and no work is.",
                *(path.name, damage, set_aside(path), loss),
            )
            found = True
    return found


def _forget_cursors(ours: Ours) -> None:
    """They point into a history that is gone."""
    for state in ours.instigators():
        if data := state.sensor_instigator_data:
            ours.instance.update_instigator_state(state.with_data(data._replace(cursor=None)))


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
