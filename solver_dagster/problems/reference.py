"""A PROBLEM argument: a number, title, slug, id, LeetCode URL, saved reply or challenge."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from solver_dagster.core.config.files import read_text
from solver_dagster.core.errors import BadInput
from solver_dagster.problems.challenge import leetcode_slug, read_challenge
from solver_dagster.problems.challenge_format import fold_keys
from solver_dagster.problems.documents import parse_object
from solver_dagster.problems.identity import is_slug, slug_in_url
from solver_dagster.problems.leetcode import LeetCode
from solver_dagster.problems.problem import Problem
from solver_dagster.problems.reply import read_reply
from solver_dagster.problems.titles import by_title, slug_of

Stored = Callable[[str | int], Problem | None]

_FILE_NAME = re.compile(r"[/\\]\S*$|\.[a-z]\w{0,4}$", re.IGNORECASE)


def resolve(text: str, leetcode: LeetCode, stored: Stored = lambda _: None) -> Problem:
    """`stored` is asked by slug, id or number before the network. A file is read as it is."""
    name = text.strip()
    if number := re.fullmatch(r"#?([0-9]{1,9})\.?", name):
        return stored(int(number[1])) or leetcode.by_number(int(number[1]))
    if slug := slug_in_url(name.strip("<>")):
        return stored(slug) or leetcode.question(slug)
    if "://" in name:
        raise BadInput(
            f"{name[:200]} is not the address of a problem, such as "
            "https://leetcode.com/problems/two-sum/",
            reason="unknown_problem",
        )
    if not name or not _exists(Path(text)) or Path(text).is_dir():
        return _by_name(name.removesuffix("/"), leetcode, stored)
    if slug := _slug_of_bare_manifest(Path(text)):
        return stored(slug) or leetcode.question(slug)
    return read_problem_file(Path(text))


def read_problem_file(path: Path) -> Problem:
    text = read_text(path)
    document = parse_object(text, path)
    if "data" not in document and "errors" not in document:
        return _read_challenge_file(path, text)
    try:
        return read_reply(document)
    except BadInput as error:
        raise BadInput(f"{path}: {error}", reason=error.reason) from error


def _slug_of_bare_manifest(path: Path) -> str | None:
    """A challenge that was published without its statement says only where to fetch it."""
    fields = fold_keys(parse_object(read_text(path), path))
    return None if fields.keys() & {"body_source", "description"} else leetcode_slug(fields)


def _by_name(name: str, leetcode: LeetCode, stored: Stored) -> Problem:
    """A title or a slug can start with digits too, so a number there is only the second guess."""
    slug = slug_of(name)
    if not is_slug(slug) or _FILE_NAME.search(name):
        raise BadInput(
            f"`{name[:200]}` is not a problem's number, title or URL, and there is no such file",
            reason="unknown_problem",
        )
    with suppress(BadInput):
        return stored(slug) or leetcode.question(slug)
    if not (numbered := re.fullmatch(r"#?([0-9]{1,6})(?:\.\s*|(?<=[0-9]{3})-)(.+)", name)):
        return by_title(name, leetcode)
    problem, number = _by_name(numbered[2], leetcode, stored), int(numbered[1])
    if problem.number != number:
        raise BadInput(
            f"`{numbered[2]}` is problem {problem.number}, not {number}", reason="unknown_problem"
        )
    return problem


def _read_challenge_file(path: Path, text: str) -> Problem:
    """Paths in a manifest start at its repository: the folder above `challenges/`, or its own."""
    folder = path.absolute().parent.resolve()
    root = folder.parent if folder.name.lower() == "challenges" else folder

    def read(relative: str) -> str:
        if relative == str(path):
            return text
        target = Path(os.path.realpath(root / relative))
        if not target.is_relative_to(root) or not _exists(target) or not target.is_file():
            raise BadInput(f"{path}: its body, {relative}, is not a file inside {root}")
        return read_text(target)

    return read_challenge(str(path), read)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # Such as a name that is too long for a file.
        return False
