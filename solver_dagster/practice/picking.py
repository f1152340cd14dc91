"""Choosing a problem for a person who names none."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice, takewhile
from typing import Self, get_args

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.days.problem_cache import find_problem
from solver_dagster.practice.lists import read_list
from solver_dagster.practice.progress import worth_doing_again
from solver_dagster.practice.record import PracticeRecord, Practised
from solver_dagster.problems.leetcode import LeetCode
from solver_dagster.problems.problem import Difficulty, Problem
from solver_dagster.problems.titles import slug_of

PICKS = ("daily", "random", "next", "again")

_MOST_FETCHED = 30
# LeetCode's tags, to read short forms by. One that is not here goes to LeetCode as it was typed.
_TAGS = """
    array backtracking binary-indexed-tree binary-search binary-search-tree binary-tree
    bit-manipulation bitmask brainteaser breadth-first-search bucket-sort combinatorics counting
    counting-sort data-stream depth-first-search design divide-and-conquer doubly-linked-list
    dynamic-programming enumeration eulerian-circuit game-theory geometry graph greedy hash-function
    hash-table heap-priority-queue iterator line-sweep linked-list math matrix memoization
    merge-sort minimum-spanning-tree monotonic-queue monotonic-stack number-theory ordered-set
    prefix-sum probability-and-statistics queue quickselect radix-sort recursion rolling-hash
    segment-tree shortest-path simulation sliding-window sorting stack string string-matching
    strongly-connected-component suffix-array topological-sort tree trie two-pointers union-find
"""
_SHORT_TAGS = {
    "bfs": "breadth-first-search",
    "bst": "binary-search-tree",
    "dfs": "depth-first-search",
    "dp": "dynamic-programming",
    **dict.fromkeys(("heap", "priority-queue"), "heap-priority-queue"),
    **dict.fromkeys(("hashmap", "hash-map", "hashing"), "hash-table"),
}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wanted:
    """A problem on any of the lists, of any of the difficulties, with all of the tags."""

    lists: Sequence[str] = ()
    difficulties: Sequence[Difficulty] = ()
    tags: Sequence[str] = ()

    @classmethod
    def read(cls, lists: Sequence[str], difficulties: Sequence[str], tags: Sequence[str]) -> Self:
        """From the options as they were typed."""
        return cls(lists, [*map(_difficulty, _split(difficulties))], [*map(_tag, _split(tags))])

    def __str__(self) -> str:
        parts = {"on": self.lists, "that is": self.difficulties}
        said = [f" {words} {' or '.join(names)}" for words, names in parts.items() if names]
        return "".join(said) + f" with the tag {' and '.join(self.tags)}" * bool(self.tags)

    @property
    def numbers(self) -> list[int]:
        return list(dict.fromkeys(number for name in self.lists for number in read_list(name)))


def pick(workspace: Workspace, record: PracticeRecord, how: str, wanted: Wanted) -> Problem:
    """`how` is one of `PICKS`. A problem that cannot be judged is passed over for the next."""
    leetcode = LeetCode(workspace.settings.leetcode)
    if how == "daily":
        if str(wanted):
            raise BadInput("the daily problem is LeetCode's choice, so it takes no list or filter")
        return leetcode.daily(clock.today())
    practised = record.problems()
    if how == "again":
        numbers = _again(practised, wanted)
    else:
        begun = {each.number for each in practised}
        fitting = _fitting(leetcode, wanted, shuffled=how == "random")
        numbers = _last(record.passed_over(), (it for it in fitting if it not in begun))
    for number in islice(numbers, _MOST_FETCHED):
        try:
            problem = find_problem(workspace, str(number))
        except BadInput as error:
            if error.reason != "unknown_problem":
                raise
            why = "LeetCode has no such problem"
        else:
            if not problem.unsupported:
                return problem
            why = problem.unsupported.detail
        logger.warning("passing over problem %s: %s", number, why)
        record.note_passed_over(number)
    if next(numbers, None):
        raise BadInput(
            f"{_MOST_FETCHED} problems in a row cannot be practised; run this again to go on",
            reason="no_problem_left",
        )
    raise _nothing_left(how, wanted)


def _fitting(leetcode: LeetCode, wanted: Wanted, *, shuffled: bool) -> Iterator[int]:
    """In the order of the lists, or else by number."""
    if not (numbers := wanted.numbers):
        rows = leetcode.matching(wanted.difficulties, wanted.tags, shuffled=shuffled)
        return (row.number for row in rows if not row.paid)
    if wanted.difficulties or wanted.tags:
        rows, last = leetcode.matching(wanted.difficulties, wanted.tags), max(numbers)
        fitting = {row.number for row in takewhile(lambda row: row.number <= last, rows)}
        numbers = [number for number in numbers if number in fitting]
    if shuffled:
        random.shuffle(numbers)
    return iter(numbers)


def _last(passed_over: set[int], numbers: Iterator[int]) -> Iterator[int]:
    """What was passed over before is fetched again only when nothing else is left."""
    put_off = []
    for number in numbers:
        if number in passed_over:
            put_off.append(number)
        else:
            yield number
    yield from put_off


def _again(practised: Sequence[Practised], wanted: Wanted) -> Iterator[int]:
    numbers = wanted.numbers
    return (
        each.number
        for each in worth_doing_again(practised)
        if each.number
        and (not numbers or each.number in numbers)
        and (not wanted.difficulties or each.difficulty in wanted.difficulties)
        and set(wanted.tags) <= set(map(_tag, each.tags))
    )


def _nothing_left(how: str, wanted: Wanted) -> BadInput:
    left = "is worth doing again" if how == "again" else "is left to start"
    doubts = [
        f"; is the tag `{tag}` meant to be {' or '.join(near)}?"
        for tag in wanted.tags
        if tag not in _TAGS.split() and (near := get_close_matches(tag, _TAGS.split(), cutoff=0.5))
    ]
    mend = next(iter(doubts), "; `solver progress` shows what you have begun")
    return BadInput(f"no problem{wanted} {left}{mend}", reason="no_problem_left")


def _split(options: Sequence[str]) -> list[str]:
    words = (word.strip().lower() for option in options for word in option.split(","))
    return list(dict.fromkeys(words))


def _difficulty(word: str) -> Difficulty:
    levels: tuple[Difficulty, ...] = get_args(Difficulty)
    if word not in levels:
        raise BadInput(f"--difficulty is easy, medium or hard, and not `{word[:40]}`")
    return levels[levels.index(word)]


def _tag(name: str) -> str:
    """The slug for "Dynamic Programming", "dp" or "graphs"."""
    if not (slug := slug_of(name)):
        raise BadInput("--tag needs the name of a tag, such as `dynamic-programming`")
    near = get_close_matches(slug, _TAGS.split(), n=1, cutoff=0.87)
    return _SHORT_TAGS.get(slug) or next(iter(near), slug)
