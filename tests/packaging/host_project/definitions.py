import os
from pathlib import Path

import dagster as dg

import solver_dagster
from host_project import defs as components

DAYS = dg.DailyPartitionsDefinition(start_date="2020-01-01", end_offset=1)


@dg.asset(partitions_def=DAYS, group_name="daily")
def status(day: dg.ResourceParam[str], workspace: dg.ResourceParam[str]):
    return dg.MaterializeResult(metadata={"said": f"{day} in the {workspace}"})


@dg.op
def settle():
    pass


@dg.job
def answer():
    settle()


@dg.definitions
def defs():
    north = solver_dagster.build_definitions(os.environ["NORTH"], key_prefix="north")
    # Without this sensor, only the schedule can start a day.
    north.sensors.remove(next(it for it in north.sensors if it.name == "north__catch_up"))
    return dg.Definitions.merge(
        dg.Definitions(
            assets=[status],
            jobs=[dg.define_asset_job("daily", [status]), answer],
            resources={"day": "Monday", "workspace": "office"},
            executor=dg.multiprocess_executor.configured({"max_concurrent": 2}),
        ),
        north,
        dg.ComponentTree.from_module(components, Path(__file__).parent).build_defs(),
    )
