"""What duties have put in the inbox. The inbox alone says whether a duty waits for an answer."""

import shlex
from collections import defaultdict
from collections.abc import Collection

from solver_dagster.agents.duties.duty import KIND, Duty
from solver_dagster.agents.routines.history import RUNNING, History, Run
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.work.inbox import Asker
from solver_dagster.core.work.status import INTERRUPTED

_HELD, _APPROVAL = "/held/", "/approval/"
_WITHDRAWN = WorkKey("inbox", "withdrawn")


def ask(ledger: Ledger, duty: Duty, run: Run, question: str) -> InboxItem:
    """A run asks once, however often this is called."""
    key = f"{duty.id}/{run.name}"
    return ledger.inbox.add(KIND, key, redact(question), group=duty.file.bot, takes_answer=True)


def ask_for_approval(ledger: Ledger, duty: Duty, run: Run, text: str) -> None:
    ledger.inbox.add(KIND, duty.id + _APPROVAL + run.name, redact(text), group=duty.file.bot)


def approvals_by_duty(ledger: Ledger) -> dict[str, InboxItem]:
    return {duty_of(item): item for item in ledger.inbox.waiting() if is_approval(item)}


def close_approval(ledger: Ledger, duty_id: str, run: Run) -> None:
    ledger.inbox.close(KIND, key := duty_id + _APPROVAL + run.name)
    ledger.records.delete(_WITHDRAWN, key)


def is_approval(item: InboxItem) -> bool:
    return item.source == KIND and item.key.startswith(duty_of(item) + _APPROVAL)


def how_to_decide(duty_id: str) -> str:
    name = shlex.quote(duty_id)
    return f"`solver duty approve {name}` applies them, and `solver duty reject {name}` drops them."


def questions_by_duty(ledger: Ledger) -> dict[str, list[InboxItem]]:
    """Oldest first. Only the last of a duty's questions can be open."""
    questions = defaultdict(list)
    for item in ledger.inbox.of_source(KIND):
        if item.takes_answer:
            questions[duty_of(item)].append(item)
    return questions


def duty_of(item: InboxItem) -> str:
    return item.key.partition("/")[0]


def run_of(question: InboxItem) -> int:
    """The number of the run that asked."""
    number = question.key.rpartition("-")[2]
    return int(number) if number.isdecimal() else 0


def is_held(ledger: Ledger, duty: Duty) -> bool:
    return not duty.at_home and not ledger.folders.allows(duty.folder)


def is_hold(item: InboxItem) -> bool:
    return item.source == KIND and item.key.startswith(duty_of(item) + _HELD)


def _check_answerable(item: InboxItem) -> None:
    if is_hold(item):
        raise BadInput(f"an answer cannot release a held duty. {item.question}", reason="held")
    if is_approval(item):
        message = f"changes need approval, not an answer. {how_to_decide(duty_of(item))}"
        raise BadInput(message, reason="needs_approval")


def _has_used(ledger: Ledger, question: InboxItem) -> bool:
    history, asked_in = History(ledger, WorkKey(KIND, duty_of(question))), run_of(question)
    # A run that got no reply, as in an outage, has not used the answer.
    return history.progress.forgotten > asked_in or any(
        run.steps or run.ending in (RUNNING, INTERRUPTED) for run in history.after(asked_in)
    )


DUTIES = Asker(_check_answerable, _has_used)


def hold_key(duty: Duty) -> str:
    return f"{duty.id}{_HELD}{duty.folder}"


def hold_notice(duty: Duty) -> str:
    return (
        f"The duty {duty.id} is held: it would read and write {duty.folder}, which is outside its "
        f"department. To let it, run `solver allow {shlex.quote(str(duty.folder))}`."
    )


def follow_files(ledger: Ledger, ids: Collection[str]) -> None:
    """Takes the questions of deleted duties out of the inbox, and puts them back with their files.

    Nothing is lost when a file is gone only for a moment, as during a change of branch.
    """
    for item in ledger.inbox.of_source(KIND):
        is_open = item.is_waiting and (item.takes_answer or is_approval(item))
        if is_open and duty_of(item) not in ids:
            with ledger.atomic():
                kept = {name: getattr(item, name) for name in ("question", "group", "takes_answer")}
                ledger.records.put(_WITHDRAWN, item.key, kept)
                ledger.inbox.close(KIND, item.key)
    for key, kept in ledger.records.under(_WITHDRAWN).items():
        if key.partition("/")[0] in ids:
            with ledger.atomic():
                ledger.inbox.add(KIND, key, **kept)
                ledger.records.delete(_WITHDRAWN, key)
