"""Running a job in this process, on the workspace's instance, so that the UI shows it too."""

from collections.abc import Mapping
from typing import Any, Self
from uuid import uuid4

import dagster as dg
from dagster._core.errors import DagsterExecutionInterruptedError

from solver_dagster.config.workspace import Workspace
from solver_dagster.defs.instance import naming_storage_faults, open_instance
from solver_dagster.defs.orphans import fail_orphans, showing_life
from solver_dagster.errors import SolverError
from solver_dagster.webhook import announce_failed_run, send_notices

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Launcher:
    def __init__(self, workspace: Workspace, definitions: dg.Definitions) -> None:
        self._workspace = workspace
        self._definitions = definitions
        self.instance = open_instance(workspace)
        with naming_storage_faults(workspace):
            fail_orphans(self.instance, workspace)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.instance.dispose()

    def run(
        self,
        job: str,
        *,
        config: Mapping[str, Any] | None = None,
        tags: Mapping[str, str] | None = None,
        partition: str | None = None,
    ) -> dg.ExecuteInProcessResult:
        """`config` is the run config. Raises the `SolverError` that failed the run, if one did."""
        run_id = str(uuid4())
        try:
            with (
                naming_storage_faults(self._workspace),
                showing_life(self._workspace, run_id) as life_tags,
            ):
                return self._definitions.resolve_job_def(job).execute_in_process(
                    run_config={**_QUIET, **(config or {})},
                    instance=self.instance,
                    partition_key=partition,
                    tags={**life_tags, **(tags or {})},
                    run_id=run_id,
                )
        except dg.Failure as failure:
            # Dagster's failure sensors do not see runs that have no code location.
            announce_failed_run(self._workspace, run_id, job, partition, str(failure.description))
            cause = failure.__cause__
            raise cause if isinstance(cause, SolverError) else SolverError(str(failure)) from None
        except DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        finally:
            send_notices(self._workspace)
