import time

import pytest

from solver_dagster.agents.tools.loop import MAX_CALLS_PER_STEP, Agent, Ending
from solver_dagster.agents.tools.tool import AgentTool, Arguments, Stop
from solver_dagster.agents.tools.transcript import Transcript
from solver_dagster.core.config.routines import AgentLimits
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import Unavailable
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.messages import Request
from tests.servers.gemini import (
    BLOCKED_PROMPT,
    CUT_SHORT,
    KEY,
    OVERLOADED,
    GeminiServer,
    Turn,
    call,
)

WORK = WorkKey("test", "one")


class Echo(Arguments):
    text: str
    times: int = 1


def echo(given, allowance):
    if given.text == "stop":
        raise Stop("stopped", "It was told to.")
    if given.text == "dawdle":
        time.sleep(allowance.seconds)
    return given.text * given.times


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    with GeminiServer() as server:
        yield server


@pytest.fixture
def workspace(tmp_path, server):
    (tmp_path / "solver.toml").write_text(f"{server.config}retries = 0\nfallbacks = []")
    return Workspace.open(tmp_path)


def agent(workspace, **limits):
    ledger = Ledger.open(workspace)
    return Agent(
        Gateway(workspace, ledger),
        ledger,
        WORK,
        "talk",
        request=Request("Be brief.", ()),
        tools=[AgentTool("echo", "Repeats.", Echo, echo)],
        limits=AgentLimits(**limits),
    )


def saved(workspace):
    entries = Transcript.load(Ledger.open(workspace), WORK, "talk").entries
    return [(entry.speaker, entry.text) for entry in entries]


def test_the_models_parts_go_back_with_their_signatures(workspace, server):
    server.script(Turn("Thinking.", [("echo", {"text": "a"}), ("echo", {"text": 7})]), "Done.")
    assert agent(workspace).run("Go.") == Ending("finished", "Done.")
    assert server.asked[1].tool_results == ["a", "7"]
    assert server.asked[1].body["contents"][1]["parts"][1]["thoughtSignature"].startswith("-__-")


def test_a_wrong_call_is_explained_and_is_no_ending(workspace, server):
    server.script(Turn(calls=[("shout", {}), ("echo", {"times": "many"})]), "Done.")
    assert agent(workspace).run("Go.").name == "finished"
    unknown, wrong = server.asked[1].tool_results
    assert "no tool shout" in unknown
    assert "`text` is missing" in wrong


def test_a_conversation_goes_on_under_the_same_limits(workspace, server):
    server.script("First try.", "Second try.")
    talk = agent(workspace, max_steps=2)
    assert [talk.run(text).name for text in ("Go.", "A check failed.", "Again.")] == [
        *("finished", "finished", "step_limit")
    ]
    assert server.asked[-1].texts == ["Go.", "A check failed."]


def test_the_same_conversation_again_costs_no_request(workspace, server):
    server.script(call("echo", text="a"), "Done.")
    assert agent(workspace).run("Go.") == agent(workspace).run("Go.")
    assert len(server.asked) == 2


@pytest.mark.parametrize(
    ("reply", "limits", "ending"),
    [
        (call("echo", text="a"), {"max_steps": 3}, "step_limit"),
        (Turn(calls=[("echo", {"text": "a"})] * (MAX_CALLS_PER_STEP + 1)), {}, "step_limit"),
        (call("echo", text="dawdle"), {"max_time": "1s"}, "time_limit"),
        (call("echo", text="a", times=400), {"max_output_characters": 1000}, "output_limit"),
        (call("echo", text="stop"), {}, "stopped"),
        (CUT_SHORT, {}, "cut_short"),
        (BLOCKED_PROMPT, {}, "blocked"),
        (Turn(), {}, "empty_reply"),
    ],
)
def test_each_ending_has_a_name_and_a_transcript(workspace, server, reply, limits, ending):
    server.responder = lambda _: reply
    assert agent(workspace, **limits).run("Go.").name == ending
    assert len(server.asked) <= 3
    speaker, text = saved(workspace)[-1]
    assert (speaker, text.partition(":")[0]) == ("ending", ending)


def test_a_result_is_cut_and_holds_no_secret(workspace, server):
    server.script(call("echo", text=f"{KEY} ", times=1000), "Done.")
    agent(workspace, max_result_characters=500).run("Go.")
    [result] = server.asked[1].tool_results
    assert len(result) <= 500
    assert "output cut" in result
    assert KEY not in result + str(saved(workspace))


def test_the_transcript_is_saved_before_each_request(workspace, server):
    seen = []
    server.script(call("echo", text="a"))
    server.responder = lambda _: seen.extend(saved(workspace)) or OVERLOADED
    with pytest.raises(Unavailable):
        agent(workspace).run("Go.")
    assert seen == [
        ("system", "Be brief."),
        ("user", "Go."),
        ("call", 'echo {"text": "a"}'),
        ("result", "a"),
    ]
