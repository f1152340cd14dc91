"""The forms in which chat servers want the same request, and which one a refusal asks for."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from pydantic import BaseModel

from solver_dagster.core.models.providers import Provider

_OPENAI_MODEL = re.compile(r"(gpt-|o)[0-9]")
_NOT_TAKEN = re.compile(r"(?i)unsupported|not supported|unrecognized|unknown|not permitted")


@dataclass(frozen=True)
class Form:
    json: Literal["json_object", "json_schema", "strict"]
    limit: Literal["max_tokens", "max_completion_tokens"]
    """The name of the limit on a reply's length."""

    @classmethod
    def usual(cls, provider: Provider, model: str) -> Self:
        # OpenAI's reasoning models refuse the older name, and other servers ignore the newer.
        is_openai = _OPENAI_MODEL.match(model)
        return cls(
            provider.settings.response_format,
            "max_completion_tokens" if is_openai else "max_tokens",
        )

    def as_asked(self, refusal: str) -> Self:
        """The form that the server's words ask for, or this one if they are about neither part."""
        if self.limit in refusal and _NOT_TAKEN.search(refusal):
            is_older = self.limit == "max_tokens"
            return replace(self, limit="max_completion_tokens" if is_older else "max_tokens")
        if self.json == "json_object" and "json_schema" in refusal:
            return replace(self, json="strict")
        if self.json == "json_schema" and re.search(r"\bstrict\b", refusal):
            return replace(self, json="strict")
        return self

    def response_format(self, schema: type[BaseModel]) -> dict[str, Any]:
        if self.json == "json_object":
            return {"type": "json_object"}
        shape: dict[str, Any] = {"name": "reply", "schema": schema.model_json_schema()}
        if self.json == "strict":
            shape = {"name": "reply", "schema": _closed(shape["schema"]), "strict": True}
        return {"type": "json_schema", "json_schema": shape}


def _closed(schema: Any) -> Any:
    """A strict schema requires every property of an object, and allows no other."""
    if isinstance(schema, list):
        return [_closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(part) for key, part in schema.items()}
    if schema.get("type") == "object" and "properties" in schema:
        closed |= {"required": list(schema["properties"]), "additionalProperties": False}
    return closed
