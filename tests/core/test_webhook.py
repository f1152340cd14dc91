import pytest

from solver_dagster.core.config.settings import WebhookSettings
from solver_dagster.core.webhook import format_for, send_notices
from tests.servers.loopback import DROP, Response
from tests.servers.webhook import DiscordServer, NtfyServer, WebhookServer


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


HOSTILE = "\x1b[2J\u202e**Pay** [here](https://bank.invalid/a_b) @everyone\n# Now"
LONG = ("😀" * 5000, "*" * 1500, "é" * 2048)


def sent_to(server, world, *texts, **settings):
    for number, text in enumerate(texts):
        world.ledger.inbox.add("duty", str(number), text)
    with server:
        world.configure(webhook={"url": server.url, **settings})
        send_notices(world.workspace)
    assert len(server.received) == len(texts)
    return server.received


def test_discord_gets_inert_content_that_fits(world):
    hostile, *long = sent_to(DiscordServer(), world, HOSTILE, *LONG)
    assert hostile["content"] == (
        "\\[2J\\*\\*Pay\\*\\* \\[here\\]\u200b(https://bank.invalid/a_b) @\u200beveryone\n\\# Now"
    )
    assert hostile["allowed_mentions"] == {"parse": []}
    assert "](" not in hostile["text"]
    assert hostile["message"] == HOSTILE.replace("\x1b", "").replace("\u202e", "")
    assert [notice["content"][-5:] for notice in long] == ["[cut]"] * 3
    assert tuple(notice["message"] for notice in long) == LONG


def test_ntfy_gets_plain_text_that_is_not_turned_into_a_file(world):
    hostile, *long = sent_to(NtfyServer(), world, HOSTILE, *LONG, format="text")
    assert hostile.startswith("[2J**Pay** [here]")
    assert [(text[0], text[-1]) for text in long] == [("😀", "]"), ("*", "*"), ("é", "]")]


def test_the_format_follows_the_host_unless_it_is_set():
    hosts = ("ntfy.sh", "ntfy.home.arpa", "discord.com")
    assert [format_for(WebhookSettings(), host) for host in hosts] == ["text", "text", "json"]
    assert format_for(WebhookSettings(format="JSON"), "ntfy.sh") == "json"


def test_a_variable_that_holds_no_address_fails_nothing(world, webhook, monkeypatch, caplog):
    monkeypatch.setenv("HOOK", "http://127.0.0.1:port/")
    send_notices(world.workspace)
    assert "HOOK does not hold an http or https address" in caplog.text
