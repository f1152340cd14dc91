"""Gemini, through google-genai."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager

from google import genai
from google.genai import errors, types

from solver_dagster.core.errors import SolverError, Unavailable
from solver_dagster.core.models.client import NO_REPLY, finish_of, unreadable
from solver_dagster.core.models.failures import failure_in
from solver_dagster.core.models.messages import (
    Message,
    Reply,
    Request,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from solver_dagster.core.models.providers import Provider
from solver_dagster.core.network import BoundedClient, trust_store

_MAX_PAGES = 50
_GENERATE = "generateContent"
_OWN_ID = "solver-call-"
# A model refuses another's thought signature, and a call with none. Google's stand-in passes.
_FOREIGN_SIGNATURE = base64.urlsafe_b64decode("skip_thought_signature_validator")
_THINKING_LEVELS = {"none": "low", "minimal": "low", "low": "low", "medium": "medium"}


class GeminiClient:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        key, timeout = provider.key(), provider.settings.timeout_seconds
        self._http = BoundedClient(provider.name, timeout_seconds=timeout)
        options = types.HttpOptions(
            base_url=provider.base_url,
            api_version="v1beta",  # The SDK's default, v1, lacks names such as gemini-flash-latest.
            timeout=max(1, int(timeout * 1000)),
            httpx_client=self._http,
            # The SDK always builds async transports too, and would load certificates for each.
            async_client_args={"verify": trust_store(), "ssl": trust_store()},
        )
        self._sdk = genai.Client(api_key=key, vertexai=False, http_options=options)

    def send(self, model: str, request: Request) -> Reply:
        effort = request.effort and _THINKING_LEVELS.get(request.effort, "high")
        contents: list[types.ContentUnion] = [_content(turn, model) for turn in request.messages]
        config = self._config(request, effort)
        with self._translating_errors():
            response = self._sdk.models.generate_content(
                model=model, contents=contents, config=config
            )
            return self._reply(response, model, len(contents), effort)

    def list_models(self) -> list[str]:
        names: list[str] = []
        token = None
        for _ in range(_MAX_PAGES):  # The SDK's own iterator has no end, and trips on empty pages.
            with self._translating_errors():
                listed = self._sdk.models.list(config={"page_size": 1000, "page_token": token})
            names += [
                entry.name.removeprefix("models/")
                for entry in listed.page
                if entry.name and _GENERATE in (entry.supported_actions or [_GENERATE])
            ]
            if not (token := listed.config.get("page_token")):
                return names
        raise Unavailable(
            f"the catalogue of {self._provider.name} has more than {_MAX_PAGES} pages",
            reason="unreadable_reply",
        )

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except errors.APIError as error:
            raise explain(error, self._provider) from None
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            # The SDK does not check that a 200 holds JSON, or JSON of the right shape.
            raise unreadable(self._provider, error) from error

    def _config(self, request: Request, effort: str | None) -> types.GenerateContentConfig:
        config = types.GenerateContentConfig(
            system_instruction=request.system or None,
            max_output_tokens=self._provider.settings.max_output_tokens,
            # Left on, either would make further requests that no budget counts.
            automatic_continuation=False,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        if effort:
            level = types.ThinkingLevel(effort.upper())
            config.thinking_config = types.ThinkingConfig(thinking_level=level)
        if request.schema:
            config.response_mime_type = "application/json"
            config.response_json_schema = request.schema.model_json_schema()
        if request.tools:
            functions = [
                types.FunctionDeclaration(
                    name=tool.name,
                    description=tool.description,
                    parameters_json_schema=tool.parameters,
                )
                for tool in request.tools
            ]
            config.tools = [types.Tool(function_declarations=functions)]
        if request.request_header:
            config.http_options = types.HttpOptions(headers=request.request_header)
        return config

    def _reply(
        self, response: types.GenerateContentResponse, model: str, turn: int, effort: str | None
    ) -> Reply:
        candidate = response.candidates[0] if response.candidates else types.Candidate()
        content = candidate.content or types.Content()
        parts = content.parts or []
        blocked = response.prompt_feedback and response.prompt_feedback.block_reason
        ending = blocked or candidate.finish_reason
        if not (ending or parts):
            raise unreadable(self._provider)
        native = json.loads(content.model_dump_json(exclude_none=True))
        text = "".join(part.text for part in parts if part.text and not part.thought)
        calls = tuple(
            ToolCall(
                id=call.id or f"{_OWN_ID}{turn}-{index}",
                name=call.name or "",
                arguments=call.args or {},
            )
            for index, part in enumerate(parts)
            if (call := part.function_call)
        )
        detail = ending.value if ending else ""
        has_content = bool(text.strip() or calls)
        finish = finish_of(detail, has_content=has_content) if ending else "cut_short"
        whole = finish == "complete"
        return Reply(
            text=text,
            tool_calls=calls if whole else (),
            finish=finish,
            finish_detail=detail,
            model=response.model_version or model,
            requested_model=model,
            sent_to=model,
            provider=self._provider.name,
            usage=_usage(response.usage_metadata),
            effort=effort,
            native=native if whole else None,
        )


def explain(error: errors.APIError, provider: Provider) -> SolverError:
    is_json = isinstance(error.details, dict) and "error" in error.details
    return failure_in(error.code, error.details if is_json else error.message, provider)


def _usage(counts: types.GenerateContentResponseUsageMetadata | None) -> Usage:
    if counts is None:
        return Usage()
    read = counts.prompt_token_count or 0
    written = counts.candidates_token_count or 0
    thought = counts.thoughts_token_count or 0
    total = counts.total_token_count or read + written + thought
    return Usage(input=read, output=written, thinking=thought, total=total)


def _content(message: Message, model: str) -> types.Content:
    if isinstance(message, UserMessage):
        return types.Content(role="user", parts=[types.Part(text=message.text)])
    if not isinstance(message, Reply):
        return types.Content(role="user", parts=[_result(result) for result in message.results])
    if message.native and message.sent_to == model:
        return types.Content.model_validate(message.native | {"role": "model"})
    parts = [types.Part(text=message.text)] if message.text.strip() else []
    parts += [
        types.Part(
            function_call=types.FunctionCall(
                id=_wire_id(call), name=call.name, args=call.arguments
            ),
            thought_signature=_FOREIGN_SIGNATURE,
        )
        for call in message.tool_calls
    ]
    return types.Content(role="model", parts=parts or [types.Part(text=NO_REPLY)])


def _result(result: ToolResult) -> types.Part:
    return types.Part(
        function_response=types.FunctionResponse(
            id=_wire_id(result.call), name=result.call.name, response={"output": result.content}
        )
    )


def _wire_id(call: ToolCall) -> str | None:
    """Gemini does not always number its calls, and must not be sent an id that it never gave."""
    return None if call.id.startswith(_OWN_ID) else call.id
