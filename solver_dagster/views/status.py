"""How everything stands: what is paused, what waits, and the request budget."""

from collections.abc import Iterable
from dataclasses import dataclass

from solver_dagster.agents.routines.ids import Broken
from solver_dagster.agents.tasks.manifest import Task
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.models.budget import ModelBudget
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.work.pausing import Pauses, what_is_paused
from solver_dagster.core.work.status import INTERRUPTED
from solver_dagster.days.endings import is_set_aside
from solver_dagster.views.overview import Overview

_WAITS_SHOWN = 7
_PROBLEMS_SHOWN = 3


@dataclass(frozen=True)
class StatusView:
    days: Overview
    is_all_paused: bool
    paused: list[str]
    """The name of each thing that is paused."""
    days_start_by_themselves: bool
    inbox: list[InboxItem]
    waits: list[str]
    """A line for each thing that waits, apart from the inbox."""
    budgets: list[ModelBudget]


def view_status(
    workspace: Workspace,
    ledger: Ledger,
    days: Overview,
    tasks: Iterable[Task | Broken],
    *,
    schedule_is_off: bool = False,
) -> StatusView:
    """`schedule_is_off` is the switch of `daily_schedule`, which only Dagster knows."""
    is_all_paused = Pauses(ledger).holds()
    paused = what_is_paused(workspace, ledger) + ["daily_schedule"] * schedule_is_off
    paused += [str(it.work) for it in tasks if isinstance(it, Task) and not it.manifest.is_active]
    return StatusView(
        days,
        is_all_paused,
        paused,
        days_start_by_themselves=days.schedule.days and not (schedule_is_off or is_all_paused),
        inbox=ledger.inbox.waiting(),
        waits=_waits(ledger, days),
        budgets=Gateway(workspace, ledger).budget(),
    )


def first_few(names: list[str], how_many: int) -> str:
    more = f" and {len(names) - how_many} more" if len(names) > how_many else ""
    return ", ".join(names[:how_many]) + more


def _waits(ledger: Ledger, days: Overview) -> list[str]:
    timed = sorted(
        (work.not_before, work.title, work.reason or "not due")
        for work in ledger.work.waiting()
        if work.not_before
    )
    lines = [f"{title} until {clock.stamp(until)} ({why})" for until, title, why in timed]
    if len(lines) > _WAITS_SHOWN:
        lines[_WAITS_SHOWN:] = [f"and {len(lines) - _WAITS_SHOWN} more"]
    known = (*ledger.backlog.queued(), *ledger.backlog.failed())
    if upcoming := list({e.id: e for e in known if not (e.claimed_by or is_set_aside(e))}):
        lines.append(f"for a day of their own: {first_few(upcoming, _PROBLEMS_SHOWN)}")
    unrun = [record.day for record in days.records if record.reason in ("waiting", INTERRUPTED)]
    if unrun and days.schedule.days:
        lines.append(f"for `solver up` or `solver backfill`: {len(unrun)} from {unrun[0]} on")
    return lines
