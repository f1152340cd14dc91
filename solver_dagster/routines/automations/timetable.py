"""Which scheduled tasks are due.

A manifest is watched from the moment it is `ACTIVE` while firing is on. It is owed a run if its
rule has a time since then, and since its last run began. So many missed times are one run.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from pydantic import BaseModel

from solver_dagster.config.workspace import Workspace
from solver_dagster.ledger import Ledger, WorkKey
from solver_dagster.ledger.work import Work
from solver_dagster.models import off_peak
from solver_dagster.routines.automations.catalogue import Catalogue
from solver_dagster.routines.automations.manifest import KIND, Automation
from solver_dagster.routines.history import SKIPPED, History, Progress, postponed_until
from solver_dagster.routines.ids import Broken
from solver_dagster.routines.recurrence import Recurrence, parse_recurrence

INBOX_GROUP = "scheduled tasks"
MOST_COUNTED = 10_000

_WATCHES = WorkKey("timetable", "automations")


class Watch(BaseModel):
    """The rule is kept too, to tell what was owed when its manifest is gone or has changed."""

    rrule: str
    created: datetime | None
    since: datetime


@dataclass(frozen=True)
class Timetable:
    workspace: Workspace
    ledger: Ledger

    def tick(self, now: datetime) -> list[str]:
        """Brings the watches up to date. Returns what is due and not running, oldest first."""
        enabled = self.workspace.settings.automations.enabled
        found = {each.id: each for each in Catalogue(self.workspace).read_all()} if enabled else {}
        active = {
            name: each
            for name, each in found.items()
            if isinstance(each, Automation) and each.manifest.is_active
        }
        watches = self._update_watches(found, active, now)
        works = {work.key: work for work in self.ledger.work.of_kind(KIND)}
        running = self.ledger.work.leased(KIND)
        due = [
            (since, name)
            for name, automation in active.items()
            if name not in running
            and (since := _due_since(automation, watches[name], works.get(name), now))
        ]
        return [name for _, name in sorted(due)]

    def is_due(self, automation: Automation, now: datetime) -> bool:
        watch, work = self._watch(automation.id), self.ledger.work.get(automation.work)
        owed = watch and _due_since(automation, watch, work, now)
        return self.may_fire(automation) and bool(owed)

    def may_fire(self, automation: Automation) -> bool:
        return self.workspace.settings.automations.enabled and automation.manifest.is_active

    def owed(self, automation_id: str, now: datetime) -> str | None:
        """In words, the times that have come and had no run."""
        if not (watch := self._watch(automation_id)):
            return None
        recurrence = parse_recurrence(watch.rrule, Catalogue(self.workspace).zone, watch.created)
        work = self.ledger.work.get(WorkKey(KIND, automation_id))
        times = list(islice(_owed(recurrence, watch, work, now), MOST_COUNTED))
        if len(times) < 2:
            return f"Due at {times[0].isoformat()}." if times else None
        how_many = f"{len(times):,}{' or more' if len(times) == MOST_COUNTED else ''}"
        return f"Due {how_many} times since {times[0].isoformat()}."

    def stop_watching(self, automation_id: str, why: str, now: datetime) -> None:
        """Times that were still owed are recorded as skipped."""
        with self.ledger.atomic():
            if owed := self.owed(automation_id, now):
                work = WorkKey(KIND, automation_id)
                history = History(self.ledger, work)
                history.add(SKIPPED, f"Not run, because {why}.", [owed])
                if not self.ledger.work.is_leased(work):
                    self.ledger.work.record(work, "skipped", detail=why)
                    history.update(put_off_at=None, settled_at=now)
                    off_peak.withdraw_questions(self.ledger, work)
            self.ledger.records.delete(_WATCHES, automation_id)

    def _watch(self, automation_id: str) -> Watch | None:
        return self.ledger.records.load(_WATCHES, automation_id, Watch)

    def _update_watches(
        self, found: dict[str, Automation | Broken], active: dict[str, Automation], now: datetime
    ) -> dict[str, Watch]:
        stored = self.ledger.records.under(_WATCHES)
        watches = {name: Watch.model_validate(watch) for name, watch in stored.items()}
        for name, watch in list(watches.items()):
            if why := self._why_stop(found.get(name), watch):
                self.stop_watching(name, why, now)
                del watches[name]
        self._report_broken([b for b in found.values() if isinstance(b, Broken)], now)
        if new := active.keys() - watches.keys():
            with self.ledger.atomic():
                for name in new:
                    watches[name] = self._start_watching(active[name], now)
        return watches

    def _why_stop(self, found: Automation | Broken | None, watch: Watch) -> str | None:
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

    def _start_watching(self, automation: Automation, now: datetime) -> Watch:
        # It has been active, with firing on, at least since both files were last saved.
        try:
            files = (automation.path, self.workspace.config_path)
            saved = datetime.fromtimestamp(max(path.stat().st_mtime for path in files), UTC)
        except OSError:
            saved = now
        manifest = automation.manifest
        watch = Watch(rrule=manifest.rrule, created=manifest.created, since=min(saved, now))
        self.ledger.records.put(_WATCHES, automation.id, watch)
        return watch

    def _report_broken(self, broken: list[Broken], now: datetime) -> None:
        """Only a manifest that has missed a time through its fault reaches the inbox."""
        wanted = {
            f"{each.id}/broken": f"The automation {each.id} cannot run. {owed} {each.error}"
            for each in broken
            if (owed := self.owed(each.id, now))
        }
        listed = {item.key for item in self.ledger.inbox.of_source(KIND)}
        for key in listed - wanted.keys():
            if key.endswith("/broken"):
                self.ledger.inbox.close(KIND, key)
        for key in wanted.keys() - listed:
            self.ledger.inbox.add(KIND, key, wanted[key], group=INBOX_GROUP)


def _owed(
    recurrence: Recurrence, watch: Watch, work: Work | None, now: datetime
) -> Iterator[datetime]:
    return recurrence.between(max(watch.since, Progress.of(work).settled_at or watch.since), now)


def _due_since(
    automation: Automation, watch: Watch, work: Work | None, now: datetime
) -> datetime | None:
    if (until := postponed_until(work, automation.manifest.flexible)) and until > now:
        return None
    # A run by hand that was put off until off-peak hours is owed too.
    return next(_owed(automation.recurrence, watch, work, now), Progress.of(work).put_off_at)
