"""The pages as assets, and the sensor that rewrites the changed ones without starting a run."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import NamedTuple

import dagster as dg

from solver_dagster.agents import notices
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import Busy
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.work.status import Status
from solver_dagster.days.records import DayRecord, Days
from solver_dagster.defs.days.definitions import partitions_of
from solver_dagster.defs.days.resources import PUBLISHED
from solver_dagster.defs.days.triggers import is_switched_off
from solver_dagster.defs.names import Names
from solver_dagster.defs.ownership import AssetEvent, Ours
from solver_dagster.defs.pages.days import day_page, summary
from solver_dagster.defs.pages.inbox import inbox_page
from solver_dagster.defs.pages.routines import ASSETS, page_facts, routine_page
from solver_dagster.defs.pages.status import status_page
from solver_dagster.defs.runs import failing_the_step
from solver_dagster.defs.site import Site
from solver_dagster.views.overview import Overview
from solver_dagster.views.routines import RoutineView, view_duties, view_tasks
from solver_dagster.views.status import view_status

MOST_PAGES_A_TICK = 30

_GROUP, _INBOX = "overview", "waiting_on_you"
_GREEN = "Green means only that the page was written."
_WRITTEN = "solver_pages"  # Kept with Dagster's storage, so that new storage gets every page.
_WRITING = WorkKey("pages", "writing")


class Page(NamedTuple):
    name: str
    facts: object
    """The page is written again when these change."""
    events: Callable[[], list[AssetEvent]]


def build(site: Site) -> dg.Definitions:
    names, workspace = site.names, site.resource
    resources, group = {names.of("workspace")}, names.of(_GROUP)

    @dg.asset(
        key=names.asset(_INBOX), group_name=names.of("inbox"), required_resource_keys=resources
    )
    def waiting_on_you(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        """Every question and notice that waits on a person, by bot."""
        with failing_the_step():
            ours = workspace.ours(context)
            notices.refresh(ours.workspace, ledger := Ledger.open(ours.workspace))
            return dg.MaterializeResult(metadata=inbox_page(ours.names, ledger))

    @dg.asset_check(asset=waiting_on_you, description="Warns while anything waits on a person.")
    def nothing_waits() -> dg.AssetCheckResult:
        count = len(Ledger.open(workspace.open()).inbox.waiting())
        warning = dg.AssetCheckSeverity.WARN
        return dg.AssetCheckResult(
            passed=not count, severity=warning, description=f"{count} waiting."
        )

    @dg.sensor(**site.sensor_options("inbox_changed"))
    def inbox_changed(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Writes the inbox, the status page and every other page that has changed."""
        with failing_the_step():
            return dg.SkipReason(f"{write_pages(workspace.ours(context))} pages changed.")

    pages = [
        dg.AssetSpec(names.asset("status"), description="How everything stands.", group_name=group),
        dg.AssetSpec(
            names.asset("day_report"),
            description=f"Each day's account. {_GREEN} `published_commit` shows which are done.",
            partitions_def=partitions_of(site.workspace),
            group_name=group,
        ),
        *(
            dg.AssetSpec(
                names.asset(name),
                description=f"Each one's state, next run and last result. {_GREEN}",
                partitions_def=dg.DynamicPartitionsDefinition(name=names.of(name)),
                group_name=group,
            )
            for name in ASSETS.values()
        ),
    ]
    return dg.Definitions(
        assets=[waiting_on_you, *pages], asset_checks=[nothing_waits], sensors=[inbox_changed]
    )


def write_pages(ours: Ours) -> int:
    """Writes the pages that have changed, least recently written first, and returns how many."""
    ledger = Ledger.open(ours.workspace)
    pages = {page.name: page for page in _pages(ours, ledger)}
    digests = {name: _digest(ours.names, page) for name, page in pages.items()}
    if digests != _written(ours):
        with suppress(Busy), ledger.work.lease(_WRITING, wait_seconds=5):
            written = {name: digest for name, digest in _written(ours).items() if name in pages}
            ages = {name: age for age, name in enumerate(written)}
            stale = [name for name in pages if written.get(name) != digests[name]]
            stale.sort(key=lambda name: ("/" in name, ages.get(name, -1)))
            for name in stale[:MOST_PAGES_A_TICK]:
                for event in pages[name].events():
                    ours.report(event)
                written.pop(name, None)
                written[name] = digests[name]
            ours.cursors.set_cursor_values({_WRITTEN: json.dumps(written)})
            return len(stale[:MOST_PAGES_A_TICK])
    return 0


def _digest(names: Names, page: Page) -> str:
    """The names count too, since the page's links hold them."""
    return sha256(repr((names, page.facts)).encode()).hexdigest()[:12]


def _written(ours: Ours) -> dict[str, str]:
    """The digest of each page as it was last written."""
    return dict(json.loads(ours.cursors.get_cursor_values({_WRITTEN}).get(_WRITTEN, "{}")))


def _pages(ours: Ours, ledger: Ledger) -> Iterator[Page]:
    workspace, names = ours.workspace, ours.names
    duties, tasks = notices.refresh(workspace, ledger)
    routines = [*view_duties(workspace, ledger, duties), *view_tasks(workspace, ledger, tasks)]
    days = Overview(workspace.settings.schedule, Days(ledger))
    view = view_status(workspace, ledger, days, tasks, schedule_is_off=is_switched_off(ours))
    status = status_page(names, view, routines)
    yield Page(
        "status", status, lambda: [dg.AssetMaterialization(names.asset("status"), metadata=status)]
    )
    yield Page("inbox", view.inbox, partial(_inbox_events, names, ledger))

    goes_on = view.days_start_by_themselves
    for record in reversed(days.records):
        has_begun = record.outcome or record.problem or Status.of(record) is Status.CANCELLED
        if record.day >= days.schedule.start and has_begun:
            facts = (record, goes_on and not record.has_ended)
            yield Page(
                f"day/{record.day}", facts, partial(_day_events, names, ledger, record, goes_on)
            )

    for kind in ASSETS:
        _set_partitions(ours, kind, [it.key.key for it in routines if it.key.kind == kind])
    for routine in sorted(routines, key=lambda it: not it.needs_attention):
        events = partial(_routine_events, names, workspace, ledger, routine)
        yield Page("/".join(routine.key), page_facts(workspace, routine), events)


def _inbox_events(names: Names, ledger: Ledger) -> list[AssetEvent]:
    page = inbox_page(names, ledger)
    key, count = names.asset(_INBOX), page["waiting"]
    check = dg.AssetCheckEvaluation(
        key,
        "nothing_waits",
        not count,
        severity=dg.AssetCheckSeverity.WARN,
        description=f"{count} waiting.",
    )
    return [dg.AssetMaterialization(key, metadata=page), check]


def _day_events(names: Names, ledger: Ledger, record: DayRecord, goes_on: bool) -> list[AssetEvent]:
    day, page = str(record.day), day_page(names, ledger, record, starts_by_itself=goes_on)
    events: list[AssetEvent] = [
        dg.AssetMaterialization(names.asset("day_report"), partition=day, metadata=page)
    ]
    if record.outcome in ("failed", "deferred"):
        why = summary(names, record, starts_by_itself=goes_on)
        events.append(dg.AssetObservation(names.asset(PUBLISHED), partition=day, metadata=why))
    return events


def _routine_events(
    names: Names, workspace: Workspace, ledger: Ledger, view: RoutineView
) -> list[AssetEvent]:
    page = routine_page(names, workspace, ledger, view)
    return [
        dg.AssetMaterialization(
            names.asset(ASSETS[view.key.kind]), partition=view.key.key, metadata=page
        )
    ]


def _set_partitions(ours: Ours, kind: str, wanted: list[str]) -> None:
    instance, name = ours.instance, ours.names.of(ASSETS[kind])
    present = set(instance.get_dynamic_partitions(name))
    if new := [key for key in wanted if key not in present]:
        instance.add_dynamic_partitions(name, new)
    if others := present.difference(wanted):
        written = _written(ours)
        for key in others:
            if ours.is_own_storage or f"{kind}/{key}" in written:
                instance.delete_dynamic_partition(name, key)
