"""What is said to a model and what it says back, the same for every provider."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal, Self, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import WorkFailed

Finish = Literal["complete", "cut_short", "blocked", "empty"]
Schema = TypeVar("Schema", bound=BaseModel)

_OPENING_FENCE = re.compile(r"(?:```|~~~) ?(?:json)?\s*(?=\{)", re.IGNORECASE)
_MOST_FENCES = 20
_SURROGATE = re.compile("[\ud800-\udfff]")
_AT_THE_LIMIT = ("length", "model_length", "max_tokens", "max_output_tokens")


class MalformedReply(WorkFailed):
    """The reply is not what was asked for. The message is fit to send back to the model."""

    reason = "malformed_reply"


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema of type `object`."""


class ToolCall(BaseModel, frozen=True):
    id: str
    name: str
    arguments: dict[str, Any]
    """Empty if the model sent something other than a JSON object."""


class Usage(BaseModel, frozen=True):
    """Tokens. `output` does not include `thinking`."""

    input: int = 0
    output: int = 0
    thinking: int = 0
    total: int = 0

    def __add__(self, other: Self) -> "Usage":
        return Usage(
            input=self.input + other.input,
            output=self.output + other.output,
            thinking=self.thinking + other.thinking,
            total=self.total + other.total,
        )


class Reply(BaseModel, frozen=True):
    """A model's turn. To go on with the conversation, put it into the next request's messages."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    finish: Finish = "complete"
    finish_detail: str = ""
    """The provider's own word for how the reply ended, such as `RECITATION`."""
    model: str
    """The model that the provider says answered."""
    requested_model: str
    """The model that was wanted first; another one answers when a fallback takes over."""
    provider: str
    usage: Usage = Usage()
    seconds: float = 0
    effort: str | None = None
    native: dict[str, Any] | None = None
    """The turn as the provider sent it, which goes back unchanged, thought signatures included."""
    sent_to: str = ""
    """The name the request was addressed to. Only that model can read `native`."""
    max_output_tokens: int | None = None
    """The setting, as it was for this request."""

    @property
    def fault(self) -> str | None:
        """Why the reply cannot be used, in words that suit both the model and the user."""
        why = self.finish_detail or "no reason given"
        match self.finish:
            case "complete":
                return None
            case "empty":
                return f"The reply was empty ({why})."
            case "blocked":
                return f"The provider withheld the reply ({why}); it has to be worded afresh."
        if why.lower() not in _AT_THE_LIMIT:
            return f"The reply was cut short before its end ({why})."
        limit, used = self.max_output_tokens, self.usage.output + self.usage.thinking
        thought = f", {self.usage.thinking:,} of them thinking" if self.usage.thinking else ""
        cut = f"The reply was cut short after {used:,} tokens{thought}"
        if limit and not 0 < used < limit * 0.9:
            return f"{cut}. It has to fit in `max_output_tokens`, which is {limit} in solver.toml."
        return f"{cut}. It has to fit in the server's context and `max_output_tokens`."

    def parse(self, schema: type[Schema]) -> Schema:
        """The reply as JSON, or else the last fenced object in it that fits the schema."""
        if self.fault:
            raise MalformedReply(self.fault)
        faults = ""
        for text in (self.text, *reversed(list(_fenced_objects(self.text)))):
            try:
                return schema.model_validate_json(text)
            except ValidationError as error:
                faults = "; ".join(
                    f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")[:200]
                    for fault in error.errors()[:5]
                )
        fields = ", ".join(schema.model_fields)
        raise MalformedReply(
            f"The reply must be one JSON object with the fields {fields}. {faults}"
        )


def _fenced_objects(text: str) -> Iterator[str]:
    """The decoder finds where each ends, since its strings may hold fences too."""
    end = 0
    for fence in islice(_OPENING_FENCE.finditer(text), _MOST_FENCES):
        if fence.start() >= end:
            with suppress(ValueError, RecursionError):
                end = json.JSONDecoder().raw_decode(text, fence.end())[1]
                yield text[fence.end() : end]


@dataclass(frozen=True)
class UserMessage:
    text: str


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    content: str


@dataclass(frozen=True)
class ToolResults:
    """One result for each call of the reply before it, in the same order."""

    results: Sequence[ToolResult]


Message = UserMessage | Reply | ToolResults


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Message]
    schema: type[BaseModel] | None = None
    tools: Sequence[Tool] = ()
    model: str | None = None
    """Exactly this model, with no fallback. By default, the configured one and its fallbacks."""
    request_id: str | None = None
    """Sent as the `X-Request-Id` header, percent-encoded."""
    rather_not: str = ""
    """A model that is asked only if none of the others answers."""
    topic: str = ""
    """What the request is about, such as a problem's slug: the `replay` provider's folder."""
    effort: str | None = None
    """From `none` and `minimal` up to `xhigh`. By default, the provider's `effort`."""

    @property
    def request_header(self) -> dict[str, str]:
        return {"X-Request-Id": quote(self.request_id)} if self.request_id else {}

    def as_unicode(self) -> Self:
        """Fit to send as UTF-8. A tool may meet a file name that is not, and must go on."""
        prompts = [message.text for message in self.messages if isinstance(message, UserMessage)]
        for text in (self.system, *prompts):
            if found := _SURROGATE.search(text):
                before = redact(text[: found.start()])[-40:]
                raise WorkFailed(
                    f"the prompt is not valid Unicode: it has the lone surrogate "
                    f"U+{ord(found[0]):04X} after {before!r}. Look there for half of an emoji, or "
                    "for a name that is not UTF-8",
                    reason="not_unicode",
                )
        return replace(self, messages=[_mended(message) for message in self.messages])


def _mended(message: Message) -> Message:
    if not isinstance(message, ToolResults):
        return message
    return ToolResults(
        [replace(each, content=_SURROGATE.sub("\ufffd", each.content)) for each in message.results]
    )
