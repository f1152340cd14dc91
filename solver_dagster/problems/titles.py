"""Finding a problem by its title, as people type it."""

import re
from difflib import SequenceMatcher

from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import short_line
from solver_dagster.problems.leetcode import LeetCode, Listed
from solver_dagster.problems.problem import Problem

_NUMERALS = {
    word: str(value)
    for words in ("one two three four five six", "i ii iii iv v vi")
    for value, word in enumerate(words.split(), start=1)
}
_NEAR_ENOUGH = 0.65
_NEAR_ONES_SHOWN = 6


def slug_of(title: str) -> str:
    """As LeetCode makes one: "Pow(x, n)" is `powx-n`."""
    return "-".join(re.findall("[a-z0-9]+", re.sub(r"[^\w\s-]", "", title.lower())))


def by_title(title: str, leetcode: LeetCode) -> Problem:
    """Letter case, punctuation and the way to write a number do not count. Nothing is guessed."""
    near: dict[Listed, float] = {}
    for keywords in _searches(slug_of(title).split("-")):
        found = leetcode.search(keywords)
        if len(exact := [each for each in found if _key(each.title) == _key(title)]) == 1:
            return leetcode.question(exact[0].slug)
        near |= {each: _likeness(title, each.title) for each in found}
    best = sorted(near, key=lambda each: (-near[each], each.number))[:_NEAR_ONES_SHOWN]
    lines = [
        f"\n  {each.number}. {short_line(each.title)}"
        for each in best
        if near[each] >= _NEAR_ENOUGH
    ]
    mend = "give the number of one of these:" if lines else "give a number, a URL or a file"
    raise BadInput(
        f"LeetCode has no problem named `{short_line(title, 100)}`; {mend}{''.join(lines)}",
        reason="unknown_problem",
    )


def _searches(words: list[str]) -> list[str]:
    """Ever wider, since a typing error may be in any word."""
    longest = sorted(words, key=len, reverse=True)[:2]
    return list(dict.fromkeys([" ".join(words), *longest, words[0][:3]]))


def _words(title: str) -> list[str]:
    return [_NUMERALS.get(word, word) for word in slug_of(title).split("-")]


def _key(title: str) -> str:
    return "".join(_words(title))


def _likeness(typed: str, title: str) -> float:
    """Titles that have all the typed words tie, so the best known, with low numbers, come first."""
    if set(_words(typed)) <= set(_words(title)):
        return 1
    return SequenceMatcher(None, _key(typed), _key(title)).ratio()
