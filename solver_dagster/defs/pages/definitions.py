"""The pages as assets, and the sensor that rewrites the changed ones without starting a run."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import NamedTuple

import dagster as dg

from solver_dagster.core.errors import Busy
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.webhook import send_notices
from solver_dagster.core.work.pausing import note_attendance
from solver_dagster.days.records import DayRecord, Days
from solver_dagster.defs.days.definitions import partitions_of
from solver_dagster.defs.days.resources import PUBLISHED
from solver_dagster.defs.markdown import fitted
from solver_dagster.defs.ownership import AssetEvent, Ours
from solver_dagster.defs.pages import colours
from solver_dagster.defs.pages.colours import ASSETS, Sheet, Written
from solver_dagster.defs.pages.days import after_failure, day_sheet, summary
from solver_dagster.defs.pages.inbox import inbox_sheet
from solver_dagster.defs.pages.routines import page_facts, routine_sheet
from solver_dagster.defs.pages.status import status_sheet
from solver_dagster.defs.pages.tickets import ticket_sheet
from solver_dagster.defs.runs import failing_the_step
from solver_dagster.defs.sensors import begin_tick
from solver_dagster.defs.site import Site
from solver_dagster.views.day import view_day
from solver_dagster.views.overview import Overview, has_begun
from solver_dagster.views.routines import most_pressing
from solver_dagster.views.status import StatusView

MOST_PAGES_A_TICK = 30

_GROUP, _INBOX, _CHECK = "overview", "waiting_on_you", "nothing_waits"
_SENSOR = "inbox_changed"
_WHERE = "If one is not green, find its page under Events, or follow its link on the status page."
_DESCRIPTIONS = {
    "day_report": "Each day's report. Green means that the day is published.",
    "duties": "Each duty's state and runs. Green means that its last run finished.",
    "scheduled_tasks": "Each task's state and journal. Green means that its last run finished.",
    "tickets": "Each ticket's outcome and proof. Green means that it has its pull request.",
}


class Page(NamedTuple):
    name: str
    asset: str
    partition: str | None
    facts: object
    """The page is written again when these change."""
    make: Callable[[], Sheet]
    beside: Callable[[], list[AssetEvent]] = list
    """Further events that are reported with it."""


def build(site: Site) -> dg.Definitions:
    names, workspace = site.names, site.resource
    resources, group = {names.of("workspace")}, names.of(_GROUP)

    @dg.asset(
        key=names.asset(_INBOX),
        group_name=names.of("inbox"),
        required_resource_keys=resources,
        output_required=False,
    )
    def waiting_on_you(
        context: dg.AssetExecutionContext,
    ) -> Iterator[dg.MaterializeResult[None] | AssetEvent]:
        """All that waits on a person, by bot. Green means that nothing does."""
        with failing_the_step():
            ours = workspace.ours(context)
            view = StatusView(ours.workspace, Ledger.open(ours.workspace))
        event = colours.event_of(ours, context.asset_key, None, inbox_sheet(ours.names, view))
        if isinstance(event, dg.AssetMaterialization):
            yield dg.MaterializeResult(metadata=event.metadata, tags=event.tags)
        else:
            yield from (event, _inbox_check(context.asset_key, view.count))

    @dg.asset_check(asset=waiting_on_you, description="Warns while anything waits on you.")
    def nothing_waits() -> dg.AssetCheckResult:
        view = StatusView(opened := workspace.open(), Ledger.open(opened))
        it = _inbox_check(waiting_on_you.key, view.count)
        return dg.AssetCheckResult(
            passed=it.passed, severity=it.severity, description=it.description
        )

    @dg.sensor(**site.sensor_options(_SENSOR))
    def inbox_changed(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Writes the inbox, the status page and every other page that has changed."""
        with failing_the_step():
            ours, fault = begin_tick(site, context, _SENSOR)
            note_attendance(Ledger.open(ours.workspace))
            count = write_pages(ours)
            if fault:  # The sensor that would send this cannot open the workspace.
                send_notices(ours.workspace)
        return dg.SkipReason(f"{count} pages changed.")

    def spec(kind: str, name: str) -> dg.AssetSpec:
        named = dg.DynamicPartitionsDefinition(name=names.of(name))
        return dg.AssetSpec(
            names.asset(name),
            description=f"{_DESCRIPTIONS[name]} {_WHERE}",
            partitions_def=partitions_of(site.workspace) if kind == "day" else named,
            group_name=group,
        )

    about = "How everything stands. Green means that nothing waits on you."
    status = dg.AssetSpec(names.asset("status"), description=about, group_name=group)
    return dg.Definitions(
        assets=[waiting_on_you, status, *(spec(kind, name) for kind, name in ASSETS.items())],
        asset_checks=[nothing_waits],
        sensors=[inbox_changed],
    )


def write_pages(ours: Ours) -> int:
    """Writes the pages that have changed, least recently written first, and returns how many."""
    ledger, count = Ledger.open(ours.workspace), 0
    pages = {page.name: page for page in _pages(ours, ledger)}
    # The names count too, since the links hold them, and the zone, since the times do.
    common = ours.names, ours.workspace.settings.schedule.timezone
    digests = {
        name: sha256(repr((common, it.facts)).encode()).hexdigest()[:12]
        for name, it in pages.items()
    }
    if digests == {name: it.digest for name, it in colours.read_written(ours).items()}:
        return count
    with suppress(Busy), ledger.work.lease(colours.WRITING, wait_seconds=5):
        written = {name: it for name, it in colours.read_written(ours).items() if name in pages}
        while count < MOST_PAGES_A_TICK and (name := _stalest(digests, written)):
            written, count = _write(ours, pages, name, digests[name], written), count + 1
        colours.store_written(ours, written)
    return count


def _stalest(digests: dict[str, str], written: dict[str, Written]) -> str | None:
    ages = {name: age for age, name in enumerate(written)}
    stale = (name for name, it in digests.items() if name not in ages or written[name].digest != it)
    return min(stale, key=lambda name: ("/" in name, ages.get(name, -1)), default=None)


def _write(
    ours: Ours, pages: dict[str, Page], name: str, digest: str, written: dict[str, Written]
) -> dict[str, Written]:
    page, before = pages[name], written.pop(name, Written("", None))
    sheet, asset = page.make(), ours.names.asset(page.asset)
    if sheet.colour in ("grey", "red") and colours.take_back_green(ours, asset, page.partition):
        written = {other: it for other, it in written.items() if pages[other].asset != page.asset}
    for event in (colours.event_of(ours, asset, page.partition, sheet), *page.beside()):
        ours.report(event)
    return written | {name: Written(digest, sheet.colour or before.colour)}


def _pages(ours: Ours, ledger: Ledger) -> Iterator[Page]:
    workspace, names = ours.workspace, ours.names
    view = StatusView(workspace, ledger)
    view.announce()
    days = Overview(workspace.settings.schedule, Days(ledger))
    status, inbox = status_sheet(names, view, days), inbox_sheet(names, view)
    check = _inbox_check(names.asset(_INBOX), view.count)
    yield Page("status", "status", None, status, lambda: status)
    yield Page("inbox", _INBOX, None, inbox, lambda: inbox, lambda: [check])

    work = [*_routine_pages(ours, view), *_ticket_pages(ours, view)]
    for kind in ASSETS.keys() - {"day"}:
        _set_partitions(
            ours, kind, [it.partition for it in work if it.asset == ASSETS[kind] and it.partition]
        )
    yield from work
    yield from _day_pages(ours, view, days)


def _day_pages(ours: Ours, view: StatusView, days: Overview) -> Iterator[Page]:
    names, to_do = ours.names, {it.key.key: it.facts for it in view.days}

    def make(record: DayRecord) -> Sheet:
        return day_sheet(names, view, record, view_day(view.workspace, view.agenda, record.day))

    def why_unpublished(record: DayRecord) -> list[AssetEvent]:
        if record.outcome not in ("failed", "deferred"):
            return []
        why = summary(names, view, record, view_day(view.workspace, view.agenda, record.day))
        return [dg.AssetObservation(names.asset(PUBLISHED), None, fitted(why), str(record.day))]

    for record in reversed(days.records):
        if record.day >= days.schedule.start and has_begun(record):
            day = str(record.day)
            facts = (
                record,
                to_do.get(day),
                record.outcome == "failed" and after_failure(view, record),
            )
            beside = partial(why_unpublished, record)
            yield Page(f"day/{day}", ASSETS["day"], day, facts, partial(make, record), beside)


def _routine_pages(ours: Ours, view: StatusView) -> Iterator[Page]:
    for it in most_pressing(view.routines):
        key, make = it.view.key, partial(routine_sheet, ours.names, view, it)
        yield Page("/".join(key), ASSETS[key.kind], it.id, page_facts(view.workspace, it), make)


def _ticket_pages(ours: Ours, view: StatusView) -> Iterator[Page]:
    for it in view.tickets:
        key, make = it.record.key, partial(ticket_sheet, ours.names, view, it)
        yield Page(f"ticket/{key}", ASSETS["ticket"], key, it.view.facts, make)


def _inbox_check(asset: dg.AssetKey, count: int) -> dg.AssetCheckEvaluation:
    warning = dg.AssetCheckSeverity.WARN
    return dg.AssetCheckEvaluation(
        asset, _CHECK, not count, severity=warning, description=f"{count} waiting."
    )


def _set_partitions(ours: Ours, kind: str, wanted: list[str]) -> None:
    instance, name = ours.instance, ours.names.of(ASSETS[kind])
    present = set(instance.get_dynamic_partitions(name))
    if new := [key for key in dict.fromkeys(wanted) if key not in present]:
        instance.add_dynamic_partitions(name, new)
    if others := present.difference(wanted):
        written = colours.read_written(ours)
        for key in others:
            if ours.is_own_storage or f"{kind}/{key}" in written:
                instance.delete_dynamic_partition(name, key)
