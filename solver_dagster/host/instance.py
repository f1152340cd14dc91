"""The workspace's Dagster instance, in `.solver/dagster`."""

import logging
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.execution.backfill import PartitionBackfill
from dagster._core.instance import InstanceRef
from dagster._core.instance.utils import RUNLESS_RUN_ID
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import InstigatorState
from dagster._core.workspace.load_target import ModuleTarget
from dagster_shared.error import SerializableErrorInfo
from filelock import FileLock
from sqlalchemy.exc import DatabaseError, OperationalError
from yaml import YAMLError, safe_load

from solver_dagster.core.config.files import read_text, replace_file
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import ConfigError, Unavailable
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.backup import find_damage, is_damage, set_aside
from solver_dagster.defs.names import LOCATION, REPOSITORY
from solver_dagster.defs.ownership import INSTANCE_MODULE, WORKSPACE_TAG, databases, home, mark_of
from solver_dagster.host import storage

SETTINGS_NAME = "dagster.yaml"
SETUP_SECONDS = 120

logger = logging.getLogger(__name__)


class WorkspaceInstance(dg.DagsterInstance):
    """Puts the workspace's mark on the runs, backfills and runless events that it stores.

    Dagster's `instance_class` setting names it, so the code server and its runs use it too.
    """

    def __init__(self, *, solver_mark: str, **parts: Any) -> None:
        super().__init__(**parts)
        self._mark = solver_mark
        # This logger's one warning is about checks that gave no result, as a waiting day's do.
        logging.getLogger("dagster._core.execution.plan.active").setLevel(logging.ERROR)

    @classmethod
    def config_schema(cls) -> dict[str, dg.Field]:
        return {"solver_mark": dg.Field(str)}

    config_defaults = staticmethod(InstanceRef.config_defaults)

    def create_run(self, **run: Any) -> dg.DagsterRun:
        return super().create_run(tags=self._marked(run.pop("tags")), **run)

    def create_reexecuted_run(self, **run: Any) -> dg.DagsterRun:
        tags = self._marked(run.pop("extra_tags", None))
        return super().create_reexecuted_run(extra_tags=tags, **run)

    def create_run_for_job(self, job_def: dg.JobDefinition, **run: Any) -> dg.DagsterRun:  # type: ignore[override]
        """`execute_in_process` names no code location, and the UI lists only runs that have one."""
        repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), REPOSITORY)
        run.setdefault("remote_job_origin", repository.get_job_origin(job_def.name))
        return super().create_run_for_job(job_def, tags=self._marked(run.pop("tags", None)), **run)

    def add_backfill(self, partition_backfill: PartitionBackfill) -> None:
        tags = self._marked(partition_backfill.tags)
        super().add_backfill(partition_backfill._replace(tags=tags))

    def report_dagster_event(
        self, dagster_event: dg.DagsterEvent, run_id: str, *arguments: Any, **options: Any
    ) -> None:
        """An event with no run has no step either, so that column takes the mark."""
        if run_id == RUNLESS_RUN_ID:
            dagster_event = dagster_event._replace(step_key=self._mark)
        super().report_dagster_event(dagster_event, run_id, *arguments, **options)

    def _marked(self, tags: Mapping[str, str] | None) -> dict[str, str]:
        return {**(tags or {}), WORKSPACE_TAG: self._mark}


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    """Open it with the workspace's `dagster.yaml` if there is one, else with the bundled one."""
    own = workspace.root / SETTINGS_NAME
    source = own if own.exists() else Path(__file__).with_name(SETTINGS_NAME)
    folder = home(workspace)
    folder.mkdir(parents=True, exist_ok=True)
    with _setting_up_alone(workspace), naming_storage_faults(workspace):
        replace_file(folder / SETTINGS_NAME, text := read_text(source))
        has_lost_history = _set_aside_damaged(folder)
        try:
            overrides = _our_settings(workspace, safe_load(text))
            instance = dg.DagsterInstance.local_temp(str(folder), overrides=overrides)
            # Or a fault in their settings would show at the first run.
            _ = instance.run_launcher, instance.run_storage, instance.schedule_storage
            if has_lost_history:
                _forget_cursors(instance)
            return instance
        except (dg.DagsterError, YAMLError) as error:
            raise ConfigError(f"{source} cannot be used: {redact(_fault_in(error))}") from error
        except ModuleNotFoundError as error:
            raise ConfigError(
                f"{source} names a database whose driver, {error.name}, is not installed; "
                "write its address as postgresql+psycopg2://user:password@host/database"
            ) from error


def load_target(workspace: Workspace) -> ModuleTarget:
    """The code location as `solver up` loads it."""
    return ModuleTarget(LOCATION, None, str(home(workspace)), None)


def origin_of(workspace: Workspace) -> RemoteRepositoryOrigin:
    """The origin of whatever `solver up` starts. It names the workspace's folder."""
    [location] = load_target(workspace).create_origins()
    return RemoteRepositoryOrigin(location, REPOSITORY)


def our_instigators(instance: dg.DagsterInstance) -> list[InstigatorState]:
    """The states of our schedules and sensors. Dagster keeps one for each name in a location."""
    states = instance.all_instigator_state() if instance.schedule_storage else ()
    return [state for state in states if state.origin.location_name == LOCATION]


@contextmanager
def naming_storage_faults(workspace: Workspace) -> Iterator[None]:
    """Turn a full disk, a damaged file or a database that is down into a clear error."""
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


def _our_settings(workspace: Workspace, theirs: object) -> dict[str, Any]:
    """What `solver` adds to the settings of `dagster.yaml`."""
    keys = theirs.keys() if isinstance(theirs, dict) else ()
    if "instance_class" in keys:
        raise ConfigError(f"remove `instance_class` from {SETTINGS_NAME}; `solver` sets its own")
    return {
        "instance_class": {"module": INSTANCE_MODULE, "class": WorkspaceInstance.__name__},
        "solver_mark": mark_of(workspace),
        **(storage.settings(workspace) if storage.KEYS.isdisjoint(keys) else {}),
    }


def _set_aside_damaged(folder: Path) -> bool:
    """Move damaged databases away, for Dagster to make anew. Returns whether there were any."""
    losses = (
        "The list of earlier runs",
        "What the UI showed of the assets",
        "The history of the schedules and sensors",
    )
    found = False
    for path, loss in zip(databases(folder), losses, strict=True):
        if path.exists() and (damage := find_damage(path)):
            logger.warning(
                "Dagster's %s was damaged (%s), so it is set aside as %s and made anew. %s is "
                "lost, and no work is.",
                *(path.name, damage, set_aside(path), loss),
            )
            found = True
    return found


def _forget_cursors(instance: dg.DagsterInstance) -> None:
    """The sensors' cursors point into a history that is gone."""
    for state in our_instigators(instance):
        if data := state.sensor_instigator_data:
            instance.update_instigator_state(state.with_data(data._replace(cursor=None)))


def _fault_in(error: Exception) -> str:
    """The error's message, without the schema and the stack trace that Dagster puts around it."""
    if not (isinstance(error, dg.DagsterInvalidConfigError) and error.errors):
        return str(error)
    message, cause = error.errors[0].message, error.errors[0].error_data
    if isinstance(cause, SerializableErrorInfo):
        message = message.replace(cause.to_string(), cause.message)
    return " ".join(message.split())


def _setting_up_alone(workspace: Workspace) -> AbstractContextManager[object]:
    """Dagster creates its tables on first use, and two processes doing so at once collide."""
    ledger = workspace.settings.ledger
    if ledger.url_env is None:
        return FileLock(home(workspace) / "setup.lock", timeout=SETUP_SECONDS)
    wait = SETUP_SECONDS + ledger.lease_seconds
    return Ledger.open(workspace).work.lease(WorkKey("dagster", "setup"), wait_seconds=wait)
