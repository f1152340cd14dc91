"""The status page: how everything stands, with links to the rest."""

from collections.abc import Iterator, Sequence

from solver_dagster.core import clock
from solver_dagster.core.markdown import inline, prose
from solver_dagster.core.models.budget import ModelBudget
from solver_dagster.days.records import DayRecord
from solver_dagster.defs.markdown import Metadata, entries
from solver_dagster.defs.names import Names
from solver_dagster.defs.pages.inbox import first_items
from solver_dagster.defs.pages.routines import ASSETS
from solver_dagster.views.calendar import WEEKDAYS
from solver_dagster.views.overview import Overview, state_of
from solver_dagster.views.routines import RoutineView
from solver_dagster.views.status import StatusView, first_few

_ITEMS_SHOWN = 5
_ROUTINES_SHOWN = 10
_MONTHS_SHOWN = 2


def status_page(names: Names, view: StatusView, routines: Sequence[RoutineView]) -> Metadata:
    switch = "resume" if view.is_all_paused else "pause"
    actions = [
        names.job_link("Run today", "daily", f"?partition={clock.today()}"),
        names.launch_link("Dry run of today", "dry_run", "verify_day", day="today"),
        names.launch_link(f"{switch.title()} everything", switch, f"{switch}_work"),
    ]
    page = entries("actions", [" · ".join(actions)])
    page["paused"] = first_few(view.paused, _ROUTINES_SHOWN) or "Nothing is paused."
    count = names.page_link(f"{len(view.inbox)} waiting on you", "waiting_on_you")
    page |= entries("inbox", [count if view.inbox else "Nothing is waiting on you."])
    page |= first_items(names, view.inbox, _ITEMS_SHOWN)
    waits = [f"- {prose(line)}" for line in view.waits]
    page |= entries("waiting", waits or ["Nothing else is waiting."], "\n")
    page |= entries("calendar", _calendar(view.days))
    page |= entries("latest_days", (_day(names, it) for it in reversed(view.days.latest)), "\n")
    for kind, asset in ASSETS.items():
        page |= entries(
            asset, _routines(names, asset, [r for r in routines if r.key.kind == kind]), "\n"
        )
    return page | entries("request_budget", _budget(view.budgets), "\n")


def _calendar(days: Overview) -> Iterator[str]:
    calendar = days.calendar(_MONTHS_SHOWN)
    for month in calendar.months:
        weeks = (" ".join(cell.text for cell in week) for week in month.weeks)
        yield "\n".join(["```text", month.title, WEEKDAYS, *weeks, "```"])
    legend = ", ".join(f"`{mark}` {state}" for state, mark in calendar.legend.items())
    if days.totals:
        yield f"{legend}{'. ' if legend else ''}Streak: {days.streak}."


def _day(names: Names, record: DayRecord) -> str:
    why = f"({record.reason})" if record.outcome in ("failed", "deferred") else ""
    day, about = str(record.day), inline(f"{why} {record.problem or ''}")
    return f"- {names.page_link(day, 'day_report', day)} **{state_of(record)}** {about}"


def _routines(names: Names, asset: str, views: list[RoutineView]) -> Iterator[str]:
    """Those that need a person come first, and then those that run next."""
    views.sort(key=lambda it: (not it.needs_attention, not it.next_run, it.next_run))
    for it in views[:_ROUTINES_SHOWN]:
        name, result = names.page_link(it.key.key, asset, it.key.key), inline(it.last_result)
        upcoming = f", next {clock.stamp(it.next_run)}" if it.next_run else ""
        yield f"- {name}: **{inline(it.state)}**{upcoming}, last result {result}"
    if len(views) > _ROUTINES_SHOWN:
        yield f"- {names.page_link(f'All {len(views):,}', asset, '')}"


def _budget(budgets: list[ModelBudget]) -> Iterator[str]:
    for it in budgets:
        used = f"{it.used} used" if it.limit is None else f"{it.used} of {it.limit} used"
        facts = filter(None, [used, it.refusal, f"renewed at {clock.stamp(it.resets_at)}"])
        yield f"- {inline(it.model)}: {inline(', '.join(facts))}"
    if not budgets:
        yield "Replies are replayed from files, so no request is made."
