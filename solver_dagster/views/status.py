"""How everything stands: what waits on a person, what goes on by itself, and what is paused."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from solver_dagster.agents.assets.work import waiting_assets
from solver_dagster.agents.routines.routine import NO_TIME_LEFT
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.models.budget import ModelBudget
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.outlook import DUE, SCHEDULED, Need, Notice
from solver_dagster.core.work.pausing import Pauses, what_is_paused
from solver_dagster.core.work.status import DEFERRED
from solver_dagster.days.catch_up import SCHEDULE, survey_days
from solver_dagster.days.endings import waits_for_a_day
from solver_dagster.days.records import REMOTE
from solver_dagster.views.routines import RoutineView, view_duties, view_tasks
from solver_dagster.views.times import LocalTime
from solver_dagster.views.work import WorkView

if TYPE_CHECKING:
    from solver_dagster.views.tickets import TicketView

NOTHING_WAITS = "Nothing is waiting on you."
LISTED_FOR = timedelta(days=30)
"""Work that was cancelled, only tried out or left behind is not listed after this long."""

_WAITS_SHOWN = 7
_NAMES_SHOWN = 3


@dataclass(frozen=True)
class Stopped:
    """Work that stands still for one cause, of which no waiting item of the inbox tells."""

    need: Need
    work: list[WorkView]

    @property
    def names(self) -> str:
        return first_few([it.title for it in self.work], _NAMES_SHOWN)

    @property
    def words(self) -> str:
        return self.need.words


class StatusView:
    """Making one brings the inbox up to date, so that both tell the same."""

    def __init__(self, workspace: Workspace, ledger: Ledger) -> None:
        self.workspace, self.ledger, self.local = workspace, ledger, LocalTime.of(workspace)
        self.agenda = agenda = Agenda(ledger)
        self.days = [WorkView.of(agenda, day) for day in survey_days(workspace, agenda)]
        self.routines = [*view_duties(workspace, agenda), *view_tasks(workspace, agenda)]
        self.tickets: Sequence[TicketView] = ()
        self.jira_outage: WorkView | None = None
        self._others = [WorkView.of(agenda, it) for it in waiting_assets(workspace, ledger)]
        # These two import much, and most workspaces use neither.
        if workspace.settings.jira.base_url or agenda.rows("ticket") or agenda.rows("jira"):
            from solver_dagster.views.tickets import view_outage, view_tickets

            self.tickets = view_tickets(workspace, agenda)
            self.jira_outage = view_outage(workspace, agenda)
        if workspace.settings.maintenance.enabled or agenda.rows("maintenance"):
            from solver_dagster.days.maintenance.workflow import survey_maintenance

            self._others.append(WorkView.of(agenda, survey_maintenance(workspace, agenda)))
        self.inbox: list[InboxItem] = ledger.inbox.waiting()

    @cached_property
    def work(self) -> list[WorkView]:
        """All work of every kind that has, or may have, something still to do."""
        viewed: list[RoutineView | TicketView] = [*self.routines, *self.tickets]
        return [*self.days, *(it.view for it in viewed), *self._others]

    @cached_property
    def stopped(self) -> list[Stopped]:
        """With the inbox, this is all that waits on a person."""
        by_need = defaultdict(list)
        for it in self.work:
            if (need := it.outlook.need) and not need.notice and not self._is_let_go(it):
                by_need[need].append(it)
        return [Stopped(need, work) for need, work in by_need.items()]

    def announce(self) -> None:
        """Tells the webhook of stopped work. The inbox tells it of its own items."""
        for it in self.stopped:
            self.agenda.announce(it.need, {view.key: view.title for view in it.work})

    @cached_property
    def by_notice(self) -> dict[Notice, list[WorkView]]:
        """The work that each item of the inbox holds up."""
        found = defaultdict(list)
        for it in self.work:
            if (need := it.outlook.need) and need.notice:
                found[need.notice].append(it)
        return found

    @property
    def count(self) -> int:
        """How many things wait on a person."""
        return len(self.inbox) + len(self.stopped)

    @property
    def is_all_well(self) -> bool:
        return not self.count

    @property
    def is_all_paused(self) -> bool:
        return Pauses(self.ledger).holds()

    @property
    def paused(self) -> list[str]:
        """The name of each thing that is paused."""
        tasks = (it.view.title for it in self.routines if it.is_paused and not it.is_duty)
        needed = {SCHEDULE, *(name for it in self.work for name in it.outlook.by)}
        off = (name for name in Pauses(self.ledger).switched_off() if name in needed)
        duties = {it.view.title for it in self.routines if it.is_duty}
        listed = what_is_paused(self.workspace, self.ledger)
        present = (name for name in listed if name in duties or not name.startswith("duty "))
        return [*present, *off, *tasks]

    @property
    def next_day(self) -> str:
        """When the schedule's next day runs."""
        coming = [it for it in self.days if it.state == SCHEDULED and it.outlook.at]
        if coming and (at := coming[0].outlook.at):
            return f"The next day, {coming[0].key.key}, runs at {self.local(at)}."
        return "No new day is scheduled to start by itself."

    @property
    def waits(self) -> list[str]:
        """A line for each thing that is put off or is in line, and goes on by itself."""
        lines = list(self._put_off())
        if len(lines) > _WAITS_SHOWN:
            lines[_WAITS_SHOWN:] = [f"and {len(lines) - _WAITS_SHOWN} more"]
        if due := [it.title for it in self.work if it.state == DUE]:
            lines.append(f"due now: {first_few(due, _NAMES_SHOWN)}")
        known = (*self.ledger.backlog.queued(), *self.ledger.backlog.failed())
        if upcoming := list({e.id: e for e in known if waits_for_a_day(e)}):
            lines.append(f"for a day of their own: {first_few(upcoming, _NAMES_SHOWN)}")
        return lines

    @property
    def solved_without_a_day(self) -> str:
        count = self.ledger.records.get(REMOTE, "without_a_day")
        words = f"{count:,} more solution{'s' * (count != 1)}" if count else ""
        return words and f"The repository has {words}, taken over or submitted."

    @property
    def budgets(self) -> list[ModelBudget]:
        return Gateway(self.workspace, self.ledger).budget()

    def _put_off(self) -> Iterator[str]:
        deferred = (it for it in self.work if it.state == DEFERRED and not it.outlook.need)
        timed = [(it.outlook.at, it.title, it.outlook.why) for it in deferred]
        for at, title, why in sorted((at, title, why or "") for at, title, why in timed if at):
            yield f"{title} until {self.local(at)} ({why})"

    def _is_let_go(self, it: WorkView) -> bool:
        if it.state == "handed_off":  # Whoever dismisses its notice has taken the ticket over.
            return True
        is_left = it.state in ("cancelled", "verified", "missed", NO_TIME_LEFT)
        return bool(is_left and it.work and it.work.updated_at < self.agenda.now - LISTED_FOR)


def reserve_of(budgets: list[ModelBudget]) -> str:
    """Explains the part of the daily limits that most work may not use."""
    if not (reserved := max((budget.reserved for budget in budgets), default=0)):
        return ""
    return (
        f"The last {reserved} requests of a model's limit are for the schedule's new day, so that "
        "older days, duties and tickets cannot use them up (`reserve` under [model])."
    )


def first_few(names: list[str], how_many: int) -> str:
    more = f" and {len(names) - how_many:,} more" if len(names) > how_many else ""
    return ", ".join(names[:how_many]) + more
