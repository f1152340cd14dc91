"""A real server with a real model, which is too small to solve anything.

So these hold the protocol, and that nonsense ends in a named outcome with nothing delivered.
"""

import tomllib

import pytest
import tomlkit
from pydantic import BaseModel

from solver_dagster.core.errors import Unavailable
from solver_dagster.core.models import gateway, truncation
from solver_dagster.core.models.messages import (
    Reply,
    Request,
    Tool,
    ToolCall,
    ToolResult,
    ToolResults,
    UserMessage,
)
from solver_dagster.problems import samples
from tests.agents.routines.office import DUTY, MANIFEST
from tests.manual import example

pytestmark = pytest.mark.timeout(3600)

SETTINGS = tomllib.loads(example("models", "127.0.0.1:8080"))["model"]
MODEL = SETTINGS["name"]
FRANCE = UserMessage("What is the capital of France?")


class City(BaseModel):
    name: str


@pytest.fixture
def local(world, llama):
    world.env.clear()  # There is no key.
    own = {"base_url": f"{llama}/v1", "max_output_tokens": 48, "timeout_seconds": 1800}
    world.configure(model=SETTINGS | own)
    return world


def ask(world, *messages, **options):
    request = Request("", messages, **options)
    return gateway.Gateway(world.workspace, world.ledger).ask_afresh(request, "step")


def write(path, table):
    path.parent.mkdir(parents=True)
    path.write_text(tomlkit.dumps(table))


def test_text_structured_output_and_the_catalogue(local):
    reply = ask(local, FRANCE)
    assert (reply.model, reply.usage.total) == (MODEL, reply.usage.input + reply.usage.output)
    assert "Paris" in reply.text
    assert ask(local, FRANCE, schema=City).parse(City).name
    assert local.solver("check-models", "--json").lines[0]["listed"]


def test_a_conversation_with_a_tools_result_is_accepted(local):
    tool = Tool("atlas", "Finds a capital.", {"type": "object", "properties": {}})
    call = ToolCall(id="call-1", name="atlas", arguments={})
    turn = Reply(tool_calls=(call,), model="other", requested_model="other", provider="other")
    reply = ask(local, FRANCE, turn, ToolResults([ToolResult(call, "Paris")]), tools=[tool])
    assert reply.usage.input > ask(local, FRANCE, tools=[tool]).usage.input


def test_a_whole_prompt_is_not_taken_for_a_cut_one(local, monkeypatch):
    monkeypatch.setattr(truncation, "_SMALLEST_CONTEXT", 0)
    local.configure(model={"max_output_tokens": 1})
    messages = [UserMessage(samples.solution("count-lit-lamps"))]
    assert truncation.shortfall(Request("", messages), ask(local, *messages)) is None


def test_a_prompt_beyond_the_context_is_refused_in_the_servers_words(local):
    with pytest.raises(Unavailable, match="exceeds the available context size") as failure:
        ask(local, UserMessage("word " * 9000))
    assert failure.value.reason == "request_rejected"


def test_a_day_shows_progress_fails_by_name_and_publishes_nothing(local, monkeypatch):
    monkeypatch.setattr(gateway, "REPORT_EVERY_SECONDS", 1)
    result = local.solver("run", "--json")
    [record] = result.lines
    assert (result.status, record["outcome"]) == (1, "failed")
    assert record["reason"] in ("no_usable_exam", "out_of_attempts")
    assert f"Waiting for {MODEL}" in result.stderr
    assert "`max_output_tokens`, which is 48" in local.solver("show", "today").stdout
    assert "main" not in local.remote.heads()


def test_a_duty_ends_by_name_and_changes_nothing(local):
    folder = local.root / "departments" / "finance"
    write(folder / "ledger.toml", {"total": 1})
    write(local.root / "duties" / "reconcile.toml", DUTY | {"produces": ["report.md"]})
    result = local.solver("duty", "run", "reconcile", "--json")
    [run] = result.lines
    assert (result.status, run["model"]) == (1, MODEL)
    assert run["ending"] in ("criteria_not_met", "cut_short", "empty_reply")
    assert [path.name for path in folder.iterdir()] == ["ledger.toml"]


def test_a_task_gets_its_reply_or_says_why_not(local):
    path = local.root / "automations" / "brief" / "automation.toml"
    asked = {"id": "brief", "model": MODEL, "prompt": FRANCE.text, "reasoning_effort": "low"}
    write(path, MANIFEST | asked)
    status = local.solver("automation", "run", "brief", "--online").status
    [run] = local.solver("automation", "show", "brief", "--json").lines
    assert (status, run["ending"]) in ((0, "finished"), (1, "cut_short"))
    assert run["model"] == MODEL
    assert run["tokens"] > 0
    assert run["ending"] == "finished" or "`max_output_tokens`" in run["text"]


def test_the_doctor_finds_that_this_model_calls_no_tools(local):
    result = local.solver("doctor", "--online")
    assert f"ok    {MODEL} (JSON)" in result.stdout
    assert f"MEND  {MODEL} (tools)" in result.stdout
    assert "needs no key" in result.stdout
    assert result.status == 1
