"""The status page: how everything stands, with links to the rest."""

import calendar
from collections.abc import Iterator, Sequence
from datetime import date

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.markdown import inline, prose
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.work.pausing import Pauses, what_is_paused
from solver_dagster.days.overview import MARKS, Overview
from solver_dagster.defs.markdown import Metadata, entries, job_link, launch_link, page_link
from solver_dagster.defs.pages.inbox import first_items
from solver_dagster.defs.pages.routines import ASSETS, RoutineRow

_ITEMS_SHOWN = 5
_DAYS_SHOWN = 7
_ROUTINES_SHOWN = 10
_MONTHS_SHOWN = 2


def status_page(
    workspace: Workspace,
    ledger: Ledger,
    overview: Overview,
    routines: Sequence[RoutineRow],
    switched_off: bool,
) -> Metadata:
    switch = "resume" if Pauses(ledger).holds() else "pause"
    actions = [
        job_link("Run today", "daily", f"?partition={clock.today()}"),
        launch_link("Dry run of today", "dry_run", "verify_day", day="today"),
        launch_link(f"{switch.title()} everything", switch, f"{switch}_work"),
    ]
    paused = what_is_paused(workspace, ledger) + ["daily_schedule"] * switched_off
    paused += [str(row.key) for row in routines if row.is_paused and str(row.key) not in paused]
    more = f" and {len(paused) - _ROUTINES_SHOWN} more" if len(paused) > _ROUTINES_SHOWN else ""
    page = entries("actions", [" · ".join(actions)])
    page["paused"] = ", ".join(paused[:_ROUTINES_SHOWN]) + more or "Nothing is paused."
    items = ledger.inbox.waiting()
    count = page_link(f"{len(items)} waiting on you", "waiting_on_you")
    page |= entries("inbox", [count if items else "Nothing is waiting on you."])
    page |= first_items(items, _ITEMS_SHOWN)
    waits = [f"- {prose(line)}" for line in overview.waits(ledger)]
    page |= entries("waiting", waits or ["Nothing else is waiting."], "\n")
    page |= entries("calendar", _calendar(overview))
    page |= entries("latest_days", _latest_days(overview), "\n")
    for kind, asset in ASSETS.items():
        page |= entries(asset, _routines([it for it in routines if it.key.kind == kind]), "\n")
    return page | entries("request_budget", _budget(Gateway(workspace, ledger)), "\n")


def _calendar(overview: Overview) -> Iterator[str]:
    states = {record.day: record.outcome or record.reason or "" for record in overview.records}
    for year, month in sorted({(day.year, day.month) for day in states})[-_MONTHS_SHOWN:]:
        yield _month(year, month, states)
    present = set(states.values())
    legend = ", ".join(f"`{mark}` {state}" for state, mark in MARKS.items() if state in present)
    yield f"{legend}. Streak: {overview.streak}." if legend else ""


def _month(year: int, month: int, states: dict[date, str]) -> str:
    lines = [f"{calendar.month_name[month]} {year}", "  ".join(n[:2] for n in calendar.day_abbr)]
    for week in calendar.Calendar().monthdatescalendar(year, month):
        cells = (f"{day.day:>2}{MARKS.get(states.get(day, ''), ' ')}" for day in week)
        shown = (it if day.month == month else "   " for it, day in zip(cells, week, strict=True))
        lines.append(" ".join(shown))
    return "\n".join(["```text", *lines, "```"])


def _latest_days(overview: Overview) -> Iterator[str]:
    begun = [record for record in overview.records if record.outcome or record.problem]
    for record in begun[: -_DAYS_SHOWN - 1 : -1]:
        day, state = str(record.day), record.outcome or record.reason
        why = f"({record.reason})" if record.outcome in ("failed", "deferred") else ""
        about = inline(f"{why} {record.problem or ''}")
        yield f"- {page_link(day, 'day_report', day)} **{state}** {about}"


def _routines(rows: list[RoutineRow]) -> Iterator[str]:
    """Those that need a person first, then those that run next."""
    rows.sort(key=lambda row: (not row.needs_attention, not row.next_run, row.next_run))
    yield from (row.line for row in rows[:_ROUTINES_SHOWN])
    if len(rows) > _ROUTINES_SHOWN:
        yield f"- {page_link(f'All {len(rows):,}', ASSETS[rows[0].key.kind], '')}"


def _budget(gateway: Gateway) -> Iterator[str]:
    for it in (budgets := gateway.budget()):
        used = f"{it.used} used" if it.limit is None else f"{it.used} of {it.limit} used"
        facts = filter(None, [used, it.refusal, f"renewed at {clock.stamp(it.resets_at)}"])
        yield f"- {inline(it.model)}: {inline(', '.join(facts))}"
    if not budgets:
        yield "Replies are replayed from files, so no request is made."
