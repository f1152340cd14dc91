import pytest
from pydantic import BaseModel

from solver_dagster.core.errors import BadInput, BadKey, ConfigError, Unavailable
from solver_dagster.core.models.messages import (
    MalformedReply,
    Tool,
    ToolResult,
    ToolResults,
    Usage,
    UserMessage,
)
from tests.servers import chat as faults
from tests.servers import gemini as gemini_faults
from tests.servers.chat import (
    MODELS,
    AnthropicServer,
    ChatServer,
    OllamaServer,
    OpenRouterServer,
    Turn,
    call,
)
from tests.servers.loopback import DROP, Response

FLASH, PRO = MODELS
READ = Tool("read", "Reads a file.", {"type": "object", "properties": {"path": {"type": "string"}}})


class Exam(BaseModel):
    python_source: str


def converse(desk, **options):
    messages = [UserMessage("Hello")]
    while (reply := desk.ask(*messages, tools=[READ], **options)).tool_calls:
        results = [ToolResult(made, f"read {made.arguments}") for made in reply.tool_calls]
        messages += [reply, ToolResults(results)]
    return reply


def test_a_structured_reply_after_blank_lines(desk, chat):
    chat.script({"python_source": "pass"})
    chat.blank_lines = 50

    reply = desk(chat.config + "max_output_tokens = 9000").ask(schema=Exam, request_id="r-1")

    assert reply.parse(Exam).python_source == "pass"
    assert reply.usage == Usage(input=1000, output=300, thinking=200, total=1500)
    [asked] = chat.asked
    assert (asked.fields, asked.body["max_tokens"]) == (["python_source"], 9000)
    assert asked.headers["X-Request-Id"] == "r-1"


@pytest.mark.parametrize("configured", ["json_object", "json_schema"])
def test_json_is_asked_for_once_more_in_the_form_that_the_server_names(
    desk, monkeypatch, configured
):
    with AnthropicServer(*[{"python_source": "pass"}] * 2) as server:
        monkeypatch.setenv("DEEPSEEK_API_KEY", server.key)
        here = desk(f'{server.config}response_format = "{configured}"')
        assert [here.ask(schema=Exam).parse(Exam).python_source for _ in "ab"] == ["pass"] * 2
    assert (len(server.asked), here.gateway.budget_of(FLASH).used) == (3, 2)


def test_a_deployment_gets_the_limit_under_the_name_that_it_asks_for(desk, chat):
    chat.models = ["books-deployment"]
    chat.script("Hi.")
    assert desk(chat.config + "max_output_tokens = 9000").ask().text == "Hi."
    assert [asked.body.get("max_completion_tokens") for asked in chat.asked] == [None, 9000]


def test_a_server_that_refuses_every_form_is_asked_once_in_each(desk, chat):
    chat.responder = lambda _: faults.error(400, "max_tokens, max_completion_tokens: unsupported")
    with pytest.raises(Unavailable, match="rejected"):
        desk(chat.config + "max_output_tokens = 9000").ask()
    assert len(chat.asked) == 2


def test_a_usage_limit_that_the_owner_set_is_no_balance(desk, chat):
    chat.script(faults.USAGE_LIMIT)
    with pytest.raises(Unavailable) as raised:
        desk(chat.config).ask()
    assert raised.value.reason == "no_balance"


def test_a_base_url_with_a_query_is_refused(desk, chat):
    with pytest.raises(BadInput, match=r"base_url.*api-version"):
        desk(chat.config.replace("/v1", "/v1?api-version=2025-04-01"))


def test_openais_models_get_the_limit_under_its_newer_name(desk, chat):
    chat.models = ["gpt-5.5"]
    chat.script("Hi.")
    desk(chat.config + "max_output_tokens = 9000").ask()
    assert chat.asked[0].body["max_completion_tokens"] == 9000


def test_only_what_was_asked_for_is_sent(desk, chat):
    chat.script("Hi.")
    desk(chat.config).ask()
    assert set(chat.asked[0].body) == {"model", "messages"}


def test_tool_calls_go_back_with_their_reasoning(desk, chat):
    chat.script(Turn(calls=[("read", {"path": "a"}), ("read", '{"path": ')]), "Done.")

    assert converse(desk(chat.config)).text == "Done."

    assert chat.asked[1].tool_results == ["read {'path': 'a'}", "read {}"]
    assert chat.asked[1].body["messages"][2]["reasoning_content"] == faults.REASONING


def test_text_in_parts_calls_with_no_id_and_null_counts_are_read(desk, chat):
    def completion(**message):
        counts = {"prompt_tokens": None, "completion_tokens": None}
        choice = {"message": message, "finish_reason": "stop"}
        return Response(200, {"choices": [choice], "usage": counts})

    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    calls = [{"function": {"name": "read", "arguments": {"path": path}}} for path in "ab"]
    parts = [{"type": "text", "text": "Do"}, thinking, {"type": "text", "text": "ne."}]
    chat.script(
        completion(content=[thinking], tool_calls=calls, reasoning_content=faults.REASONING),
        completion(content=parts),
    )

    assert converse(desk(chat.config)).text == "Done."

    turn, *results = chat.asked[1].body["messages"][-3:]
    assert turn["content"] == [thinking]
    assert [made["id"] for made in turn["tool_calls"]] == [it["tool_call_id"] for it in results]
    assert results[0]["tool_call_id"] != results[1]["tool_call_id"]


def test_a_conversation_can_pass_between_providers_and_back(desk, gemini, chat):
    gemini.script(call("read", path="a"), gemini_faults.OVERLOADED, "Done.")
    chat.script(call("read", path="b"), faults.OVERLOADED)
    config = f'{gemini.config}retries = 0\nfallbacks = ["{FLASH}"]\n'

    assert converse(desk(f"{config}{chat.provider_config}retries = 0")).text == "Done."

    both = ["read {'path': 'a'}", "read {'path': 'b'}"]
    assert chat.asked[-1].tool_results == gemini.asked[-1].tool_results == both


def test_a_named_model_goes_to_its_provider_while_the_day_stays_on_gemini(desk, gemini, chat):
    gemini.script("from Gemini")
    chat.script("from DeepSeek")
    here = desk(gemini.config + chat.provider_config)
    assert (here.ask(model=PRO).provider, here.ask().provider) == ("deepseek", "gemini")


@pytest.mark.parametrize(
    "fault",
    [faults.RATE_LIMITED, faults.OVERLOADED, DROP, Response(200, "<html>"), Response(200, {})],
)
def test_a_passing_fault_is_retried(desk, chat, fault):
    chat.script(fault, "done")
    assert desk(chat.config).ask().text == "done"


def test_geminis_fallbacks_do_not_apply(desk, chat):
    chat.responder = lambda _: faults.OVERLOADED
    with pytest.raises(Unavailable):
        desk(chat.config).ask()
    assert chat.asked_models == [FLASH] * 3


def test_an_interrupted_reply_is_retried_and_its_tokens_count(desk, chat):
    chat.script(faults.INTERRUPTED, "done")
    here = desk(chat.config)
    assert here.ask().text == "done"
    [spent] = here.gateway.spending()
    assert (spent.requests, spent.unanswered, spent.tokens.total) == (2, 1, 3000)


def test_endless_blank_lines_meet_the_deadline(desk, chat):
    chat.script(chat.endless_blank_lines())
    with pytest.raises(Unavailable) as failure:
        desk(chat.config + "timeout_seconds = 0.2\nretries = 0").ask()
    assert failure.value.reason == "timeout"


@pytest.mark.parametrize(
    ("answer", "finish"),
    [
        (faults.EMPTY, "empty"),
        (faults.CUT_SHORT, "cut_short"),
        (Turn(calls=[("read", '{"pa')], finish="length"), "cut_short"),
        (Turn(finish="content_filter"), "blocked"),
        (Turn("Half", finish="model_length"), "cut_short"),
        (Turn("Half", finish="function_call_filter: MALFORMED_FUNCTION_CALL"), "cut_short"),
        (Turn("Half", finish="SAFETY"), "blocked"),
        (Turn("Half", finish="a new word"), "blocked"),
        (Response(200, {"choices": [{"message": {"refusal": "I cannot."}}]}), "blocked"),
    ],
)
def test_an_unfinished_reply_can_be_repaired(desk, chat, answer, finish):
    chat.script(answer, "repaired")
    here = desk(chat.config)
    reply = here.ask(schema=Exam)
    assert (reply.finish, reply.tool_calls) == (finish, ())
    with pytest.raises(MalformedReply):
        reply.parse(Exam)
    assert here.ask(UserMessage("Hello"), reply, UserMessage("Again")).text == "repaired"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (faults.NO_BALANCE, "Insufficient Balance"),
        (
            Response(429, {"error": {"message": "No more.", "code": "insufficient_quota"}}),
            "No more",
        ),
        (Response(429, [gemini_faults.SPENDING_CAP.body]), "monthly spending cap"),
        (faults.error(403, "Key limit exceeded (total limit)"), "Key limit"),
        (OpenRouterServer.late_error(402, "Add more credits"), "402 Add more credits"),
        (OpenRouterServer.broken_off(code=402, message="Add more credits"), "Add more credits"),
    ],
)
def test_no_balance_is_neither_retried_nor_passed_to_a_fallback(desk, chat, fault, words):
    chat.script(fault)
    with pytest.raises(Unavailable, match=f"{words}.*top it up") as failure:
        desk(f'{chat.config}fallbacks = ["{PRO}"]').ask()
    assert (failure.value.reason, len(chat.asked)) == ("no_balance", 1)


@pytest.mark.parametrize(
    "choice",
    [
        {"finish_reason": "content_filter: RECITATION"},
        {"finish_reason": "RECITATION", "message": {"content": "Half"}},
        {"finish_reason": "error", "native_finish_reason": "RECITATION", "message": {}},
    ],
)
def test_a_recitation_goes_to_the_next_model_in_any_spelling(desk, chat, choice):
    chat.script(Response(200, {"choices": [choice]}), "done")
    assert desk(f'{chat.config}fallbacks = ["{PRO}"]').ask().text == "done"
    assert chat.asked_models == [FLASH, PRO]


@pytest.mark.parametrize(
    "host", ["127.0.0.1:80a0", "127.0.0.1:99999", "a..invalid", "a\\n.invalid"]
)
def test_a_mistyped_address_is_refused_with_the_settings(desk, host):
    with pytest.raises(ConfigError, match="base_url"):
        desk(f'[model]\nbase_url = "http://{host}/v1"')


def test_an_unknown_model_gives_way_to_its_fallback(desk, chat):
    here = desk(f'{chat.config}fallbacks = ["{PRO}"]')
    chat.models.remove(FLASH)
    chat.script("done")
    assert here.ask().model == PRO
    assert here.gateway.budget_of(FLASH).refusal == "model_retired"


def test_a_refused_key_is_named_and_not_shown(desk, chat, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "a-wrong-key-0123")
    with pytest.raises(BadKey, match=r"\[secret\].*check DEEPSEEK_API_KEY"):
        desk(chat.config).ask()


def test_a_local_server_needs_no_key(desk):
    with ChatServer("done", key=None) as local:
        here = desk(local.config)
        assert here.ask().text == "done"
        assert here.gateway.listed_models()[0].models == MODELS
    assert "Authorization" not in local.requests[0].headers


@pytest.mark.parametrize(
    ("model", "effort", "sent"),
    [
        ("gpt-5.2", "high", ["high", "high"]),
        ("gpt-5.4", "high", [None, None]),
        ("gpt-5.5", "none", ["none", "none"]),
        ("gpt-5.6-terra", None, ["none", "none"]),
        ("gpt-6", "xhigh", ["none", "none"]),
        ("our-deployment", "high", ["high", "none", "none"]),
        ("google/gemini-3.5-flash-lite", None, ["high", "high"]),
        ("gpt-4o", "low", ["low", None, None]),
    ],
)
def test_tools_go_with_an_effort_that_the_model_takes(desk, chat, caplog, model, effort, sent):
    chat.models = [model]
    chat.script(call("read", path="a"), "Done.")
    reply = converse(desk(chat.config + (f'effort = "{effort}"' if effort else "")))
    assert [asked.body.get("reasoning_effort") for asked in chat.asked] == sent
    assert (reply.text, reply.effort) == ("Done.", sent[-1])
    assert caplog.text.count("refuses the effort") == (effort not in (None, sent[-1]))


def test_without_tools_the_effort_stands(desk, chat):
    chat.models = ["gpt-5.6"]
    chat.script("Done.")
    assert desk(chat.config).ask(effort="xhigh").effort == "xhigh"


def test_a_server_can_be_given_the_schema_itself(desk, chat):
    chat.script({"python_source": "pass"})
    desk(chat.config + 'response_format = "json_schema"').ask(schema=Exam)
    sent = chat.asked[0].body["response_format"]
    assert (sent["type"], sent["json_schema"]["schema"]) == (
        "json_schema",
        Exam.model_json_schema(),
    )


def test_reasoning_details_go_back_to_the_model_that_signed_them_only(desk, monkeypatch):
    answers = call("read", path="a"), call("read", path="b"), faults.OVERLOADED, "Done."
    with OpenRouterServer(*answers) as router:
        monkeypatch.setenv("DEEPSEEK_API_KEY", router.key)
        first, second = router.models
        reply = converse(desk(f'{router.config}retries = 0\nfallbacks = ["{second}"]'))
    assert (reply.text, router.asked_models) == ("Done.", [first, first, first, second])


@pytest.mark.parametrize(
    ("fault", "reason", "words", "requests"),
    [
        (OpenRouterServer.late_error(429, "Upstream is busy"), "rate_limited", "is busy", 3),
        (OpenRouterServer.late_error("server_error", "Oops"), "model_unavailable", "Oops", 3),
        (OpenRouterServer.late_error(400, "Too long"), "request_rejected", "Too long", 1),
        (OpenRouterServer.broken_off(code=502, message="Hung up"), "interrupted", "Hung up", 3),
        (OpenRouterServer.broken_off(), "interrupted", "broke off", 3),
        (faults.MODERATED, "request_rejected", "moderation refused.*was flagged", 1),
        (
            Response(
                400, {"error": {"message": "Provider returned error", "metadata": {"raw": "Why"}}}
            ),
            "request_rejected",
            "error: Why",
            1,
        ),
        (faults.error(403, "Request blocked: prompt injection"), "request_rejected", "blocked", 1),
        (faults.error(404, "No endpoints found that support tools"), "request_rejected", "tool", 1),
        (faults.error(429, "Rate limit exceeded: free-models-per-day"), "quota_spent", "daily", 1),
        (faults.error(429, "Tokens per day", **{"Retry-After": "90"}), "rate_limited", "day", 1),
        (Response(429, [gemini_faults.PER_DAY.body]), "quota_spent", "daily", 1),
        (Response(429, [gemini_faults.NO_QUOTA.body]), "no_quota", "no quota", 1),
        (Response(400, [gemini_faults.WRONG_COUNTRY.body]), "account_not_served", "location", 1),
        (Response(504, [gemini_faults.DEADLINE.body]), "timeout", "`timeout_seconds`", 1),
        (Response(404, "404 page not found"), "model_retired", "check `base_url`", 1),
        (Turn("half a pair: \ud83d"), "unreadable_reply", "lone surrogate", 3),
        (Response(200, {"error": "No model is loaded"}), "model_unavailable", "is loaded", 3),
    ],
)
def test_an_error_is_read_wherever_it_stands(desk, chat, fault, reason, words, requests):
    chat.always[FLASH] = fault
    with pytest.raises(Unavailable, match=words) as failure:
        desk(chat.config).ask()
    assert (failure.value.reason, len(chat.asked)) == (reason, requests)


@pytest.mark.parametrize(("words", "context"), [(3000, 4096), (5000, 8192)])
def test_a_prompt_that_fits_ollamas_context_is_answered(desk, words, context):
    with OllamaServer("done", context=context) as ollama:
        padded = UserMessage("word " * words + " " * 50_000)
        assert desk(ollama.config).ask(padded).text == "done"


def test_an_answer_to_a_prompt_that_ollama_cut_is_not_used(desk):
    with OllamaServer("blind", call("read", path="a"), "blind") as ollama:
        here = desk(ollama.config)
        with pytest.raises(
            Unavailable, match=r"read 2,050 tokens.*OLLAMA_CONTEXT_LENGTH"
        ) as failure:
            here.ask(UserMessage("word " * 5000), step="long")
        assert failure.value.reason == "context_too_small"

        task = UserMessage("(((( " * 1000)  # Many more tokens than it seems to have.
        reply = here.ask(task, tools=[READ])
        result = ToolResults([ToolResult(reply.tool_calls[0], "word " * 500)])
        with pytest.raises(Unavailable, match="already had 4,011"):
            here.ask(task, reply, result, tools=[READ])


def test_another_server_that_counts_too_few_tokens_gets_a_warning(desk, chat, caplog):
    choice = {"message": {"content": "done"}}
    chat.script(Response(200, {"choices": [choice], "usage": {"prompt_tokens": 512}}))
    assert desk(chat.config).ask(UserMessage("word " * 5000)).text == "done"
    assert "context may be too small" in caplog.text
