"""The inbox as one page of Markdown."""

from collections.abc import Mapping, Sequence
from textwrap import fill

from solver_dagster import clock
from solver_dagster.delivery.text import block, inline
from solver_dagster.ledger.inbox import InboxItem

_HOW_TO_ANSWER = (
    "To answer, launch the job `answer` with the item's number, or run `solver answer`."
)


def render_page(groups: Mapping[str, Sequence[InboxItem]]) -> str:
    if not groups:
        return "Nothing is waiting on you."
    blocks = [_HOW_TO_ANSWER]
    for group, items in groups.items():
        blocks.append(f"## {inline(group)}")
        for item in items:
            kind = "Question" if item.takes_answer else "Notice"
            blocks.append(f"**{kind} {item.id}** ({item.source}, {clock.stamp(item.created_at)})")
            blocks.append(block(_wrapped(item.question)))
    return "\n\n".join(blocks)


def _wrapped(text: str) -> str:
    """A fenced block keeps a model's words from being markup, but does not wrap them."""
    return "\n".join(fill(line, 100, break_long_words=False) for line in text.splitlines())
