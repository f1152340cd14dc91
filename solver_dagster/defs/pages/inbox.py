"""The inbox as Markdown, with links that open each answer ready to fill in."""

from collections.abc import Sequence

import dagster as dg

from solver_dagster.agents.duties.questions import run_of
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.markdown import inline
from solver_dagster.defs.markdown import (
    Metadata,
    entries,
    is_shown_in_place,
    paragraphs,
    wrapped,
)
from solver_dagster.defs.names import Names
from solver_dagster.views.inbox import ItemView, view_inbox

_ITEMS_SHOWN = 20
# In a block scalar ` #` starts no comment, and `yes` and `12500` are text.
_ROOM_FOR_AN_ANSWER = "   # Type on the last line, after its spaces.\n   text: |\n    "


def inbox_page(names: Names, ledger: Ledger) -> Metadata:
    blocks, items = [], []
    for group, views in view_inbox(ledger).items():
        blocks.append(f"## {inline(group)}")
        for view in views:
            heading = f"**{inline(_title(view))}** ({view.since})"
            blocks += [heading, wrapped(view.item.question), action_links(names, view)]
            items.append(view.item)
    whole = "\n\n".join(blocks) or "Nothing is waiting on you."
    page = {"waiting": len(items), "page": dg.MetadataValue.md(whole)}
    return page if is_shown_in_place(whole) else page | first_items(names, items, _ITEMS_SHOWN)


def item_entries(names: Names, item: InboxItem) -> Metadata:
    """A notice may hold a command, so its text is left fit to be copied."""
    view = ItemView(item)
    if view.approval_of:  # Its diff has to keep its lines.
        return entries(_title(view), [wrapped(item.question), action_links(names, view)])
    return paragraphs(
        _title(view), item.question, action_links(names, view), to_copy=not item.takes_answer
    )


def first_items(names: Names, items: Sequence[InboxItem], how_many: int) -> Metadata:
    """Questions and approvals go before notices."""
    first = sorted(items, key=lambda item: ItemView(item).kind == "Notice")[:how_many]
    return {label: it for item in first for label, it in item_entries(names, item).items()}


def answer_link(names: Names, label: str, item: InboxItem) -> str:
    return names.launch_link(label, "answer", "give_answer", _ROOM_FOR_AN_ANSWER, id=item.id)


def action_links(names: Names, view: ItemView) -> str:
    if duty_id := view.approval_of:
        # The link names the run, so that an old page cannot approve changes that it did not show.
        seen: dict[str, str | int] = {"id": duty_id, "run": run_of(view.item)}
        approve = names.launch_link("Approve", "approve", "approve_changes", "", **seen)
        reject = names.launch_link("Reject", "reject", "reject_changes", "", **seen, because="")
        return f"{approve} · {reject}"
    if view.can_be_dismissed:
        return names.launch_link("Dismiss", "answer", "give_answer", id=view.item.id, text="Seen.")
    return answer_link(names, "Answer", view.item) if view.item.takes_answer else ""


def _title(view: ItemView) -> str:
    return f"{view.kind} {view.item.id}, {view.about}"
