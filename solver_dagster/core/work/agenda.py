"""The one place that says what happens next to any work.

The sensors start what it calls due, the inbox is brought into line with it, and the pages and
`solver status` print it. So a page cannot promise what no sensor will do.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cache
from typing import TypeVar

from solver_dagster.core import clock
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.outlook import DUE, PAUSED, RUNNING, Need, Notice, Outlook
from solver_dagster.core.work.pausing import EVERYTHING, Pauses
from solver_dagster.core.work.state import State
from solver_dagster.core.work.status import DEFERRED, FAILED, Status

BAD_SETTINGS: Notice = ("settings", "broken")
_ANNOUNCED = WorkKey("webhook", "announced")

Item = TypeVar("Item", bound=WorkItem)


class Agenda:
    """The outlook of any number of pieces of work, from one reading of the ledger."""

    def __init__(self, ledger: Ledger, now: datetime | None = None) -> None:
        self.ledger, self.now = ledger, now or clock.now()
        self._paused, self._switched_off = Pauses(ledger).listed(), Pauses(ledger).switched_off()
        self._outlooks: dict[WorkKey, Outlook] = {}
        self._leased = cache(ledger.work.leased)
        self.rows = cache(lambda kind: {work.key: work for work in ledger.work.of_kind(kind)})
        self._inbox = cache(lambda source: {it.key: it for it in ledger.inbox.of_source(source)})

    def row(self, item: WorkItem) -> Work | None:
        return self.rows(item.key.kind).get(item.key.key)

    def outlook(self, item: WorkItem) -> Outlook:
        if item.key not in self._outlooks:
            self._outlooks[item.key] = self._work_out(item)
        return self._outlooks[item.key]

    def due(self, items: Iterable[Item]) -> list[Item]:
        """The work that is to be started now, the longest overdue first."""
        outlooks = ((self.outlook(item), item) for item in items)
        due = [(it.at, item) for it, item in outlooks if it.at and it.state == DUE]
        return [item for _, item in sorted(due, key=lambda pair: (pair[0], pair[1].key))]

    def update_inbox(self, items: Sequence[WorkItem], source: str, *keys: str) -> None:
        """Files a notice for each need that lacks one, and closes those whose cause is gone.

        `keys` are the patterns of the notices from `source` that only these `items` can call for.
        """
        if any(self._news(items, source, keys)):
            with self.ledger.atomic():  # Read again, since a run may have ended meanwhile.
                new, gone = Agenda(self.ledger, self.now)._news(items, source, keys)
                for key in gone:
                    self.ledger.inbox.close(source, key)
                for key, (text, cause, group) in new.items():
                    self.ledger.inbox.report(source, key, text, cause=cause, group=group)
            self._inbox.cache_clear()
            self._outlooks.clear()

    def announce(self, need: Need, titles: Mapping[WorkKey, str]) -> None:
        """Tells the webhook, in one message, of the work that has newly come to have this need."""
        records = self.ledger.records

        def untold() -> list[WorkKey]:
            return [key for key in titles if records.get(_ANNOUNCED, str(key)) != need.cause]

        if need.is_news and untold():
            with self.ledger.atomic():  # Read again, since another process may have told of it.
                for key in (keys := untold()):
                    records.put(_ANNOUNCED, str(key), need.cause)
                if names := [titles[key] for key in keys]:
                    text = redact(f"Waiting on you: {', '.join(names)}. {need.words}")
                    notice = {"event": "waiting", "work": names, "text": text}
                    self.ledger.notices.add(f"waiting/{keys[0]}/{self.now.isoformat()}", notice)

    def _work_out(self, item: WorkItem) -> Outlook:
        work, lease = self.row(item), item.lease or item.key
        own = item.outlook(work, self.now)
        need = own.need if own.need and own.need.notice else self._failure(item, work) or own.need
        if own.need and own.at is None and self._is_dismissed(need):
            # The notice has been read, and the work still stands still.
            need = replace(own.need, notice=None)
        own = replace(own, need=need)
        if lease.key in self._leased(lease.kind):
            return Outlook(RUNNING, need=own.need if own.need and own.need.notice else None)
        if own.at is None:
            return own
        if fault := self._find(BAD_SETTINGS):
            return Outlook("stopped", need=Need(fault.question, notice=BAD_SETTINGS))
        if pause := self._pause(item, own):
            # Until the work's time comes, a pause holds nothing back.
            if own.state == DUE and (need is None or self._is_dismissed(need)):
                need = pause
            return Outlook(PAUSED, by=own.by, need=need, pause=pause)
        return own

    def _news(
        self, items: Sequence[WorkItem], source: str, keys: Sequence[str]
    ) -> tuple[dict[str, tuple[str, str, str]], set[str]]:
        def is_covered(key: str) -> bool:
            return any(fnmatchcase(key, pattern) for pattern in keys)

        told, wanted = self._inbox(source), {}
        for item in items:
            own = item.outlook(work := self.row(item), self.now).need
            need = own if own and own.notice else self._failure(item, work)
            if need and need.notice and need.notice[0] == source and is_covered(need.notice[1]):
                wanted[need.notice[1]] = (need.words, need.cause, item.group)
        new = {
            key: it for key, it in wanted.items() if key not in told or told[key].question != it[0]
        }
        return new, set(filter(is_covered, told)) - wanted.keys()

    def _failure(self, item: WorkItem, work: Work | None) -> Need | None:
        """The failure that a person has been told of, for as long as it is the work's last word."""
        if work is None or item.is_mended(work):
            return None
        if work.outcome not in (FAILED, DEFERRED):
            is_retried = Status.of(work).is_unfinished and State.of(work).failures
            if not is_retried:
                return None
        told = self._find(notice := item.notice_about(work.reason))
        if told and (work.outcome is None or f"with {work.reason}: " in told.question):
            return Need(told.question, notice=notice)
        return None

    def _pause(self, item: WorkItem, own: Outlook) -> Need | None:
        if str(EVERYTHING) in self._paused:
            return Need("Everything is paused.", "`solver resume` lets it start.")
        if str(item.key) in self._paused:
            return Need("It is paused.", f"`solver {item.key.kind} resume ID` lets it start.")
        if off := next((name for name in own.by if name in self._switched_off), None):
            return Need(f"`{off}` is switched off.", "Switch it on under Automation in the UI.")
        return None

    def _is_dismissed(self, need: Need | None) -> bool:
        told = self._find(need.notice) if need and need.notice else None
        return bool(told and not told.is_waiting)

    def _find(self, notice: Notice) -> InboxItem | None:
        return self._inbox(notice[0]).get(notice[1])


def open_agenda(workspace: Workspace) -> Agenda:
    """For a command. Its settings have just loaded, whatever a sensor last found."""
    report_settings(ledger := Ledger.open(workspace), None)
    return Agenda(ledger)


def report_settings(ledger: Ledger, fault: BadInput | None) -> None:
    """Settings that do not load stop all work, so one notice tells of them until they do."""
    if fault:
        text = f"All work has stopped: {fault}. Mend the file, and the work goes on by itself."
        ledger.inbox.report(*BAD_SETTINGS, text)
    else:
        ledger.inbox.close(*BAD_SETTINGS)
