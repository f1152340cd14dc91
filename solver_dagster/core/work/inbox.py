"""What is waiting on a person, and taking their answers."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.models import off_peak
from solver_dagster.core.work.item import end_waits

MAX_ANSWER_CHARACTERS = 10_000


@dataclass(frozen=True)
class Asker:
    """What only the kind of work that asks questions knows about its items."""

    check_answerable: Callable[[InboxItem], None]
    """Raises for an item that needs something other than an answer."""
    has_used: Callable[[Ledger, InboxItem], bool]


def grouped(ledger: Ledger) -> dict[str, list[InboxItem]]:
    """The waiting items by bot, or by source for those that belong to none."""
    groups = groupby(ledger.inbox.waiting(), lambda item: item.group)
    return {group: list(items) for group, items in groups}


def answer(ledger: Ledger, item_id: int, text: str, asker: Asker) -> InboxItem:
    """Until a run has used an answer, another replaces it. Any answer dismisses a notice."""
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise BadInput(
            f"an answer has at most {MAX_ANSWER_CHARACTERS:,} characters; "
            "put anything longer in a file in the duty's folder, and name it"
        )
    with ledger.atomic():
        asker.check_answerable(item := ledger.inbox.get(item_id))
        if can_be_corrected(ledger, item, asker):
            item = ledger.inbox.ask_again(item)
        if item.source == off_peak.INBOX_SOURCE and item.is_waiting:
            if off_peak.consent(text) is None:
                raise BadInput(
                    f"that answer is none of the offered words, so nothing has changed. "
                    f"{item.question}",
                    reason="unclear_answer",
                )
            end_waits(ledger, off_peak.REASON)
        return ledger.inbox.answer(item_id, text)


def can_be_corrected(ledger: Ledger, item: InboxItem, asker: Asker) -> bool:
    if item.closed_at is None or not item.takes_answer:
        return False
    if item.source == off_peak.INBOX_SOURCE:
        return not ledger.records.get(off_peak.USED_CONSENTS, str(item.id))
    return not asker.has_used(ledger, item)
