"""The run launcher that a cluster's `dagster.yaml` names."""

from functools import cached_property

import dagster as dg
from dagster._core.launcher import LaunchRunContext
from dagster_celery.launcher import CeleryRunLauncher
from dagster_celery.tags import DAGSTER_CELERY_TASK_ID_TAG


class DaysOnWorkers(CeleryRunLauncher):
    """Sends days to the workers. Other jobs work on this machine's folders, so they stay here."""

    def launch_run(self, context: LaunchRunContext) -> None:
        if _is_day(context.dagster_run):
            super().launch_run(context)
        else:
            self._here.launch_run(context)

    def terminate(self, run_id: str) -> bool:
        run = self._instance.get_run_by_id(run_id)
        if run is None or run.is_finished:
            return False
        if not (_is_day(run) and DAGSTER_CELERY_TASK_ID_TAG in run.tags):
            return bool(self._here.terminate(run_id))  # type: ignore[no-untyped-call]
        self._instance.report_run_canceling(run)  # Or Dagster would call the run a failure.
        return super().terminate(run_id)

    @property
    def supports_check_run_worker_health(self) -> bool:
        """Celery calls the task of a dead machine "started" for ever. `orphans` knows better."""
        return False

    @cached_property
    def _here(self) -> dg.DefaultRunLauncher:
        launcher = dg.DefaultRunLauncher()
        launcher.register_instance(self._instance)
        return launcher


def _is_day(run: dg.DagsterRun) -> bool:
    return "dagster/partition" in run.tags
