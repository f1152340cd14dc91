import logging
import threading

import pytest
from pydantic import BaseModel

from solver_dagster.core import clock
from solver_dagster.core.errors import BadKey, QuotaSpent, Unavailable, WorkFailed
from solver_dagster.core.models import gateway
from solver_dagster.core.models.messages import (
    MalformedReply,
    Tool,
    ToolResult,
    ToolResults,
    Usage,
    UserMessage,
)
from tests.servers import gemini as faults
from tests.servers.gemini import MODELS, Turn, call
from tests.servers.loopback import DROP, HANG, Response

FIRST, SECOND, LAST = MODELS
READ = Tool("read", "Reads a file.", {"type": "object", "properties": {"path": {"type": "string"}}})


class Solution(BaseModel, extra="forbid"):
    rust_source: str
    explanation: str


def results(reply):
    return ToolResults([ToolResult(made, f"text of {made.arguments}") for made in reply.tool_calls])


def test_a_structured_reply_is_parsed_and_described(desk, gemini):
    gemini.script({"rust_source": "fn f() {}", "explanation": "Nothing to it."})
    gemini.routes[FIRST] = "gemini-3.8-flash-002"

    reply = desk(gemini.config).ask(schema=Solution, request_id="automation-relatório")

    assert reply.parse(Solution).rust_source == "fn f() {}"
    assert (reply.model, reply.requested_model) == ("gemini-3.8-flash-002", FIRST)
    assert reply.usage == Usage(input=900, output=400, thinking=1200, total=2500)
    [asked] = gemini.asked
    assert (asked.system, asked.texts) == ("Be brief.", ["Hello"])
    assert asked.fields == ["rust_source", "explanation"]
    assert asked.headers["X-Request-Id"] == "automation-relat%C3%B3rio"


def test_an_alias_is_not_taken_for_a_retired_model(desk, gemini):
    gemini.models.append("gemini-flash-latest")
    gemini.script("done")
    assert desk(gemini.config).ask(model="gemini-flash-latest").text == "done"


def test_a_step_is_paid_for_once(desk, gemini):
    gemini.script("one", "two")
    first = desk(gemini.config).ask(step="exam")
    assert desk(gemini.config).ask(step="exam") == first
    assert len(gemini.asked) == 1


@pytest.mark.parametrize(
    ("effort", "level"), [("minimal", "LOW"), ("medium", "MEDIUM"), ("xhigh", "HIGH")]
)
def test_effort_becomes_the_nearest_thinking_level(desk, gemini, effort, level):
    gemini.script("done")
    reply = desk(gemini.config + 'effort = "high"').ask(effort=effort)
    assert [*gemini.asked[0].body["generationConfig"]["thinkingConfig"].values()] == [level]
    assert reply.effort == level.lower()


def test_signed_parts_go_back_unchanged_after_a_trip_through_the_ledger(desk, gemini):
    arguments = {"path": "é", "nested_key": {"keep_none": None, "list": [1, 2.5, None]}}
    gemini.script(Turn("Looking.", [("read", arguments), ("read", {"path": "b"})]), "Both read.")
    desk(gemini.config).ask(step="1", tools=[READ])

    again = desk(gemini.config)
    stored = again.ask(step="1", tools=[READ])
    final = again.ask(UserMessage("Hello"), stored, results(stored), tools=[READ])

    assert [made.arguments for made in stored.tool_calls] == [arguments, {"path": "b"}]
    assert len({made.id for made in stored.tool_calls}) == 2
    assert (final.text, final.model) == ("Both read.", FIRST)
    sent_back = gemini.asked[1].body["contents"][1]["parts"]
    assert sent_back[1]["functionCall"] == {"name": "read", "args": arguments}
    assert sent_back[1]["thoughtSignature"] != faults.STAND_IN_SIGNATURE
    assert gemini.asked[1].tools == ["read"]


def test_a_fallback_takes_over_a_conversation_and_keeps_it(desk, gemini):
    gemini.script(call("read", path="a"), faults.OVERLOADED, call("read", path="b"), "Done.")
    here, messages = desk(gemini.config + "retries = 0"), [UserMessage("Hello")]

    while (reply := here.ask(*messages, tools=[READ])).tool_calls:
        messages += [reply, results(reply)]

    assert gemini.asked_models == [FIRST, FIRST, SECOND, SECOND]
    assert gemini.asked[-1].tool_results == ["text of {'path': 'a'}", "text of {'path': 'b'}"]
    assert (reply.text, reply.model, reply.requested_model) == ("Done.", SECOND, FIRST)


@pytest.mark.parametrize(
    "fault",
    [
        faults.OVERLOADED,
        faults.PER_MINUTE,
        faults.HTML,
        DROP,
        Response(502, "<html>Bad gateway</html>"),
        Response(429, "slow down"),
        Response(503, ["not", "an object"]),
        Response(500, {"error": "text"}),
        Response(200, b""),
        Response(200, {"candidates": []}),
        Response(200, {"candidates": "none"}),
        Response(200, [1, 2]),
        Response(200, b"[" * 100_000),
        Response(200, b"\xff\xfe"),
    ],
)
def test_a_passing_fault_is_retried_on_the_same_model(desk, gemini, fault):
    gemini.script(fault, "done")
    assert desk(gemini.config).ask().text == "done"
    assert gemini.asked_models == [FIRST, FIRST]


def test_a_request_that_timed_out_is_not_paid_for_again(desk, gemini):
    assert desk(gemini.config).workspace.settings.model.timeout_seconds == 600
    gemini.always[FIRST] = HANG
    here = desk(gemini.config + "timeout_seconds = 0.2")
    with pytest.raises(Unavailable, match=r"within 0\.2 seconds.*`timeout_seconds`") as failure:
        here.ask(model=FIRST)
    assert (failure.value.reason, here.gateway.spending()[0].requests) == ("timeout", 1)


def test_a_long_wait_is_reported_while_it_lasts(desk, gemini, monkeypatch, caplog):
    reported = threading.Event()
    monkeypatch.setattr(gateway, "REPORT_EVERY_SECONDS", 0.05)
    monkeypatch.setattr(gateway.logger, "filters", [lambda _: reported.set() or True])
    caplog.set_level(logging.INFO, gateway.logger.name)
    gemini.responder = lambda _: "done" if reported.wait(60) else "nothing was reported"
    assert desk(gemini.config).ask().text == "done"
    assert f"Waiting for {FIRST}" in caplog.text


def test_retries_are_bounded_and_then_each_fallback_is_tried(desk, gemini):
    gemini.responder = lambda _: faults.OVERLOADED
    with pytest.raises(Unavailable, match="high demand") as failure:
        desk(gemini.config + "retries = 1").ask()
    assert gemini.asked_models == [FIRST, FIRST, SECOND, SECOND, LAST, LAST]
    assert (failure.value.reason, failure.value.not_before) == ("model_unavailable", None)


@pytest.mark.parametrize("fault", [faults.RETIRED, faults.PER_DAY, faults.NO_QUOTA])
def test_a_model_that_is_turned_down_is_passed_over_for_the_day(desk, gemini, fault):
    gemini.always[FIRST] = fault
    gemini.script("one", "two")
    assert [desk(gemini.config).ask().model for _ in range(2)] == [SECOND, SECOND]
    assert gemini.asked_models == [FIRST, SECOND, SECOND]


def test_a_long_rate_limit_is_not_slept_through(desk, gemini):
    gemini.script(faults.quota("Minute", delay="7200s"))
    with pytest.raises(Unavailable) as failure:
        desk(gemini.config).ask(model=FIRST)
    assert failure.value.reason == "rate_limited"
    assert 3600 < (failure.value.not_before - clock.now()).total_seconds() <= 7200


def test_spent_quotas_wait_for_the_reset_unless_the_provider_relents(desk, gemini):
    gemini.script(faults.RETIRED, faults.PER_DAY, faults.NO_QUOTA, "paid for")
    here = desk(gemini.config)

    with pytest.raises(QuotaSpent) as failure:
        here.ask()
    assert failure.value.not_before == here.gateway.next_reset()
    assert not here.gateway.has_room(1, may_use_reserve=True)

    assert here.ask().text == "paid for"
    assert [each.refusal for each in here.gateway.budget()] == [None, "quota_spent", "no_quota"]


def test_when_all_models_are_retired_the_error_names_the_mend(desk, gemini):
    gemini.models.clear()
    with pytest.raises(Unavailable, match="solver maintain-models") as failure:
        desk(gemini.config).ask()
    assert failure.value.reason == "model_retired"


def test_a_named_model_has_no_fallback(desk, gemini):
    gemini.script(faults.PER_DAY, "unused")
    with pytest.raises(QuotaSpent):
        desk(gemini.config).ask(model=SECOND)
    assert gemini.asked_models == [SECOND]


@pytest.mark.parametrize("fault", [faults.BAD_KEY, faults.DENIED])
def test_a_refused_key_ends_everything_at_once(desk, gemini, fault):
    gemini.script(fault)
    with pytest.raises(BadKey, match="check GEMINI_API_KEY"):
        desk(gemini.config).ask()
    assert len(gemini.requests) == 1


def test_a_missing_key_costs_no_request_and_another_variable_is_not_used(desk, gemini, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    monkeypatch.setenv("GOOGLE_API_KEY", gemini.key)
    here = desk(gemini.config)
    with pytest.raises(BadKey, match="GEMINI_API_KEY is not set"):
        here.ask()
    assert gemini.requests == here.gateway.spending() == []


def test_a_rejected_request_is_not_repeated_and_its_message_is_made_safe(desk, gemini):
    gemini.always[FIRST] = faults.error(400, "INVALID_ARGUMENT", f"\x1b[2J bad {gemini.key}")
    with pytest.raises(Unavailable, match=r"400 \[2J bad \[secret\]") as failure:
        desk(gemini.config).ask(model=FIRST)
    assert (failure.value.reason, len(gemini.asked)) == ("request_rejected", 1)


@pytest.mark.parametrize(
    ("answer", "finish"),
    [
        (faults.CUT_SHORT, "cut_short"),
        (faults.CONTINUATION, "cut_short"),
        (Turn(calls=[("read", {})], finish="MAX_TOKENS"), "cut_short"),
        (faults.NO_CONTENT, "blocked"),
        (faults.BLOCKED_PROMPT, "blocked"),
        (Turn('{"rust_source": "", "explanation": ""}', finish="SOMETHING_NEW"), "blocked"),
        (Turn(), "empty"),
    ],
)
@pytest.mark.filterwarnings("ignore:SOMETHING_NEW")
def test_an_unfinished_reply_is_one_request_and_can_be_repaired(desk, gemini, answer, finish):
    gemini.script(answer, "repaired")
    here = desk(gemini.config)

    reply = here.ask(schema=Solution)

    assert (reply.finish, reply.tool_calls, len(gemini.asked)) == (finish, (), 1)
    with pytest.raises(MalformedReply) as malformed:
        reply.parse(Solution)
    repair = here.ask(UserMessage("Hello"), reply, UserMessage(str(malformed.value)))
    assert (repair.text, repair.model) == ("repaired", FIRST)


def test_text_that_is_not_unicode_does_not_crash(desk, gemini):
    gemini.script("half a pair: \ud83d", "whole")
    assert desk(gemini.config).ask().text == "whole"
    gemini.responder = lambda _: "half a pair: \ud83d"
    with pytest.raises(Unavailable, match="lone surrogate"):
        desk(gemini.config).ask(step="again")


def test_the_catalogue_is_read_to_its_last_page(desk, gemini):
    gemini.embedding_models = ["gemini-embedding-2"]
    gemini.faults.append(faults.OVERLOADED)
    [listing] = desk(gemini.config).gateway.listed_models()
    assert listing.models == MODELS


def test_a_catalogue_whose_pages_never_end_is_given_up_on(desk, gemini):
    gemini.faults.extend([Response(200, {"nextPageToken": "again"})] * 100)
    with pytest.raises(Unavailable, match="pages"):
        desk(gemini.config).gateway.listed_models()


@pytest.mark.parametrize(
    ("fault", "reason", "words"),
    [
        (faults.NO_CREDIT, "no_balance", "402 Your prepayment credits are depleted"),
        (faults.NO_CREDIT_AS_429, "no_balance", "429 Your prepayment credits are depleted"),
        (faults.SPENDING_CAP, "no_balance", "monthly spending cap"),
        (faults.WRONG_COUNTRY, "account_not_served", "location is not supported"),
    ],
)
def test_what_only_the_owner_can_mend_stops_at_once(desk, gemini, fault, reason, words):
    gemini.script(fault)
    here = desk(gemini.config)
    with pytest.raises(Unavailable, match=words) as failure:
        here.ask()
    assert (failure.value.reason, len(gemini.asked)) == (reason, 1)
    assert here.gateway.budget_of(FIRST).used == 0


def test_a_recitation_goes_to_the_next_model_and_is_returned_if_none_does_better(desk, gemini):
    gemini.script(faults.RECITATION, "in my own words")
    here = desk(gemini.config)
    reply = here.ask()
    assert (reply.text, reply.model, reply.requested_model) == ("in my own words", SECOND, FIRST)

    gemini.script(faults.RECITATION, faults.RECITATION, faults.PER_DAY)
    assert "withheld the reply (RECITATION)" in here.ask().fault
    assert gemini.asked_models == [FIRST, SECOND, FIRST, SECOND, LAST]


@pytest.mark.parametrize(
    ("model", "effort", "sent"),
    [
        (FIRST, None, [None]),
        (LAST, None, ["HIGH"]),
        (LAST, "none", ["LOW"]),
        ("gemini-2.5-flash-lite", None, [None]),
        ("gemini-2.5-flash", "high", ["HIGH", None]),
    ],
)
def test_flash_lite_is_told_to_think_and_an_old_model_is_not(desk, gemini, model, effort, sent):
    gemini.models.append(model)
    gemini.script("done")
    assert desk(gemini.config).ask(model=model, effort=effort).text == "done"
    configs = [asked.body.get("generationConfig", {}) for asked in gemini.asked]
    assert [next(iter(each.get("thinkingConfig", {}).values()), None) for each in configs] == sent


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("max_output_tokens = 1600", "`max_output_tokens`, which is 1600"),
        ("max_output_tokens = 9000", "the server's context"),
        ("", "the server's context and `max_output_tokens`"),
    ],
)
def test_a_reply_cut_at_the_limit_names_the_setting(desk, gemini, setting, said):
    gemini.script(faults.CUT_SHORT)
    with pytest.raises(MalformedReply, match=f"1,600 tokens, 1,200 of them thinking.*{said}"):
        desk(gemini.config + setting).ask(schema=Solution).parse(Solution)


def test_a_lone_surrogate_is_named_in_a_prompt_and_replaced_in_a_tools_result(desk, gemini):
    here = desk(gemini.config)
    with pytest.raises(WorkFailed, match=r"lone surrogate U\+D83D after 'Smile: '"):
        here.ask(UserMessage("Smile: \ud83d"))
    assert gemini.requests == here.gateway.spending() == []

    gemini.script(call("read", path="."), "done")
    reply = here.ask(tools=[READ])
    listing = ToolResults([ToolResult(reply.tool_calls[0], "caf\udce9.csv")])
    here.ask(UserMessage("Hello"), reply, listing, tools=[READ])
    assert gemini.asked[1].tool_results == ["caf\ufffd.csv"]
