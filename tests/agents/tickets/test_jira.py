import io
from datetime import timedelta

import pytest

from solver_dagster.agents.tickets.comment import Comment
from solver_dagster.agents.tickets.event import key_in_event
from solver_dagster.agents.tickets.jira import MAX_PAGES, Jira
from solver_dagster.agents.tickets.rules import ineligibility
from solver_dagster.agents.tickets.ticket import parse_key
from solver_dagster.core import clock
from solver_dagster.core.config.tickets import JiraSettings, TicketSettings
from solver_dagster.core.errors import BadInput, BadKey, ConfigError, Unavailable
from tests.agents.tickets.desk import KEY
from tests.servers.jira import EMAIL, GONE, LACKS_A_SCOPE, ME, JiraServer, rate_limited
from tests.servers.loopback import HANG, Response

QUERY = "project = ENG"


def client(server, **settings):
    return Jira(
        JiraSettings(base_url=server.base_url, email=EMAIL, retry_pause_seconds=0, **settings)
    )


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (LACKS_A_SCOPE, "read:jira-user, read:jira-work and write:jira-work"),
        (Response(404, "<html>Dead link</html>"), "Only Jira Cloud"),
        (Response(302, "", {"Location": "/login.jsp"}), "Only Jira Cloud"),
        (Response(200, "<html>Log in</html>"), "Only Jira Cloud"),
        (Response(401, "", {"WWW-Authenticate": "OAuth"}), "Only Jira Cloud"),
    ],
)
def test_missing_scopes_and_data_center_are_named(jira, reply, advice):
    jira.faults.append(reply)
    with pytest.raises((BadInput, Unavailable), match=advice):
        client(jira).ticket(KEY)


def test_a_search_reads_every_page_and_has_an_end(jira):
    jira.page_size = 1
    for number in (8, 9):
        jira.add(f"ENG-{number}", "More")
    assert [found.key for found in client(jira).search(QUERY)] == [KEY, "ENG-8", "ENG-9"]

    for number in range(MAX_PAGES):
        jira.add(f"ENG-{10 + number}", "More")
    with pytest.raises(ConfigError, match="narrow it"):
        client(jira).search(QUERY)

    jira.repeats_token = True
    assert [found.key for found in client(jira).search(QUERY)] == [KEY, "ENG-8"]


@pytest.mark.parametrize("expires_after", [[], [Response(200, ME)]])
def test_a_bad_token_is_not_an_empty_queue(jira, monkeypatch, expires_after):
    monkeypatch.setenv("JIRA_API_TOKEN", "an-expired-token")
    jira.faults.extend(expires_after)
    with pytest.raises(BadKey, match="JIRA_API_TOKEN"):
        client(jira).search(QUERY)


def test_half_an_emoji_does_not_make_a_ticket_unreadable(jira):
    jira.edit(KEY, summary="Cut \ud83d, whole 😀, typed \\ud83d")
    assert client(jira).ticket(KEY).summary == "Cut \ufffd, whole 😀, typed \\ud83d"


def test_an_unbounded_query_is_explained(jira):
    with pytest.raises(ConfigError, match=r"Unbounded.*jql"):
        client(jira).search("order by created")


@pytest.mark.usefixtures("jira")
def test_a_base_with_a_path_and_no_description():
    with JiraServer("/ex/jira/cloud-id") as scoped:
        scoped.add(KEY, "Only a summary")
        assert client(scoped).ticket(KEY).description == ""
        assert client(scoped).page_of(KEY) is None


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(GONE, "jira_changed"), (Response(200, "<html>"), "jira_bad_reply"), (HANG, "timeout")],
)
def test_a_service_that_is_not_as_it_was(jira, reply, reason):
    jira.faults.append(reply)
    patience = {"timeout_seconds": 0.2} if reply is HANG else {}
    with pytest.raises(Unavailable) as failure:
        client(jira, retries=0, **patience).search(QUERY)
    assert failure.value.reason == reason


def test_rate_limits(jira):
    jira.faults.extend([rate_limited(seconds=0), Response(503, "")])
    assert client(jira).ticket(KEY).key == KEY

    reset = clock.now() + timedelta(hours=1)
    for limit in (rate_limited(reset=reset), rate_limited(seconds=3600)):
        jira.faults.append(limit)
        with pytest.raises(Unavailable) as failure:
            client(jira).ticket(KEY)
        assert reset <= failure.value.not_before <= clock.now() + timedelta(hours=1, seconds=1)


def test_only_the_products_own_comment_is_no_revision(jira):
    jira.page_size = 1
    first = client(jira).ticket(KEY).revision
    comment = Comment(revision=first, outcome="handed_off", reason="unclear", detail="Say more.")
    client(jira).comment_once(KEY, comment)
    jira.edit(KEY, status="In Progress", labels=["urgent"])
    ticket = client(jira).ticket(KEY)
    assert (ticket.revision, ticket.own_comments) == (first, (comment,))

    jira.comment(KEY, "Typed by the token's owner.", author=ME)
    jira.comment(KEY, "\n".join(comment.lines))
    ticket = client(jira).ticket(KEY)
    assert ticket.revision != first
    assert (len(ticket.comments), len(ticket.own_comments)) == (2, 1)


def node(kind, *content, **attrs):
    children = [{"type": "text", "text": c} if isinstance(c, str) else c for c in content]
    return {"type": kind, "content": children, "attrs": attrs}


def test_a_description_reads_as_it_looks(jira):
    link = {"type": "link", "attrs": {"href": "https://example.invalid/spec"}}
    item = node("listItem", node("paragraph", "inner"))
    cells = [node("tableCell", node("paragraph", word)) for word in ("in", "out")]
    description = node(
        "doc",
        node("heading", "Steps"),
        node("paragraph", "Ask ", node("mention", text="@Ana"), node("hardBreak"), "first"),
        node("paragraph", {"type": "text", "text": "spec", "marks": [link]}),
        node("paragraph", node("emoji", shortName=":bug:"), node("inlineCard", url="card")),
        node("bulletList", node("listItem", node("paragraph", "outer"), node("orderedList", item))),
        node("codeBlock", "a = 1\r\n  b", language="python"),
        node("table", node("tableRow", *cells)),
        node("panelOfTheFuture", node("paragraph", "kept")),
    )
    jira.edit(KEY, description=description)

    assert client(jira).ticket(KEY).description == (
        "# Steps\nAsk @Ana\nfirst\nspec (https://example.invalid/spec)\n:bug:card\n"
        "- outer\n  1. inner\n```python\na = 1\n  b\n```\nin | out\nkept"
    )


@pytest.mark.parametrize("typed", [" eng-7\n", "https://me.atlassian.net/browse/ENG-7?focus=1"])
def test_a_key_as_people_paste_it(typed):
    assert parse_key(typed) == KEY


def test_atlassians_example_signature_fits(monkeypatch):
    monkeypatch.setenv("JIRA_WEBHOOK_SECRET", "It's a Secret to Everybody")
    signature = "sha256=a4771c39fbe90f317c7824e83ddef3caae9cb3d976c214ace1f2937e133263c9"
    for body, reason in ((b"Hello World!", "bad_event"), (b"Hello World?", "bad_signature")):
        with pytest.raises(BadInput) as failure:
            key_in_event(io.BytesIO(body), signature)
        assert failure.value.reason == reason


@pytest.mark.parametrize("eligible", ["To Do", "zu erledigen"])
def test_a_translated_status_is_known_by_either_name(jira, eligible):
    jira.translations = {"To Do": "Zu erledigen", "Done": "Fertig"}
    jira.add("ENG-8", "Also open")
    jira.add("ENG-9", "Finished", status="Done")
    project = {"remote": "app.git", "paths": ["src/"], "checks": ["true"]}
    settings = TicketSettings(projects={"ENG": project}, statuses=[eligible])

    found = client(jira).search(QUERY)

    assert [each.key for each in found if not ineligibility(each, settings)] == [KEY, "ENG-8"]
    assert "Fertig" in str(ineligibility(found[2], settings))
    assert sum("/issue/" in request.path for request in jira.requests) == 2
    assert ineligibility(client(jira).ticket(KEY), settings) is None
