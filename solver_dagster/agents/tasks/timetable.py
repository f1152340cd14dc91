"""Which scheduled tasks are due.

A manifest is watched from the moment it is `ACTIVE` while firing is on. It is owed a run if its
rule has a time since then, and since its last run began. So many missed times are one run.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from pydantic import BaseModel

from solver_dagster.agents.routines.history import SKIPPED, History
from solver_dagster.agents.routines.ids import Broken, or_the_fault
from solver_dagster.agents.routines.recurrence import next_time, parse_recurrence
from solver_dagster.agents.routines.routine import BrokenRoutine, Routine, cannot_run, settle_inbox
from solver_dagster.agents.tasks.catalogue import Catalogue
from solver_dagster.agents.tasks.manifest import KIND, MANIFEST_NAME, PAUSED, Task, read_table
from solver_dagster.agents.tasks.readiness import why_unsendable
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.outlook import Outlook
from solver_dagster.core.work.state import State, is_ahead
from solver_dagster.core.work.status import Conclusion

INBOX_GROUP = "scheduled tasks"
SENSOR = "automations_due"
FIRING_IS_OFF = "Nothing fires by itself until you set `enabled = true` under [automations]."
MOST_COUNTED = 10_000

_WATCHES = WorkKey("timetable", "automations")


class Watch(BaseModel):
    """The rule is kept too, to tell what was owed when its manifest is gone or has changed."""

    rrule: str
    created: datetime | None
    since: datetime

    def is_of(self, task: Task) -> bool:
        return (task.manifest.rrule, task.manifest.created) == (self.rrule, self.created)


class TaskWork(Routine):
    def __init__(
        self, workspace: Workspace, ledger: Ledger, task: Task, watch: Watch | None
    ) -> None:
        limits, manifest = workspace.settings.automations, task.manifest
        model = limits.model_for(manifest.model)
        super().__init__(
            workspace,
            ledger,
            task.work,
            limits,
            group=INBOX_GROUP,
            model=model,
            flexible=manifest.flexible,
            sensor=SENSOR,
        )
        self.task, self._watch = task, watch
        self.fault = why_unsendable(workspace, ledger, task)
        self.depends_on = (self.depends_on, manifest.reasoning_effort, *filter(None, [self.fault]))
        self.may_fire = limits.enabled and manifest.is_active

    def obstacle(self, work: Work | None, now: datetime) -> Outlook | None:
        if not self.task.manifest.is_active:
            return Outlook("paused")
        if not (work or self.scheduled_at(work, now)):
            fault = f"it is ACTIVE, but the `rrule` in {self.task.path} never fires."
            return cannot_run(self.key, fault)
        if not self.may_fire:
            return Outlook.stopped("off", FIRING_IS_OFF)
        return cannot_run(self.key, str(self.fault)) if self.fault else None

    def scheduled_at(self, work: Work | None, now: datetime) -> datetime | None:
        return next_time(self.task.recurrence, _owed_since(self.watch(now), work, now))

    def next_turn(self, now: datetime) -> datetime | None:
        return next_time(self.task.recurrence, now)

    def watch(self, now: datetime) -> Watch:
        """The stored watch or, if that does not fit the manifest, the one that takes its place."""
        stored, manifest = self._watch, self.task.manifest
        if stored and stored.is_of(self.task) and not is_ahead(stored.since, clock.now()):
            return stored
        # It has been active, with firing on, at least since both files were last saved.
        try:
            files = (self.task.path, self.workspace.config_path)
            saved = datetime.fromtimestamp(max(path.stat().st_mtime for path in files), UTC)
        except OSError:
            saved = now
        return Watch(rrule=manifest.rrule, created=manifest.created, since=min(saved, now))


@dataclass(frozen=True)
class Timetable:
    workspace: Workspace
    ledger: Ledger

    def survey(self, agenda: Agenda) -> list[TaskWork | BrokenRoutine]:
        """Reads every manifest, and brings the inbox into line with what it finds."""
        watches = self._watches()
        items = [
            BrokenRoutine(self.ledger, KIND, it, group=INBOX_GROUP, is_paused=self._is_paused(it))
            if isinstance(it, Broken)
            else TaskWork(self.workspace, self.ledger, it, watches.get(it.id))
            for it in or_the_fault(Catalogue(self.workspace).read_all)
        ]
        settle_inbox(agenda, KIND, items)
        return items

    def update_watches(self, now: datetime) -> None:
        """Watches the manifests that fire. Only the sensor that starts them calls this."""
        enabled = self.workspace.settings.automations.enabled
        try:
            found = {it.id: it for it in Catalogue(self.workspace).read_all()} if enabled else {}
        except BadInput:  # The folder cannot be listed, which `survey` reports.
            return
        watches = self._watches()
        for name, watch in list(watches.items()):
            if why := self._why_stop(found.get(name), watch):
                self.stop_watching(name, why, now)
            if why or is_ahead(watch.since, clock.now()):
                del watches[name]
        unwatched = (found[name] for name in found.keys() - watches.keys())
        if new := [it for it in unwatched if isinstance(it, Task) and it.manifest.is_active]:
            with self.ledger.atomic():
                for task in new:
                    watch = TaskWork(self.workspace, self.ledger, task, None).watch(now)
                    self.ledger.records.put(_WATCHES, task.id, watch)

    def _is_paused(self, broken: Broken) -> bool:
        """Pausing a manifest that does not load is one way to mend it."""
        with suppress(BadInput):
            path = Catalogue(self.workspace).folder / broken.id / MANIFEST_NAME
            return str(read_table(path).get("status")).strip().upper() == PAUSED
        return False

    def owed(self, task_id: str, now: datetime) -> str | None:
        """In words, the times that have come and had no run."""
        if (watch := self.watch(task_id)) is None:
            return None
        since = _owed_since(watch, self.ledger.work.get(WorkKey(KIND, task_id)), now)
        recurrence = parse_recurrence(watch.rrule, Catalogue(self.workspace).zone, watch.created)
        times = list(islice(recurrence.between(since, now), MOST_COUNTED))
        if len(times) < 2:
            return f"Due at {times[0].isoformat()}." if times else None
        how_many = f"{len(times):,}{' or more' if len(times) == MOST_COUNTED else ''}"
        return f"Due {how_many} times since {times[0].isoformat()}."

    def stop_watching(self, task_id: str, why: str, now: datetime) -> None:
        """Times that were still owed are recorded as skipped."""
        with self.ledger.atomic():
            if owed := self.owed(task_id, now):
                work = WorkKey(KIND, task_id)
                History(self.ledger, work).add(SKIPPED, f"Not run, because {why}.", [owed])
                if not self.ledger.work.is_leased(work):
                    WorkItem(self.ledger, work).finish(Conclusion(SKIPPED, detail=why))
            self.ledger.records.delete(_WATCHES, task_id)

    def watch(self, task_id: str) -> Watch | None:
        return self.ledger.records.load(_WATCHES, task_id, Watch)

    def _watches(self) -> dict[str, Watch]:
        stored = self.ledger.records.under(_WATCHES)
        return {name: Watch.model_validate(watch) for name, watch in stored.items()}

    def _why_stop(self, found: Task | Broken | None, watch: Watch) -> str | None:
        if not self.workspace.settings.automations.enabled:
            return "scheduled tasks were turned off"
        if found is None:
            return "its manifest was removed"
        if isinstance(found, Broken):
            return None  # What it misses meanwhile becomes one run when it is mended.
        if not found.manifest.is_active:
            return f"its status became {found.manifest.status}"
        return None if watch.is_of(found) else "its rule was changed"


def _owed_since(watch: Watch, work: Work | None, now: datetime) -> datetime:
    return max(watch.since, State.of(work).last_turn(now) or watch.since)
