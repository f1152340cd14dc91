"""Which scheduled tasks are due.

A manifest is watched from the moment it is `ACTIVE` while firing is on. It is owed a run if its
rule has a time since then, and since its last run began. So many missed times are one run.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

from pydantic import BaseModel

from solver_dagster.agents.routines.history import SKIPPED, History
from solver_dagster.agents.routines.ids import Broken
from solver_dagster.agents.routines.recurrence import Recurrence, parse_recurrence
from solver_dagster.agents.routines.routine import Routine
from solver_dagster.agents.tasks.catalogue import Catalogue
from solver_dagster.agents.tasks.manifest import KIND, MANIFEST_NAME, PAUSED, Task, read_table
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.core.work.state import State, is_ahead
from solver_dagster.core.work.status import Conclusion

INBOX_GROUP = "scheduled tasks"
MOST_COUNTED = 10_000

_SEARCH_AGAIN = timedelta(days=1)
_next_times: dict[object, tuple[datetime, datetime | None]] = {}
_WATCHES = WorkKey("timetable", "automations")


class Watch(BaseModel):
    """The rule is kept too, to tell what was owed when its manifest is gone or has changed."""

    rrule: str
    created: datetime | None
    since: datetime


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
        )
        self.task, self._watch = task, watch
        self.depends_on = (self.depends_on, manifest.reasoning_effort)
        self.may_fire = limits.enabled and manifest.is_active

    def due_at(self, work: Work | None, now: datetime) -> datetime | None:
        return super().due_at(work, now) if self.may_fire else None

    def scheduled_at(self, work: Work | None, now: datetime) -> datetime | None:
        owed = _owed(self.task.recurrence, self._watch, work, now) if self._watch else ()
        return next(iter(owed), None)

    def next_turn(self, now: datetime) -> datetime | None:
        return next_time(self.task, now)


@dataclass(frozen=True)
class Timetable:
    workspace: Workspace
    ledger: Ledger

    def due(self, now: datetime) -> list[TaskWork]:
        """Brings the watches up to date. Returns what is due and not running, oldest first."""
        enabled = self.workspace.settings.automations.enabled
        found = {each.id: each for each in Catalogue(self.workspace).read_all()} if enabled else {}
        active = {
            name: each
            for name, each in found.items()
            if isinstance(each, Task) and each.manifest.is_active
        }
        watches = self._update_watches(found, active, now)
        if enabled:
            self.refresh_notices(found.values(), now)
        if Pauses(self.ledger).holds():
            return []
        works, running = self._works(), self.ledger.work.leased(KIND)
        items = (TaskWork(self.workspace, self.ledger, active[n], watches[n]) for n in active)
        idle = (item for item in items if item.key.key not in running)
        times = ((item.due_at(works.get(item.key.key), now), item.key, item) for item in idle)
        return [item for *_, item in sorted(each for each in times if each[0] and each[0] <= now)]

    def refresh_notices(self, found: Iterable[Task | Broken], now: datetime) -> None:
        """Lists the manifests that cannot run as they are, and only those."""
        watches, works, inbox = self._watches(), self._works(), self.ledger.inbox
        told = {it.key: it.question for it in inbox.of_source(KIND) if it.key.endswith("/broken")}
        news = []
        for each in found:
            if not (fault := self._fault(each, now)):
                continue
            key, work = f"{each.id}/broken", works.get(each.id)
            owed = self._owed_in_words(watches.get(each.id), work, now)
            if isinstance(each, Task) and (work or owed):  # Its rule has only run out.
                continue
            text = " ".join(filter(None, [f"The automation {each.id} cannot run.", owed, fault]))
            if told.pop(key, None) != text:
                news.append((key, text, fault))
        if news or told:
            with self.ledger.atomic():
                for key, text, fault in news:
                    inbox.report(KIND, key, text, cause=fault, group=INBOX_GROUP)
                for key in told:
                    inbox.close(KIND, key)

    def _fault(self, found: Task | Broken, now: datetime) -> str | None:
        if isinstance(found, Broken):
            with suppress(BadInput):  # Pausing it is one way to mend it.
                path = Catalogue(self.workspace).folder / found.id / MANIFEST_NAME
                if str(read_table(path).get("status")).strip().upper() == PAUSED:
                    return None
            return found.error
        if not found.manifest.is_active or next_time(found, now):
            return None
        return f"It is ACTIVE, but the `rrule` in {found.path} never fires."

    def waits(self, automations: list[Task], now: datetime) -> dict[str, datetime | None]:
        """Until when each deferred task waits."""
        works = {work.key: work for work in self.ledger.work.waiting() if work.kind == KIND}
        items = (TaskWork(self.workspace, self.ledger, each, None) for each in automations)
        return {it.key.key: it.waits_until(works.get(it.key.key), now) for it in items}

    def may_fire(self, task: Task) -> bool:
        return self.workspace.settings.automations.enabled and task.manifest.is_active

    def owed(self, task_id: str, now: datetime) -> str | None:
        """In words, the times that have come and had no run."""
        work = self.ledger.work.get(WorkKey(KIND, task_id))
        return self._owed_in_words(self.watch(task_id), work, now)

    def _owed_in_words(self, watch: Watch | None, work: Work | None, now: datetime) -> str | None:
        if not watch:
            return None
        recurrence = parse_recurrence(watch.rrule, Catalogue(self.workspace).zone, watch.created)
        times = list(islice(_owed(recurrence, watch, work, now), MOST_COUNTED))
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

    def _works(self) -> dict[str, Work]:
        return {work.key: work for work in self.ledger.work.of_kind(KIND)}

    def _update_watches(
        self, found: dict[str, Task | Broken], active: dict[str, Task], now: datetime
    ) -> dict[str, Watch]:
        watches = self._watches()
        for name, watch in list(watches.items()):
            if why := self._why_stop(found.get(name), watch):
                self.stop_watching(name, why, now)
            if why or is_ahead(watch.since, clock.now()):
                del watches[name]
        if new := active.keys() - watches.keys():
            with self.ledger.atomic():
                for name in new:
                    watches[name] = self._start_watching(active[name], now)
        return watches

    def _why_stop(self, found: Task | Broken | None, watch: Watch) -> str | None:
        if not self.workspace.settings.automations.enabled:
            return "scheduled tasks were turned off"
        if found is None:
            return "its manifest was removed"
        if isinstance(found, Broken):
            return None  # What it misses meanwhile becomes one run when it is mended.
        if not found.manifest.is_active:
            return f"its status became {found.manifest.status}"
        if (found.manifest.rrule, found.manifest.created) != (watch.rrule, watch.created):
            return "its rule was changed"
        return None

    def _start_watching(self, task: Task, now: datetime) -> Watch:
        # It has been active, with firing on, at least since both files were last saved.
        try:
            files = (task.path, self.workspace.config_path)
            saved = datetime.fromtimestamp(max(path.stat().st_mtime for path in files), UTC)
        except OSError:
            saved = now
        manifest = task.manifest
        watch = Watch(rrule=manifest.rrule, created=manifest.created, since=min(saved, now))
        self.ledger.records.put(_WATCHES, task.id, watch)
        return watch


def _owed(
    recurrence: Recurrence, watch: Watch, work: Work | None, now: datetime
) -> Iterator[datetime]:
    return recurrence.between(max(watch.since, State.of(work).last_turn(now) or watch.since), now)


def next_time(task: Task, now: datetime) -> datetime | None:
    """Remembered, since a rule that seldom fires takes long to search."""
    key = (task.manifest.rrule, task.manifest.created, task.recurrence.zone)
    since, found = _next_times.get(key, (None, None))
    if not (since and since <= now < min(found or since + _SEARCH_AGAIN, since + _SEARCH_AGAIN)):
        if len(_next_times) > MOST_COUNTED:
            _next_times.clear()
        _next_times[key] = now, (found := next(iter(task.recurrence.upcoming(now, 1)), None))
    return found
