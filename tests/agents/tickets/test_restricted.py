"""Comments that not everyone may read."""

import io
import sys
from dataclasses import replace

import pytest

from solver_dagster.agents.tickets.comment import Comment
from solver_dagster.agents.tickets.record import TicketRecord, lease_of
from solver_dagster.core.ledger import Ledger
from tests.agents.tickets.desk import KEY, MEND, due_tickets
from tests.agents.tickets.test_jira import client
from tests.servers.chat import call
from tests.servers.jira import FOR_A_GROUP, FOR_A_ROLE, INTERNAL, WEBHOOK_SECRET

SECRET = "Northwind pays half price"


def marked(key, value):
    return {"properties": [{"key": key, "value": value}]}


def all_that_was_sent(desk):
    servers = (desk.model, desk.jev, desk.github)
    return "".join(str(request.body) for server in servers for request in server.requests)


@pytest.mark.parametrize(
    ("marks", "is_read"),
    [
        (FOR_A_ROLE, False),
        (FOR_A_GROUP, False),
        ({"jsdPublic": False}, False),
        (INTERNAL, False),
        (marked("sd.public.comment", {"internal": "true"}), False),
        (marked("sd.public.comment", "unheard of"), False),
        (marked("sd.allow.public.comment", {"allow": False}), False),
        (marked("sd.public.comment", {"internal": False}), True),
        (marked("sd.allow.public.comment", {"allow": True}), True),
        (marked("some.app", {"internal": True}) | {"visibility": None}, True),
    ],
)
def test_only_a_comment_that_nothing_restricts_is_read(jira, marks, is_read):
    before = client(jira).ticket(KEY).revision
    jira.comment(KEY, SECRET, **marks)
    ticket = client(jira).ticket(KEY)
    assert (SECRET in repr(ticket), ticket.revision != before) == (is_read, is_read)


def test_a_service_desks_ticket_leaks_in_neither_direction(desk, monkeypatch):
    desk.jira.is_service_desk = True
    desk.jira.comment(KEY, "It happens with any basket.")
    desk.jira.comment(KEY, SECRET, **FOR_A_ROLE)
    desk.jira.comment(KEY, SECRET, **INTERNAL)
    desk.model.script(*MEND)
    body, signature = desk.jira.delivery(KEY)
    monkeypatch.setenv("JIRA_WEBHOOK_SECRET", WEBHOOK_SECRET)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(body)))
    assert desk.solver("ticket", "webhook", "--signature", signature).status == 0

    desk.assert_delivered_once()
    assert "any basket" in all_that_was_sent(desk) and SECRET not in all_that_was_sent(desk)
    stored = (path.read_bytes() for path in desk.root.rglob("*") if path.is_file())
    assert not any(SECRET.encode() in content for content in stored)
    assert desk.jira.issues[KEY].comments[-1]["jsdPublic"] is False
    assert "restricted comments were not read" in desk.comments[0]
    desk.jira.comment(KEY, "Looks good.", **INTERNAL)
    assert due_tickets(desk.workspace) == []


def test_an_internal_reply_to_a_question_is_answered_once_and_never_read(desk):
    desk.jira.is_service_desk = True
    desk.model.script(call("hand_off", why="Which currency?"), *MEND)
    assert desk.take().reason == "unclear"
    asked = all_that_was_sent(desk)

    desk.jira.comment(KEY, SECRET, **INTERNAL)
    assert [record.key for record in due_tickets(desk.workspace)] == [KEY]
    assert (desk.take().reason, all_that_was_sent(desk)) == ("restricted_reply", asked)
    [item], (_, told) = desk.inbox, desk.comments
    assert all("was not read" in text and "Which currency?" in text for text in (item, told))

    desk.jira.comment(KEY, f"As I said: {SECRET}", **INTERNAL)
    assert due_tickets(desk.workspace) == []
    desk.lose_the_ledger()
    assert (desk.take().reason, len(desk.comments)) == ("restricted_reply", 2)

    desk.jira.comment(KEY, "In euros.")
    assert (desk.take().outcome, desk.inbox) == ("proposed", [])
    assert SECRET not in all_that_was_sent(desk)


def revision_with_the_restricted_comment(desk):
    """As the first release named it."""
    desk.jira.comment(KEY, SECRET, **FOR_A_ROLE)
    ticket = client(desk.jira).ticket(KEY)
    return ticket, replace(ticket, comments=(SECRET,)).revision


def test_what_was_concluded_with_a_restricted_comment_is_not_taken_again(desk):
    _, revision = revision_with_the_restricted_comment(desk)
    done = Comment(revision=revision, outcome="proposed", reason="checks_passed", detail="Done.")
    client(desk.jira).comment_once(KEY, done)
    assert (desk.take().revision, all_that_was_sent(desk), len(desk.comments)) == (revision, "", 1)


def test_what_was_begun_with_a_restricted_comment_is_begun_again_without_it(desk):
    ticket, revision = revision_with_the_restricted_comment(desk)
    ledger = Ledger.open(desk.workspace)
    TicketRecord(id=ticket.id, key=KEY, revision=revision, outcome="deferred").save(ledger)
    ledger.records.put(lease_of(ticket.id), "seen", {ticket.updated: revision})
    assert [record.revision for record in due_tickets(desk.workspace)] == [ticket.revision]
    desk.model.script(*MEND)
    desk.take()
    assert [record.outcome for record in TicketRecord.every(ledger)] == ["superseded", "proposed"]
