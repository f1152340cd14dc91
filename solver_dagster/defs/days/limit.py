"""The limit on days at once in a host's instance, whose run queue knows nothing of ours.

Days compile and time code, so they leave room for each other. The first step of a day waits until
its run is among the oldest. That step is in a pool, so the days behind it stay in the queue and the
host's runs pass them. The other steps are not, since a run in one process spins while it waits for
a pool.
"""

import time
from collections.abc import Callable

import dagster as dg

from solver_dagster.defs.names import Names
from solver_dagster.defs.orphans import fail_orphans
from solver_dagster.defs.ownership import PARTITION_TAG, Ours

DAYS_AT_ONCE = 2
_LOOK_SECONDS = 2


def pool_of(names: Names) -> str:
    return names.of("solver_days")


def tend_pool(ours: Ours) -> int:
    """Give the pool a limit if nobody has, free the slots of killed runs, and return the limit."""
    events, pool = ours.instance.event_log_storage, pool_of(ours.names)
    if not events.supports_global_concurrency_limits:
        return DAYS_AT_ONCE
    found = events.get_concurrency_info(pool)
    for run_id in {step.run_id for step in found.pending_steps}:
        if (run := ours.instance.get_run_by_id(run_id)) is None or run.is_finished:
            events.free_concurrency_slots_for_run(run_id)
    if found.limit is None or found.using_default_limit:
        events.set_concurrency_slots(pool, DAYS_AT_ONCE)
        return DAYS_AT_ONCE
    return found.limit


def wait_for_room(ours: Ours, run_id: str, stop_if_cancelled: Callable[[], None]) -> None:
    while ours.is_guest and _days_before(ours, run_id) >= tend_pool(ours):
        stop_if_cancelled()
        fail_orphans(ours)
        time.sleep(_LOOK_SECONDS)


def _days_before(ours: Ours, run_id: str) -> int:
    started = ours.records(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED]))
    days = (it for it in started if PARTITION_TAG in it.dagster_run.tags)
    order = [name for _, name in sorted((it.start_time or 0, it.dagster_run.run_id) for it in days)]
    older = order[: order.index(run_id)] if run_id in order else []
    return len(set(older) - _waiting_for_the_pool(ours))


def _waiting_for_the_pool(ours: Ours) -> set[str]:
    """A younger run may hold the slot that such a run needs, and so must not wait for it."""
    events = ours.instance.event_log_storage
    if not events.supports_global_concurrency_limits:
        return set()
    steps = events.get_concurrency_info(pool_of(ours.names)).pending_steps
    return {step.run_id for step in steps if step.assigned_timestamp is None}
