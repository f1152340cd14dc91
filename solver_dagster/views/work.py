"""Any piece of work with its outlook, and the words for what happens to it next."""

from dataclasses import dataclass
from typing import Self

from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.outlook import DUE, RUNNING, Outlook
from solver_dagster.core.work.state import WAITS, without_reason
from solver_dagster.core.work.status import DEFERRED, FAILED
from solver_dagster.views.times import LocalTime


@dataclass(frozen=True)
class WorkView:
    key: WorkKey
    title: str
    outlook: Outlook
    work: Work | None
    is_mended: bool
    """Whether its last error is out of date, because the settings behind it have been edited."""

    @classmethod
    def of(cls, agenda: Agenda, item: WorkItem) -> Self:
        work = agenda.row(item)
        is_mended = bool(work and item.is_mended(work))
        return cls(item.key, item.title, agenda.outlook(item), work, is_mended)

    @property
    def state(self) -> str:
        return self.outlook.state

    @property
    def has_failed(self) -> bool:
        """Whether its last run failed, as against waiting or being cancelled."""
        work = self.work
        if work is None or self.is_mended or work.reason in WAITS:
            return False
        return work.outcome in (FAILED, DEFERRED, "handed_off")

    @property
    def last_result(self) -> str:
        if self.is_mended:
            return "none since its settings changed"
        return (self.work and (self.work.reason or self.work.outcome)) or "none yet"

    @property
    def detail(self) -> str:
        if self.work is None or self.is_mended:
            return ""
        return without_reason(self.work.detail, self.work.reason)

    @property
    def facts(self) -> object:
        """All that its page can show of it. The moment at which it became due is left out."""
        it = self.outlook
        return (
            it.state,
            it.state == DUE or it.at,
            it.why,
            it.need,
            it.pause,
            self.work,
            self.is_mended,
        )

    def next_step(self, local: LocalTime) -> str:
        """What happens next, or what a person has to do, in whole sentences."""
        it = self.outlook
        if it.state == RUNNING:
            return "It is running."
        if need := it.need or it.pause:
            words = local.within(need.words)
            return f"{words} Otherwise it is tried again at {local(it.at)}." if it.at else words
        if it.at is None:
            return f"It does not start by itself ({it.state.replace('_', ' ')})."
        if it.state == DUE:
            return "It is due now, and starts by itself."
        return f"It starts by itself at {local(it.at)}."
