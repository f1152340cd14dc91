"""The chat-completions protocol, as strict as DeepSeek and OpenAI, and two servers that bend it."""

import json
import re
import time

from tests.servers.loopback import Response
from tests.servers.scripted import KEY, Asked, ScriptedServer, Turn, call

__all__ = ["KEY", "ChatServer", "Turn", "call"]

MODELS = ("deepseek-flash", "deepseek-v4-pro")
REASONING = "Let me think."
USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 500,
    "total_tokens": 1500,
    "completion_tokens_details": {"reasoning_tokens": 200},
}


def error(status, message, **headers):
    body = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return Response(status, {"error": body}, headers)


NO_BALANCE = error(402, "Insufficient Balance")
USAGE_LIMIT = error(400, "You have reached your specified API usage limits.")
RATE_LIMITED = error(429, "Rate limit reached", **{"Retry-After": "0"})
OVERLOADED = error(503, "Server overloaded")
MODERATED = Response(
    403,
    {
        "error": {
            "code": 403,
            "message": "It requires moderation. Your input was flagged.",
            "metadata": {"reasons": ["violence"], "flagged_input": "a spending cap"},
        }
    },
)
EMPTY = Turn()
CUT_SHORT = Turn('{"rust_source": "pub struct Sol', finish="length")
INTERRUPTED = Turn("Half of", finish="insufficient_system_resource")


class ChatServer(ScriptedServer):
    """With `key=None` it is a local server that wants no key."""

    def __init__(self, *answers, models=MODELS, **options):
        super().__init__(*answers, models=models, **options)
        self.blank_lines = 0

    @property
    def config(self):
        """The `[model]` table of a workspace whose days use this server."""
        return f'[model]\nname = "{self.models[0]}"\n{self._keys}'

    @property
    def provider_config(self):
        """A table for this server beside the main provider."""
        return f"[providers.deepseek]\nmodels = {json.dumps(self.models)}\n{self._keys}"

    @property
    def environment(self):
        return {"DEEPSEEK_API_KEY": self.key}

    @property
    def _keys(self):
        return (
            f'provider = "openai_compatible"\nbase_url = "{self.url}/v1"\n'
            'key_env = "DEEPSEEK_API_KEY"\nretry_pause_seconds = 0\n'
        )

    def endless_blank_lines(self):
        """A reply that never starts, and never lets a read time out."""

        def trickle():
            while not self.closing.is_set():
                yield b"\n"
                time.sleep(0.02)

        return Response(200, trickle())

    def respond(self, request):
        sent = request.headers.get("Authorization")
        if self.key and sent != f"Bearer {self.key}":
            return error(401, f"Authentication Fails, Your api key: {sent} is invalid")
        if request.path == "/v1/models":
            return Response(200, {"object": "list", "data": [{"id": name} for name in self.models]})
        if request.path != "/v1/chat/completions":
            return Response(404, "<html>Not found</html>")
        asked = _read(request)
        self.asked.append(asked)
        if asked.model not in self.models:
            return error(400, "Model Not Exist")
        if fault := _effort_fault(asked) or _fault_in(asked) or self._own_fault_in(asked):
            return error(400, fault)
        answer = self.next_answer(asked)
        if isinstance(answer, Response):
            return answer
        body = json.dumps(self._completion(asked, answer))
        return Response(200, b"\n" * self.blank_lines + body.encode())

    def _own_fault_in(self, asked):
        return None

    def _completion(self, asked, turn):
        message = {"role": "assistant", "content": turn.text, "reasoning_content": REASONING}
        if turn.calls:
            message["tool_calls"] = [
                {
                    "id": f"call_{len(self.asked)}_{index}",
                    "type": "function",
                    "function": {
                        "name": name,
                        "arguments": args if isinstance(args, str) else json.dumps(args),
                    },
                }
                for index, (name, args) in enumerate(turn.calls)
            ]
        finish = turn.finish or ("tool_calls" if turn.calls else "stop")
        choice = {"index": 0, "message": message, "finish_reason": finish}
        usage = USAGE | {
            "prompt_tokens": max(USAGE["prompt_tokens"], _tokens(asked.body["messages"]))
        }
        return {"model": asked.model, "choices": [choice], "usage": usage}


class OpenRouterServer(ChatServer):
    """It signs each turn for its model, and wants the signature back with a tool's result."""

    def __init__(self, *answers):
        super().__init__(*answers, models=("google/gemini-3.8-flash", "openai/gpt-5.5"))

    @staticmethod
    def late_error(code, message):
        return Response(200, {"error": {"code": code, "message": message}})

    @staticmethod
    def broken_off(**error):
        choice = {"message": {"content": "Half"}, "finish_reason": "error", "error": error or None}
        return Response(200, {"choices": [choice], "usage": USAGE})

    def _completion(self, asked, turn):
        completion = super()._completion(asked, turn)
        message = completion["choices"][0]["message"]
        del message["reasoning_content"]
        message["reasoning_details"] = _signed(asked.model)
        return completion

    def _own_fault_in(self, asked):
        turns = [message for message in asked.body["messages"] if "tool_calls" in message]
        sent = [turn.get("reasoning_details") for turn in turns]
        if any(details not in (None, _signed(asked.model)) for details in sent):
            return "Corrupted thought signature."
        if asked.model.startswith("google/") and None in sent:
            return "Gemini models require OpenRouter reasoning details to be preserved."
        return None


class AnthropicServer(ChatServer):
    """It takes only a strict JSON schema."""

    def _own_fault_in(self, asked):
        wanted = asked.body.get("response_format")
        if wanted and wanted["type"] != "json_schema":
            return "response_format.type: Input should be 'json_schema'"
        if wanted and not wanted["json_schema"].get("strict"):
            return "response_format.json_schema.strict: Field required"
        if wanted and wanted["json_schema"]["schema"].get("additionalProperties") is not False:
            return "For 'object' type, 'additionalProperties' must be explicitly set to false"
        return None


class OllamaServer(ChatServer):
    """It drops the oldest messages that do not fit, then cuts the last, and answers as usual."""

    def __init__(self, *answers, context=4096):
        super().__init__(*answers, models=("qwen3:8b",), key=None)
        self.context = context

    def _completion(self, asked, turn):
        system, *rest = asked.body["messages"]
        while rest[1:] and _tokens([system, *rest]) > self.context:
            del rest[0]
        read = _tokens([system, *rest])
        usage = {"prompt_tokens": read if read <= self.context else self.context // 2 + 2}
        return super()._completion(asked, turn) | {
            "system_fingerprint": "fp_ollama",
            "usage": usage,
        }


def _signed(model):
    return [{"type": "reasoning.encrypted", "data": f"for {model}", "id": None, "index": 0}]


def _tokens(messages):
    return sum(4 + len(re.findall(r"\w+|\S", each["content"] or "")) for each in messages)


def _read(request):
    body = request.json

    def said_by(role):
        return [message["content"] for message in body["messages"] if message["role"] == role]

    system = "".join(said_by("system"))
    shape = system.rpartition("\n")[2] if "response_format" in body else "{}"
    return Asked(
        model=body["model"],
        system=system,
        texts=said_by("user"),
        tool_results=said_by("tool"),
        tools=[tool["function"]["name"] for tool in body.get("tools", [])],
        fields=list(json.loads(shape).get("properties", {})),
        body=body,
        headers=request.headers,
    )


def _fault_in(asked):
    if "response_format" in asked.body and "json" not in asked.text.lower():
        return "Prompt must contain the word 'json' to use 'response_format'."
    if re.match(r"gpt-5|.*-deployment", asked.model) and "max_tokens" in asked.body:
        return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    awaited = []
    for message in asked.body["messages"]:
        if message["role"] == "tool":
            if not awaited or message["tool_call_id"] != awaited.pop(0):
                return "A tool message must answer a call of the message before."
        elif awaited:
            break
        elif message["role"] == "assistant":
            awaited = [made["id"] for made in message.get("tool_calls", [])]
            if not (awaited or message["content"]):
                return "An assistant message needs content or tool_calls."
            thinks = asked.tools and asked.model.startswith("deepseek")
            if thinks and not message.get("reasoning_content"):
                return "The reasoning_content must be passed back."
    return "A tool call has no response." if awaited else None


def _effort_fault(asked):
    """A name that ends in `-deployment` is an Azure deployment of the newest model."""
    model, effort = asked.model, asked.body.get("reasoning_effort")
    if model.startswith("gpt-4") and effort:
        return "Unrecognized request argument supplied: reasoning_effort"
    refusal = f"Function tools with reasoning_effort are not supported for {model}."
    if asked.tools and model.startswith(("gpt-5.4", "gpt-5.5")) and effort not in (None, "none"):
        return f"{refusal} Please use /v1/responses instead."
    if asked.tools and re.match(r"gpt-5\.6|gpt-6|.*-deployment", model) and effort != "none":
        return f"{refusal} Use /v1/responses or set reasoning_effort to 'none'."
    return None
