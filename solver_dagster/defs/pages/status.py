"""The status page: how everything stands, with links to the rest."""

from collections.abc import Iterator

from solver_dagster.core import clock
from solver_dagster.core.markdown import inline, link
from solver_dagster.days.records import DayRecord
from solver_dagster.defs.markdown import Metadata, entries, in_a_dialog, paragraphs, words
from solver_dagster.defs.names import Names
from solver_dagster.defs.pages.colours import ASSETS, Sheet
from solver_dagster.defs.pages.inbox import first_items, stopped_entries
from solver_dagster.views.calendar import WEEKDAYS
from solver_dagster.views.overview import Overview, has_begun, state_of
from solver_dagster.views.routines import most_pressing
from solver_dagster.views.status import NOTHING_WAITS, StatusView, first_few, reserve_of

_ITEMS_SHOWN = 5
_ROWS_SHOWN = 10
_MONTHS_SHOWN = 2
_DAYS_LINKED = 366


def status_sheet(names: Names, view: StatusView, days: Overview) -> Sheet:
    switch = "resume" if view.is_all_paused else "pause"
    actions = [
        names.job_link("Run today", "daily", f"?partition={clock.today()}"),
        names.launch_link("Dry run of today", "dry_run", "verify_day", day="today"),
        names.launch_link(f"{switch.title()} everything", switch, f"{switch}_work"),
    ]
    count = names.page_link(f"{view.count} waiting on you", "waiting_on_you")
    page = entries("waiting_on_you", [NOTHING_WAITS if view.is_all_well else count])
    page |= first_items(names, view, _ITEMS_SHOWN) | stopped_entries(names, view)
    page |= entries("actions", [" · ".join(actions)])
    page |= {"paused": first_few(view.paused, _ROWS_SHOWN)} if view.paused else {}
    page |= entries("next", (f"- {words(line)}" for line in (view.next_day, *view.waits)), "\n")
    page |= entries("calendar", [*_calendar(days), inline(view.solved_without_a_day)])
    page |= entries("latest_days", (_day(names, it) for it in reversed(days.latest)), "\n")
    page |= _all_days(names, days)
    for kind in ("duty", "automation"):
        page |= entries(ASSETS[kind], _routines(names, view, kind), "\n")
    if outage := view.jira_outage:
        why = view.local.within(outage.detail)
        page |= paragraphs("jira", f"Jira cannot be polled, so no ticket starts: {why}")
    page |= entries("tickets", _tickets(names, view), "\n")
    page |= entries("request_budget", _budget(view), "\n")
    return Sheet(page, "green" if view.is_all_well else "grey")


def _calendar(days: Overview) -> Iterator[str]:
    calendar = days.calendar(_MONTHS_SHOWN)
    for month in calendar.months:
        weeks = (" ".join(cell.text for cell in week) for week in month.weeks)
        yield "\n".join(["```text", month.title, WEEKDAYS, *weeks, "```"])
    legend = ", ".join(f"`{mark}` {state}" for state, mark in calendar.legend.items())
    if days.totals:
        yield f"{legend}{'. ' if legend else ''}Streak: {days.streak}."


def _all_days(names: Names, days: Overview) -> Metadata:
    begun = [it for it in reversed(days.records) if has_begun(it) and it.day >= days.schedule.start]
    if len(begun) <= len(days.latest):
        return {}
    lines = [_day(names, it) for it in begun[:_DAYS_LINKED]]
    lines += [f"- {names.page_link('Earlier days', ASSETS['day'], '')}"] * (len(begun) > len(lines))
    return {"all_days": in_a_dialog("\n".join(lines))}


def _day(names: Names, record: DayRecord) -> str:
    why = f"({record.reason})" if record.outcome in ("failed", "deferred") else ""
    day, about = str(record.day), words(f"{why} {record.problem or ''}")
    return f"- {names.page_link(day, ASSETS['day'], day)} **{state_of(record)}** {about}"


def _routines(names: Names, view: StatusView, kind: str) -> Iterator[str]:
    views = most_pressing([it for it in view.routines if it.view.key.kind == kind])
    for it in views[:_ROWS_SHOWN]:
        name = names.page_link(it.id, ASSETS[kind], it.id)
        yield f"- {name}: **{inline(it.view.state)}**{inline(it.in_words(view.local))}"
    if len(views) > _ROWS_SHOWN:
        yield f"- {names.page_link(f'All {len(views):,}', ASSETS[kind], '')}"


def _tickets(names: Names, view: StatusView) -> Iterator[str]:
    for it in view.tickets[:_ROWS_SHOWN]:
        key, pull = it.record.key, it.record.link
        more = link("pull request", pull) if pull else inline(it.record.reason or "")
        state = f"**{inline(it.view.state)}**{', ' * bool(more)}{more}"
        yield f"- {names.page_link(key, ASSETS['ticket'], key)}: {state}"
    if len(view.tickets) > _ROWS_SHOWN:
        yield f"- {names.page_link(f'All {len(view.tickets):,}', ASSETS['ticket'], '')}"


def _budget(view: StatusView) -> Iterator[str]:
    for it in (budgets := view.budgets):
        used = f"{it.used} used" if it.limit is None else f"{it.used} of {it.limit} used"
        facts = filter(None, [used, it.refusal, f"renewed at {view.local(it.resets_at)}"])
        yield f"- {inline(it.model)}: {inline(', '.join(facts))}"
    if reserve := reserve_of(budgets):
        yield f"\n{inline(reserve)}"
    if not budgets:
        yield "Replies are replayed from files, so no request is made."
