"""The inbox as Markdown, with links that open each answer ready to fill in."""

from collections.abc import Mapping, Sequence

from solver_dagster.agents.duties.duty import KIND
from solver_dagster.agents.duties.questions import duty_of, is_hold
from solver_dagster.core import clock
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.markdown import inline
from solver_dagster.defs.markdown import Metadata, launch_link, paragraphs, wrapped

# In a block scalar ` #` starts no comment, and `yes` and `12500` are text.
_ROOM_FOR_AN_ANSWER = "   # Type on the last line, after its spaces.\n   text: |\n    "


def render_page(groups: Mapping[str, Sequence[InboxItem]]) -> str:
    blocks = []
    for group, items in groups.items():
        blocks.append(f"## {inline(group)}")
        for item in items:
            since = clock.stamp(item.created_at)
            blocks += [
                f"**{inline(_title(item))}** ({since})",
                wrapped(item.question),
                _action(item),
            ]
    return "\n\n".join(blocks) or "Nothing is waiting on you."


def item_entries(item: InboxItem) -> Metadata:
    """A notice may hold a command."""
    return paragraphs(_title(item), item.question, _action(item), to_copy=not item.takes_answer)


def first_items(items: Sequence[InboxItem], how_many: int) -> Metadata:
    """Questions go before notices."""
    first = sorted(items, key=lambda item: not item.takes_answer)[:how_many]
    return {label: it for item in first for label, it in item_entries(item).items()}


def answer_link(label: str, item: InboxItem) -> str:
    return launch_link(label, "answer", "give_answer", _ROOM_FOR_AN_ANSWER, id=item.id)


def _action(item: InboxItem) -> str:
    if item.takes_answer:
        return answer_link("Answer", item)
    dismiss = launch_link("Dismiss", "answer", "give_answer", id=item.id, text="Seen.")
    return "" if is_hold(item) else dismiss


def _title(item: InboxItem) -> str:
    about = f"{KIND} {duty_of(item)}" if item.source == KIND else item.source
    return f"{'Question' if item.takes_answer else 'Notice'} {item.id}, {about}"
