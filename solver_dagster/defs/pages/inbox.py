"""What waits on a person, as Markdown, with links that open each next step ready to launch."""

from collections.abc import Iterator

import dagster as dg

from solver_dagster.agents.duties.questions import run_of
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.markdown import inline
from solver_dagster.defs.markdown import (
    Metadata,
    entries,
    is_shown_in_place,
    paragraphs,
    sentences,
    to_copy,
    words,
    wrapped,
)
from solver_dagster.defs.names import Names
from solver_dagster.defs.pages.colours import ASSETS, Sheet
from solver_dagster.views.inbox import ItemView, most_urgent, view_inbox
from solver_dagster.views.status import NOTHING_WAITS, StatusView, Stopped
from solver_dagster.views.times import LocalTime
from solver_dagster.views.work import WorkView

_ITEMS_SHOWN = 20
_LINKS_SHOWN = 5
_LAST_LINE = "(end of your answer)"
# In a block scalar, ` #` starts no comment, and `yes` and `12500` are text. A pasted line that is
# not indented ends the block, and may pass as a comment. The last line is then a syntax error.
_FORM = f"""\
   in_form: true
   # Type on the empty line. Begin each further line with four spaces.
   text: |
    
    {_LAST_LINE}"""  # noqa: W293


def inbox_sheet(names: Names, status: StatusView) -> Sheet:
    blocks = []
    for group, views in view_inbox(status.ledger).items():
        blocks.append(f"## {words(group)}")
        for view in views:
            heading = f"**{words(_title(view))}** ({status.local(view.item.created_at)})"
            blocks += [heading, wrapped(view.text(status.local)), _links(names, status, view)]
    blocks += [_stopped(names, it) for it in status.stopped]
    whole = "\n\n".join(blocks) or NOTHING_WAITS
    page = {"waiting": status.count, "page": dg.MetadataValue.md(whole)}
    if not is_shown_in_place(whole):
        page |= first_items(names, status, _ITEMS_SHOWN) | stopped_entries(names, status)
    return Sheet(page, "green" if status.is_all_well else "grey")


def item_entries(view: ItemView, local: LocalTime, links: str) -> Metadata:
    title, text = _title(view), view.text(local)
    if view.approval_of:  # Its diff has to keep its lines.
        return entries(title, [wrapped(text), links])
    return paragraphs(title, text, links) | to_copy(f"{view.kind} {view.item.id}, to copy", text)


def first_items(names: Names, status: StatusView, how_many: int) -> Metadata:
    page: Metadata = {}
    for view in most_urgent(status.inbox)[:how_many]:
        page |= item_entries(view, status.local, _links(names, status, view))
    return page


def stopped_entries(names: Names, status: StatusView) -> Metadata:
    return entries("stopped", (_stopped(names, it) for it in status.stopped))


def answer_link(names: Names, label: str, item: InboxItem) -> str:
    return names.launch_link(label, "answer", "give_answer", _FORM, id=item.id)


def answer_in(form: str) -> str:
    """The answer from the text of the form, if it is certain that no line of it was lost."""
    answer, last_line, rest = form.rpartition(_LAST_LINE)
    if not last_line or rest.strip():
        raise BadInput(
            f"nothing was stored. Write the answer above the line {_LAST_LINE}, and keep that line"
        )
    return answer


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


def _links(names: Names, status: StatusView, view: ItemView) -> str:
    """A notice about one piece of work also leads to that work's page."""
    about = status.by_notice.get((view.item.source, view.item.key), [])
    pages = _page_links(names, about[:1] if view.kind == "Notice" else [], "Its page")
    return " · ".join(
        filter(None, [action_links(names, view), *(pages if len(about) == 1 else ())])
    )


def _stopped(names: Names, stopped: Stopped) -> str:
    shown, more = stopped.work[:_LINKS_SHOWN], len(stopped.work) - _LINKS_SHOWN
    linked = ", ".join(_page_links(names, shown)) + f" and {more:,} more" * (more > 0)
    return f"{linked}: {sentences(stopped.words)}"


def _page_links(names: Names, work: list[WorkView], label: str = "") -> Iterator[str]:
    for it in work:
        partition = it.title.removeprefix(f"{it.key.kind} ")
        has_page = it.key.kind in ASSETS and (it.work or it.key.kind != "day")
        if has_page:
            yield names.page_link(label or it.title, ASSETS[it.key.kind], partition)
        elif not label:
            yield inline(it.title)


def _title(view: ItemView) -> str:
    return f"{view.kind} {view.item.id}, {view.about}"
