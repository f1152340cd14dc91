"""Where things are in a solutions repository. Its language says where the code is."""

import json
import re
from functools import lru_cache

from solver_dagster.core.errors import BadInput
from solver_dagster.core.git.repository import BRANCH_PREFIX
from solver_dagster.core.text import split_mark

CHALLENGES = "challenges"
EVIDENCE = "state/evidence"
PAGES = "pages"
TABLES = f"{PAGES}/index"
PROGRESS = "state/progress.json"

FAILURES_BRANCH = f"{BRANCH_PREFIX}failed-days"
INDEX_BRANCH = f"{BRANCH_PREFIX}index"
PROPOSAL_PREFIX = f"{BRANCH_PREFIX}solution/"
REPLACEMENT_PREFIX = f"{BRANCH_PREFIX}replacement/"
PAGES_BRANCH = f"{BRANCH_PREFIX}pages"
RECHECK_BRANCH = f"{BRANCH_PREFIX}verify"

_ID = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_NUMBER = re.compile(r"([0-9]{3,9})(-|$)")


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


@lru_cache(maxsize=2**14)  # A day asks several times for that of each published problem.
def number_of(problem_id: str) -> int | None:
    """LeetCode's number, which an id holds padded to three digits."""
    found = _NUMBER.match(problem_id)
    return int(found[1]) if found else None


def manifest_path(problem_id: str) -> str:
    return f"{CHALLENGES}/{problem_id}.json"


def body_path(problem_id: str) -> str:
    return f"{CHALLENGES}/bodies/{problem_id}.json"


def evidence_path(problem_id: str) -> str:
    return f"{EVIDENCE}/{problem_id}.json"


def assessment_path(problem_id: str) -> str:
    return f"state/assessments/{problem_id}.json"


def exam_path(problem_id: str) -> str:
    return f"exams/{problem_id}.py"


def page_path(problem_id: str) -> str:
    return f"{PAGES}/{problem_id}.md"


def to_json(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"


def from_json(path: str, text: str) -> object:
    try:
        return json.loads(split_mark(text)[1])
    except (ValueError, RecursionError) as error:
        raise broken(path, f"is not valid JSON ({error})") from None


def broken(path: str, fault: str) -> BadInput:
    return BadInput(
        f"{path} in the solutions repository {fault}; mend it there and run again",
        reason="bad_repository",
    )
