"""Holding flexible work back until its provider is cheaper, but never for ever."""

from datetime import datetime, timedelta

from solver_dagster.core import clock
from solver_dagster.core.config.off_peak import Flexible, next_off_peak
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import Unavailable, WorkFailed
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.models.providers import find_provider

REASON = "off_peak"
INBOX_SOURCE = "off-peak"
USED_CONSENTS = WorkKey(INBOX_SOURCE, "used")

_LOOK_FOR_ANSWER = timedelta(minutes=15)
_CHOICES = {"run": True, "yes": True, "wait": False, "no": False}


def wait_for_off_peak(
    workspace: Workspace,
    ledger: Ledger,
    work: WorkKey,
    flexible: Flexible | None,
    due: datetime,
    model: str | None = None,
    title: str | None = None,
) -> None:
    """Returns if the work may run now, else raises `Unavailable` with the time to come back.

    The deadline counts from `due`, which must be the same each time that the work comes back.
    `title` names the work for a person, where its key does not.
    """
    provider = find_provider(workspace.settings, model or workspace.settings.model.name)
    if flexible and provider and provider.settings.off_peak:
        now, deadline = clock.now(), due + flexible.deadline
        cheaper = next_off_peak(provider.settings.off_peak, now)
        in_time = cheaper is not None and cheaper <= max(now, deadline)
        if in_time and cheaper != now:
            raise _waiting(provider.name, cheaper)
        if not in_time and flexible.at_deadline == "inbox":
            question = _question(title or str(work), provider.name, deadline, cheaper)
            key = f"{work} at {clock.stamp(due)}"
            item = ledger.inbox.add(INBOX_SOURCE, key, question, takes_answer=True)
            if item.answer is not None and consent(item.answer) is None:
                item = ledger.inbox.ask_again(item)
            _require_consent(item, provider.name, cheaper)
            ledger.records.put(USED_CONSENTS, str(item.id), True)
    withdraw_questions(ledger, work)


def consent(answer: str) -> bool | None:
    """None unless the answer is just one of the offered words: "run it later" is no consent."""
    return _CHOICES.get(answer.strip(" \t\r\n.!\"'`").casefold())


def _require_consent(item: InboxItem, provider: str, cheaper: datetime | None) -> None:
    if item.answer is None:
        soon = clock.now() + _LOOK_FOR_ANSWER
        raise Unavailable(
            f"{provider} has no off-peak hour before the deadline; to run at the peak price, "
            f"use `solver answer {item.id} run`",
            reason=REASON,
            not_before=min(soon, cheaper or soon),
        )
    if not consent(item.answer):
        raise _waiting(provider, cheaper)


def withdraw_questions(ledger: Ledger, work: WorkKey) -> None:
    """For work that runs, or never will, with its question about the peak price still open."""
    for item in ledger.inbox.waiting():
        if item.source == INBOX_SOURCE and item.key.rpartition(" at ")[0] == str(work):
            ledger.inbox.close(item.source, item.key)


def _waiting(provider: str, cheaper: datetime | None) -> Unavailable | WorkFailed:
    if cheaper is None:
        return WorkFailed(
            f"the peak price was declined and {provider} has no off-peak hours; check `off_peak`",
            reason="no_off_peak",
        )
    return Unavailable(
        f"waiting for the off-peak hours of {provider}, until {clock.stamp(cheaper)}",
        reason=REASON,
        not_before=cheaper,
    )


def _question(title: str, provider: str, deadline: datetime, cheaper: datetime | None) -> str:
    otherwise = (
        f"Unless you pay, it runs when they begin, at {clock.stamp(cheaper)}."
        if cheaper
        else "It has none in the coming year, so check `off_peak` in solver.toml."
    )
    return (
        f"{title} was to run by {clock.stamp(deadline)}, and {provider} has no off-peak hours "
        f"before then. Answer `run` (or `yes`) to pay the peak price, or `wait` (or `no`). "
        f"{otherwise}"
    )
