"""A Celery worker that runs days with this machine's workspace, each in a process of its own."""

import os
import socket
from collections.abc import Callable
from threading import Event
from typing import Any

import dagster as dg
from celery import Celery, Task, signals
from dagster._utils.interrupts import capture_interrupts
from dagster_celery.tasks import create_execute_job_task
from kombu.exceptions import OperationalError

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.config.workspace import WORKSPACE_VARIABLE, Workspace
from solver_dagster.core.errors import ConfigError, Unavailable
from solver_dagster.core.git.remote import Remote
from solver_dagster.days.services import Services
from solver_dagster.defs.cluster.launcher import DaysOnWorkers
from solver_dagster.defs.orphans import showing_life
from solver_dagster.defs.ownership import home
from solver_dagster.host.instance import SETTINGS_NAME, open_instance

_SEE = "docs/cluster.md shows the settings"


class LeasedRun(Task):  # type: ignore[misc]
    """Dagster's task, under a lease that tells the other machines when this one has died."""

    def __call__(self, *, execute_job_args_packed: dict[str, Any]) -> object:
        run_id = execute_job_args_packed["pipeline_run_id"]
        with capture_interrupts(), showing_life(Workspace.open(), run_id) as tags:
            with dg.DagsterInstance.get() as instance:
                instance.add_run_tags(run_id, tags)
            return self.run(execute_job_args_packed)


def work(workspace: Workspace, slots: int, on_ready: Callable[[], None]) -> None:
    """Returns when this process is told to stop and its days have ended."""
    _check_nothing_is_local(workspace)
    with open_instance(workspace) as instance:
        launcher = instance.run_launcher
    if not isinstance(launcher, DaysOnWorkers):
        raise ConfigError(f"{workspace.root / SETTINGS_NAME} must send days to workers; {_SEE}")
    celery = launcher.celery
    _check_broker(celery)
    Services(workspace).check_tools()

    # A task names only its run. The instance and the workspace come from these two.
    os.environ.update(
        {"DAGSTER_HOME": str(home(workspace)), WORKSPACE_VARIABLE: str(workspace.root)}
    )
    create_execute_job_task(celery, base=LeasedRun)  # type: ignore[arg-type]
    signals.worker_ready.connect(lambda **_: on_ready(), weak=False)
    told_to_stop = Event()  # Celery's own exit status calls Ctrl-C a failure.
    signals.worker_shutting_down.connect(lambda **_: told_to_stop.set(), weak=False)
    # With this connected, Celery leaves logging alone, and Dagster's lines appear only once.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    # A day that waits in a busy worker would be lost with it, and is kept from an idle one.
    celery.conf.update(worker_disable_prefetch=True, worker_redirect_stdouts=False)
    worker = celery.Worker(
        hostname=f"solver-{os.getpid()}@{socket.gethostname()}",
        queues=[launcher.default_queue],
        concurrency=slots,
        max_tasks_per_child=1,
        without_mingle=True,
        without_gossip=True,
        quiet=True,
    )
    worker.start()
    if not told_to_stop.is_set():
        raise Unavailable("the worker stopped by itself; its log is above", reason="worker_died")


def _check_nothing_is_local(workspace: Workspace) -> None:
    settings = workspace.settings
    if settings.ledger.url_env is None:
        raise ConfigError(f"workers share one ledger, so [ledger] needs `url_env`; {_SEE}")
    folder = Remote.of(workspace, settings.repository.remote).folder
    if folder and folder.is_relative_to(workspace.root):
        raise ConfigError(
            f"the remote {folder} is this worker's own; "
            "set `remote` under [repository] to one that every machine reaches"
        )


def _check_broker(celery: Celery) -> None:
    with celery.connection() as connection:
        try:
            connection.ensure_connection(max_retries=0)
        except OperationalError as error:
            raise Unavailable(
                f"the broker at {connection.as_uri()} cannot be used: {redact(str(error))}",
                reason="broker_unavailable",
            ) from error
