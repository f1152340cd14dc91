"""The chat-completions protocol of OpenAI, DeepSeek and most local servers."""

import json
import logging
from typing import Any, TypeVar
from uuid import uuid4

import httpx
from pydantic import BaseModel, Field, JsonValue, TypeAdapter, ValidationError

from solver_dagster.core.errors import Unavailable
from solver_dagster.core.models.chat_form import Form
from solver_dagster.core.models.client import (
    CONTEXT_TOO_SMALL,
    NO_REPLY,
    Interrupted,
    finish_of,
    unreadable,
)
from solver_dagster.core.models.failures import failure_in
from solver_dagster.core.models.messages import (
    Message,
    Reply,
    Request,
    ToolCall,
    Usage,
    UserMessage,
)
from solver_dagster.core.models.providers import Provider
from solver_dagster.core.models.truncation import shortfall
from solver_dagster.core.network import BoundedClient, Transient, retry_after

_Body = TypeVar("_Body", bound=BaseModel)
_JSON: TypeAdapter[Any] = TypeAdapter(Any)
_ARGUMENTS = TypeAdapter(dict[str, Any])
_INTERRUPTED = ("insufficient_system_resource", "abort", "aborted", "error")
_OLLAMA = "fp_ollama"

logger = logging.getLogger(__name__)


class _Function(BaseModel, extra="allow"):
    name: str
    arguments: JsonValue = "{}"


class _ChatCall(BaseModel, extra="allow"):
    id: str = Field(default_factory=lambda: f"call_{uuid4().hex}")  # Some local servers give none.
    type: str = "function"
    function: _Function


class _Part(BaseModel, extra="allow"):
    type: str
    text: str | None = None


class _ChatMessage(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[JsonValue] | None = None
    tool_calls: list[_ChatCall] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):  # Mistral's thinking is a part of its own.
            return "".join(part.text or "" for part in self.content if part.type == "text")
        return self.content or ""


class _ChatChoice(BaseModel):
    message: _ChatMessage | None = None
    finish_reason: str | None = None
    native_finish_reason: str | None = None
    error: JsonValue = None

    @property
    def ending(self) -> str:
        if "RECITATION" in (self.native_finish_reason or ""):  # Whatever a router made of it.
            return "RECITATION"
        return "refusal" if self.message and self.message.refusal else self.finish_reason or ""


class _OutputDetails(BaseModel):
    reasoning_tokens: int | None = None


class _TokenCounts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    completion_tokens_details: _OutputDetails | None = None


class _Completion(BaseModel):
    model: str | None = None
    system_fingerprint: str | None = None
    choices: list[_ChatChoice] = Field(min_length=1)
    usage: _TokenCounts | None = None


class _ListedModel(BaseModel):
    id: str


class _ModelList(BaseModel):
    data: list[_ListedModel]


class ChatClient:
    def __init__(self, provider: Provider, forms: dict[str, Form]) -> None:
        """`forms` remembers, by model, how the server has asked for its requests."""
        self._provider, self._forms = provider, forms
        key = provider.key()
        self._http = BoundedClient(
            provider.name,
            timeout_seconds=provider.settings.timeout_seconds,
            base_url=provider.base_url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
        )

    def send(self, model: str, request: Request) -> Reply:
        completion = self._read(self._post(model, request), _Completion)
        choice, usage = completion.choices[0], _usage(completion.usage or _TokenCounts())
        turn, ending = choice.message or _ChatMessage(), choice.ending
        if choice.error:
            failure = failure_in(200, {"error": choice.error}, self._provider)
            raise Interrupted(str(failure), usage) if isinstance(failure, Transient) else failure
        if ending in _INTERRUPTED:
            raise Interrupted(f"{self._provider.name} broke off the reply ({ending})", usage)
        if not (choice.message or ending):
            raise unreadable(self._provider)
        calls = tuple(_tool_call(call) for call in turn.tool_calls or ())
        finish = finish_of(ending, has_content=bool(turn.text.strip() or calls))
        whole = finish == "complete"
        reply = Reply(
            text=turn.text,
            tool_calls=calls if whole else (),
            finish=finish,
            finish_detail=choice.native_finish_reason or ending,
            model=completion.model or model,
            requested_model=model,
            sent_to=model,
            provider=self._provider.name,
            usage=usage,
            effort=request.effort,
            native=turn.model_dump(exclude_none=True) if whole else None,
        )
        self._check_whole_prompt(request, reply, completion.system_fingerprint)
        return reply

    def list_models(self) -> list[str]:
        return [entry.id for entry in self._read(self._http.get("models"), _ModelList).data]

    def close(self) -> None:
        self._http.close()

    def _post(self, model: str, request: Request) -> httpx.Response:
        """Asks again in the form that a refusal names, which no server charges for."""
        form, tried = self._forms.get(model) or Form.usual(self._provider, model), set()
        while form not in tried:
            tried.add(form)
            payload = self._payload(model, request, form)
            response = self._http.post(
                "chat/completions", json=payload, headers=request.request_header
            )
            if response.status_code not in (400, 422):
                self._forms[model] = form
                break
            form = form.as_asked(response.text)
        return response

    def _check_whole_prompt(self, request: Request, reply: Reply, fingerprint: str | None) -> None:
        if not (evidence := shortfall(request, reply)):
            return
        if fingerprint == _OLLAMA:
            raise Unavailable(
                f"Ollama cut the prompt to fit its context: {reply.sent_to} {evidence}. Start it "
                "with a larger one, as in `OLLAMA_CONTEXT_LENGTH=32768 ollama serve`",
                reason=CONTEXT_TOO_SMALL,
            )
        # Another server may only count differently, for instance without what it had cached.
        logger.warning("%s %s; its server's context may be too small", reply.sent_to, evidence)

    def _payload(self, model: str, request: Request, form: Form) -> dict[str, Any]:
        system = request.system
        if request.schema:
            # JSON mode promises no shape, and is refused unless the prompt has the word "json".
            shape = json.dumps(request.schema.model_json_schema())
            system += f"\n\nReply with one json object that matches this JSON schema:\n{shape}"
        messages = [{"role": "system", "content": system.strip()}] if system else []
        messages += [turn for message in request.messages for turn in self._turns(message, model)]
        if request.tools and "deepseek" in model.lower():
            # With tools, it refuses an earlier turn with no reasoning, such as another model's.
            for turn in messages:
                if turn["role"] == "assistant":
                    turn.setdefault("reasoning_content", "(not recorded)")
        payload = {
            "model": model,
            "messages": messages,
            "response_format": request.schema and form.response_format(request.schema),
            "tools": [{"type": "function", "function": vars(tool)} for tool in request.tools],
            form.limit: self._provider.settings.max_output_tokens,
            "reasoning_effort": request.effort,
        }
        return {name: value for name, value in payload.items() if value}

    def _turns(self, message: Message, model: str) -> list[dict[str, Any]]:
        if isinstance(message, UserMessage):
            return [{"role": "user", "content": message.text}]
        if not isinstance(message, Reply):
            return [
                {"role": "tool", "tool_call_id": result.call.id, "content": result.content}
                for result in message.results
            ]
        if message.native and message.provider == self._provider.name:
            turn = {name: value for name, value in message.native.items() if value != []}
            if message.sent_to != model:  # They are signed for the model that wrote them.
                turn.pop("reasoning_details", None)
        elif message.tool_calls:
            turn = {"content": message.text, "tool_calls": [*map(_wire_call, message.tool_calls)]}
        else:
            turn = {"content": message.text.strip() or NO_REPLY}
        return [{"role": "assistant", "content": None} | turn]

    def _read(self, response: httpx.Response, shape: type[_Body]) -> _Body:
        try:
            body = _JSON.validate_json(response.content)
        except ValidationError:
            body = response.text
        told = body.get("error") if isinstance(body, dict) else None
        if response.status_code != 200 or any(told.values() if isinstance(told, dict) else [told]):
            raise failure_in(response.status_code, body, self._provider, retry_after(response))
        try:
            return shape.model_validate_json(response.content)
        except ValidationError as error:
            raise unreadable(self._provider, error) from None


def _usage(counts: _TokenCounts) -> Usage:
    thinking = (counts.completion_tokens_details or _OutputDetails()).reasoning_tokens or 0
    read, written = counts.prompt_tokens or 0, counts.completion_tokens or 0
    return Usage(
        input=read, output=max(0, written - thinking), thinking=thinking, total=read + written
    )


def _tool_call(call: _ChatCall) -> ToolCall:
    sent = call.function.arguments  # JSON in a string; from some local servers, the object itself.
    try:
        arguments = _ARGUMENTS.validate_json(sent if isinstance(sent, str) else json.dumps(sent))
    except ValidationError:
        arguments = {}
    return ToolCall(id=call.id, name=call.function.name, arguments=arguments)


def _wire_call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments)}
    return {"id": call.id, "type": "function", "function": function}
