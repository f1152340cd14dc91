"""The inbox: each question and notice that waits on a person, and what they can do about it."""

from dataclasses import dataclass
from typing import Any

from solver_dagster.agents.duties.duty import KIND
from solver_dagster.agents.duties.questions import duty_of, is_approval, is_hold
from solver_dagster.core import clock
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.work.agenda import BAD_SETTINGS
from solver_dagster.core.work.inbox import grouped
from solver_dagster.views.times import LocalTime


@dataclass(frozen=True)
class ItemView:
    item: InboxItem

    @property
    def kind(self) -> str:
        if self.approval_of:
            return "Approval"
        return "Question" if self.item.takes_answer else "Notice"

    @property
    def approval_of(self) -> str | None:
        """The id of the duty whose changes this item asks to have approved."""
        return duty_of(self.item) if is_approval(self.item) else None

    @property
    def about(self) -> str:
        return f"{KIND} {duty_of(self.item)}" if self.item.source == KIND else self.item.source

    def text(self, local: LocalTime) -> str:
        """What a duty's model wrote is left as it is."""
        is_a_models = self.item.source == KIND and (self.item.takes_answer or self.approval_of)
        return self.item.question if is_a_models else local.within(self.item.question)

    @property
    def can_be_dismissed(self) -> bool:
        """A duty's hold is lifted only by `solver allow`."""
        is_binding = is_hold(self.item) or self.approval_of or self.stops_everything
        return not (self.item.takes_answer or is_binding)

    @property
    def stops_everything(self) -> bool:
        return (self.item.source, self.item.key) == BAD_SETTINGS

    def summary(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        names = ("id", "source", "question", "group", "key", "takes_answer")
        since = clock.stamp(self.item.created_at)
        return {name: getattr(self.item, name) for name in names} | {"since": since}


def most_urgent(items: list[InboxItem]) -> list[ItemView]:
    """What stops all work comes first, then questions and approvals, and then the notices."""
    return sorted(
        map(ItemView, items), key=lambda it: (not it.stops_everything, it.kind == "Notice")
    )


def view_inbox(ledger: Ledger) -> dict[str, list[ItemView]]:
    """The waiting items by bot, or by source for those that belong to none."""
    return {group: list(map(ItemView, items)) for group, items in grouped(ledger).items()}
