"""What a person has switched off in the UI stays off, also when Dagster's storage is lost."""

from dagster._core.scheduler.instigation import (
    InstigatorState,
    InstigatorStatus,
    InstigatorType,
    ScheduleInstigatorData,
    SensorInstigatorData,
)

from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.defs.ownership import Ours

# By name: a schedule's cron line, or None for a sensor.
_SWITCHED_OFF = WorkKey("dagster", "switches"), "off"


def remember_switches(ours: Ours, ledger: Ledger) -> None:
    before = ledger.records.get(*_SWITCHED_OFF) or {}
    off = dict(before)
    for state in ours.instigators():
        if state.status != InstigatorStatus.STOPPED:
            off.pop(state.instigator_name, None)
        elif isinstance(state.instigator_data, ScheduleInstigatorData):
            off[state.instigator_name] = state.instigator_data.cron_schedule
        else:
            off[state.instigator_name] = None
    if off != before:
        ledger.records.put(*_SWITCHED_OFF, off)


def restore_switches(ours: Ours, ledger: Ledger) -> None:
    known = {state.instigator_name for state in ours.instigators()}
    for name, cron in (ledger.records.get(*_SWITCHED_OFF) or {}).items():
        if name not in known:
            state = InstigatorState(
                ours.origin.get_instigator_origin(name),
                InstigatorType.SCHEDULE if cron else InstigatorType.SENSOR,
                InstigatorStatus.STOPPED,
                ScheduleInstigatorData(cron) if cron else SensorInstigatorData(),
            )
            ours.instance.add_instigator_state(state)
