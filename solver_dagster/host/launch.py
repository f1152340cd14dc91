"""Running a job in this process, on the workspace's instance, so that the UI shows it too."""

import warnings
from collections.abc import Mapping
from typing import Any, Self
from uuid import uuid4

import dagster as dg
from dagster._core.errors import DagsterAssetCheckFailedError, DagsterExecutionInterruptedError

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.webhook import announce_failed_run, send_notices
from solver_dagster.days.proof import GateFailed
from solver_dagster.defs.orphans import fail_orphans, process_tags, showing_life
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.runs import wait_of
from solver_dagster.host.instance import naming_storage_faults, open_instance
from solver_dagster.host.pruning import prune_and_back_up

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Launcher:
    def __init__(self, workspace: Workspace, definitions: dg.Definitions) -> None:
        self._workspace = workspace
        self._definitions = definitions
        self.instance = open_instance(workspace)
        with naming_storage_faults(workspace):
            fail_orphans(Ours(self.instance, workspace))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        prune_and_back_up(self.instance, self._workspace)
        self.instance.dispose()

    def run(
        self,
        job: str,
        *,
        config: Mapping[str, Any] | None = None,
        tags: Mapping[str, str] | None = None,
        partition: str | None = None,
    ) -> dg.ExecuteInProcessResult:
        """`config` is the run config. Raises the `SolverError` that failed or deferred the run."""
        run_id = str(uuid4())
        try:
            with (
                # Dagster warns about the early features that its own code uses, too.
                warnings.catch_warnings(action="ignore", category=dg.BetaWarning),
                warnings.catch_warnings(action="ignore", category=dg.PreviewWarning),
                naming_storage_faults(self._workspace),
                showing_life(self._workspace, run_id) as life_tags,
            ):
                result = self._definitions.resolve_job_def(job).execute_in_process(
                    run_config={**_QUIET, **(config or {})},
                    instance=self.instance,
                    partition_key=partition,
                    tags={**process_tags(), **life_tags, **(tags or {})},
                    run_id=run_id,
                )
            if wait := wait_of(self.instance.get_run_by_id(run_id) or result.dagster_run):
                raise wait
            return result
        except DagsterAssetCheckFailedError as failure:
            announce_failed_run(self._workspace, run_id, job, partition, str(failure))
            raise GateFailed(str(failure), reason="gate_failed") from None
        except dg.Failure as failure:
            # The sensor `failed_runs` leaves this run to us, since no daemon may be running.
            announce_failed_run(self._workspace, run_id, job, partition, str(failure.description))
            cause = failure.__cause__
            raise cause if isinstance(cause, SolverError) else SolverError(str(failure)) from None
        except DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        finally:
            send_notices(self._workspace)
