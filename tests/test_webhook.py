import pytest

from solver_dagster.webhook import send_notices
from tests.servers.loopback import DROP, Response
from tests.servers.webhook import WebhookServer


@pytest.fixture
def webhook(world, monkeypatch):
    with WebhookServer() as server:
        monkeypatch.setenv("HOOK", f"{server.url}/its-secret-path")
        world.configure(webhook={"url_env": "HOOK"})
        yield server


def test_a_failed_run_and_its_inbox_item_are_each_sent_once(world, webhook):
    world.env.clear()
    assert (world.run()[0], world.run()[0]) == (2, 2)
    assert [notice["event"] for notice in webhook.received] == ["inbox", "run_failed", "run_failed"]
    assert all("GEMINI_API_KEY" in notice["text"] for notice in webhook.received)


@pytest.mark.parametrize("fault", [Response(500), DROP])
def test_what_could_not_be_sent_is_sent_later(world, webhook, fault, caplog):
    world.ledger.inbox.add("duty", "1", "Tell <!channel> and @all?")
    webhook.faults.append(fault)
    for _ in range(3):
        send_notices(world.workspace)
    [notice] = webhook.received
    assert notice["text"] == "Tell &lt;!channel&gt; and @\u200ball?"
    assert "was not told" in caplog.text
    assert "its-secret-path" not in caplog.text


def test_a_notice_that_is_refused_does_not_hold_back_the_next(world, webhook):
    for key in ("too long", "fine"):
        world.ledger.inbox.add("duty", key, key)
    webhook.faults.append(Response(413))
    send_notices(world.workspace)
    assert [notice["message"] for notice in webhook.received] == ["fine"]
