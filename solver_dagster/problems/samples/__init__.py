"""Problems written for this project, for the demo, the benchmarks and the tests.

Statements, solutions and exams are all model-written. Each folder holds one problem:
`statement.html`, `stub.rs`, a right `solution` in each language, an `exam.py`, and `reply.json`,
which is the problem as a saved GraphQL reply. After editing a statement or a stub, copy it into the
reply with `python -m solver_dagster.problems.samples`.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from solver_dagster.problems.identity import split_id
from solver_dagster.problems.problem import Problem
from solver_dagster.problems.reply import read_reply


def names() -> list[str]:
    """The samples' slugs, in the order of their numbers."""
    return list(_folders())


def path(name: str) -> Path:
    """The saved reply, which is a valid PROBLEM argument."""
    return _folders()[name] / "reply.json"


def reply(name: str) -> dict[str, Any]:
    saved: dict[str, Any] = json.loads(_read(name, "reply.json"))
    return saved


def problem(name: str) -> Problem:
    return read_reply(reply(name))


def solution(name: str, suffix: str = ".rs") -> str:
    return _read(name, f"solution{suffix}")


def exam(name: str) -> str:
    return _read(name, "exam.py")


def rebuilt_reply(name: str) -> dict[str, Any]:
    """The saved reply with the statement and the stub as their own files have them."""
    saved = reply(name)
    saved["data"]["question"] |= {
        "content": _read(name, "statement.html"),
        "codeSnippets": [{"lang": "Rust", "langSlug": "rust", "code": _read(name, "stub.rs")}],
    }
    return saved


def _read(name: str, file_name: str) -> str:
    return (_folders()[name] / file_name).read_text(encoding="utf-8")


@cache
def _folders() -> dict[str, Path]:
    replies = sorted(Path(__file__).parent.glob("*/reply.json"))
    return {split_id(saved.parent.name)[1]: saved.parent for saved in replies}
