"""Running a user's assets as Dagster does, on an instance in memory."""

from datetime import timedelta
from unittest import mock

import dagster as dg

from solver_dagster import resume_waiting_assets
from solver_dagster.core import clock

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Project:
    def __init__(self, instance, *assets, **definitions):
        self.instance = instance
        self.defs = dg.Definitions(assets, sensors=[resume_waiting_assets], **definitions)

    def run(self, selection=None, config=None, **options):
        job = dg.define_asset_job("some", selection)
        defs = dg.Definitions.merge(self.defs, dg.Definitions(jobs=[job]))
        return self.execute(defs.resolve_job_def("some"), config, **options)

    def execute(self, job, config=None, **options):
        config = QUIET | (config or {})
        return job.execute_in_process(config, self.instance, raise_on_error=False, **options)

    def due(self, **later):
        """What the sensor asks for, that much later."""
        now = clock.now() + timedelta(**later)
        with (
            mock.patch.object(clock, "now", lambda: now),
            dg.build_sensor_context(self.instance, definitions=self.defs) as context,
        ):
            return resume_waiting_assets.evaluate_tick(context).run_requests

    def resume(self, **later):
        [request] = self.due(**later)
        job = self.defs.resolve_implicit_global_asset_job_def()
        chosen = {"asset_selection": request.asset_selection, "tags": request.tags}
        return self.execute(job, request.run_config, partition_key=request.partition_key, **chosen)


def made(result):
    """The metadata of each asset that the run materialised, by its name."""
    events = (it.materialization for it in result.get_asset_materialization_events())
    return {
        it.asset_key.to_user_string(): {name: entry.value for name, entry in it.metadata.items()}
        for it in events
    }


def verdicts(result):
    return {it.check_name: it.passed for it in result.get_asset_check_evaluations()}


def failure(result):
    """The messages of the error that failed the run's one failed step, and of its causes."""
    [event] = result.get_step_failure_events()
    error, messages = event.step_failure_data.error, []
    while error:
        messages.append(error.message)
        error = error.cause
    return "".join(messages)


def waiting(result):
    """What a run that waits says. Such a run succeeds, with no check that passed or failed."""
    assert result.success, failure(result)
    assert verdicts(result) == {}
    [event] = result.get_asset_observation_events()
    return event.asset_observation_data.asset_observation.metadata["waiting"].value
