"""The hashes that tie a verification to what was verified. Stored proofs outlive upgrades.

Each hashes named fields, so that a new field changes none of them. If one has to count, name it
under a new version, and keep the old.
"""

import hashlib
import json
from collections.abc import Mapping

from pydantic import BaseModel

from solver_dagster.core.config.settings import Settings
from solver_dagster.languages.language import Gates
from solver_dagster.problems.interface import InPlace, Interface, Method, Parameter, ValueType
from solver_dagster.problems.problem import AnswerRule, Example, Problem, Unsupported

DIGEST_VERSION = 1
_PROBLEM_FIELDS: dict[int, Mapping[type, str]] = {
    1: {
        Problem: "id number slug title difficulty url from_leetcode statement stub interface "
        "examples answer_rule unsupported",
        Interface: "type_name methods constructor in_place",
        Method: "name call_name parameters rust_return returns",
        Parameter: "name rust_type type passing",
        ValueType: "kind item",
        InPlace: "parameter first_k",
        Example: "args expected",
        AnswerRule: "unordered_depths several_answers",
        Unsupported: "code detail",
    }
}
_DEMANDS = {
    "JudgeSettings": "allow_examples_only input_seconds max_input_seconds max_total_seconds "
    "seconds_per_megabyte memory_mb",
    "QualitySettings": "min_coverage test_seconds",
}


def digest(
    module: str, problem: Problem, exam_source: str | None, version: int = DIGEST_VERSION
) -> str:
    """The hash of the code, the problem and the exam that a report was made with."""

    def named(model: BaseModel) -> dict[str, object]:
        return _fields(model, _PROBLEM_FIELDS[version][type(model)])

    return _sha256(json.dumps([module, problem, exam_source], sort_keys=True, default=named))


def standards(settings: Settings, gates: Gates) -> list[str]:
    """The fingerprints of what the gates demand, in each version, the newest first."""
    parts = zip(_DEMANDS.items(), (settings.judge, settings.quality), strict=True)
    demands = {name: _fields(part, fields) for (name, fields), part in parts}
    demands |= {name: dict(rules) for name, rules in gates.rules.items()}
    first_form = ", ".join(
        f"{name}({', '.join(f'{key}={value!r}' for key, value in values.items())})"
        for name, values in demands.items()
    )
    demands["LeetCodeSettings"] = _fields(settings.leetcode, "rust_version")
    return [f"2:{_sha256(json.dumps(demands, sort_keys=True))}", _sha256(f"({first_form})")]


def _fields(owner: object, names: str) -> dict[str, object]:
    return {name: vars(owner)[name] for name in names.split()}


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
