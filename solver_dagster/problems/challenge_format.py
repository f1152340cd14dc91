"""The fields of a challenge's manifest and body, in each form that repositories hold them."""

import json
import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, field_validator, model_validator

from solver_dagster.core.config.section import Choice, Text
from solver_dagster.problems.examples import Shown, find_examples
from solver_dagster.problems.identity import Slug
from solver_dagster.problems.interface import Interface
from solver_dagster.problems.visibility import visible_text

MAX_EXAMPLES = 20


class _Lenient(BaseModel, frozen=True, str_strip_whitespace=True):
    """Unknown keys are ignored, since other tools write these files too."""

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, fields: object) -> object:
        return fold_keys(fields) if isinstance(fields, dict) else fields


def fold_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in fields.items()}


class BodySource(_Lenient, frozen=True):
    type: Choice[Literal["local-json", "https-json"]]
    path: str = ""
    url: str = ""

    @model_validator(mode="after")
    def _has_a_safe_place(self) -> "BodySource":
        if self.type == "https-json":
            if not self.url.lower().startswith("https://"):
                raise ValueError("needs a `url` that starts with https://")
        elif not self._parts or self._parts[0] == "/" or {"..", ".git"} & set(self._parts):
            raise ValueError("needs a `path` inside the repository, relative to its top folder")
        elif not self.path.isprintable():
            raise ValueError("has a `path` with a control character")
        return self

    @property
    def repository_path(self) -> str:
        return "/".join(self._parts)

    @property
    def _parts(self) -> tuple[str, ...]:
        return PurePosixPath(re.sub(r"[\\/]+", "/", self.path)).parts


class ChallengeManifest(_Lenient, frozen=True):
    id: Slug
    title: Text
    leetcode_difficulty: Choice[Literal["easy", "medium", "hard"]]
    source_url: str | None = None
    rust_supported: bool = True
    rust_signature: str | None = None
    body_source: BodySource | None = None


class WrittenExample(_Lenient, frozen=True):
    """`input` and `output`, as text or as JSON, or free text under `example`."""

    input: Any = None
    output: Any = None
    explanation: str | None = None
    example: str | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> "WrittenExample":
        if self.example is None and not self.is_pair:
            raise ValueError("needs `input` and `output`, or `example`")
        return self

    @property
    def is_pair(self) -> bool:
        return self.input is not None and "output" in self.model_fields_set

    def shown(self, interface: Interface | None) -> list[Shown]:
        """As a statement would write it. The interface settles what JSON leaves open."""
        if not self.is_pair:
            return find_examples(visible_text(self.example or ""))
        return [Shown(self._input_text(interface), self._output_text(interface))]

    def _input_text(self, interface: Interface | None) -> str:
        given = self.input
        if isinstance(given, str):
            return visible_text(given).strip()
        if isinstance(given, dict):
            return ", ".join(f"{name} = {_json(value)}" for name, value in given.items())
        takes_one = (
            interface and interface.answer_type and len(interface.methods[0].parameters) == 1
        )
        return ", ".join(
            map(_json, given if isinstance(given, list) and not takes_one else [given])
        )

    def _output_text(self, interface: Interface | None) -> str:
        if not isinstance(self.output, str):
            return _json(self.output)
        written = visible_text(self.output).strip()
        answer = interface.answer_type if interface else None
        is_quoted = isinstance(self.input, str) and written.startswith(('"', "“", "'"))
        is_bare_text = answer and answer.kind in ("string", "char") and not is_quoted
        return _json(self.output) if is_bare_text else written


class Body(_Lenient, frozen=True):
    description: Text
    constraints: Annotated[list[str], Field(min_length=1)]
    examples: Annotated[list[WrittenExample], Field(min_length=1, max_length=MAX_EXAMPLES)]
    # A signature cannot describe a design class, or say how a tree node is defined.
    rust_stub: str | None = None
    stubs: dict[str, str] = {}

    @field_validator("constraints", mode="before")
    @classmethod
    def _one_needs_no_list(cls, constraints: object) -> object:
        return [constraints] if isinstance(constraints, str) else constraints


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
