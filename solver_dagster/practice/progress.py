"""A person's record, summed up: by list, by tag and by kind of mistake."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Self, get_args

from pydantic import BaseModel

from solver_dagster.practice.record import Practised, Status
from solver_dagster.problems.problem import Difficulty


class ProblemProgress(BaseModel, frozen=True):
    """`mistakes` counts those of all rounds, by verdict, and `hints` those that were needed."""

    id: str
    number: int | None
    title: str
    difficulty: Difficulty
    tags: tuple[str, ...]
    status: Status
    solved_on: date | None
    accepted_by_leetcode: bool
    mistakes: dict[str, int]
    hints: int

    @classmethod
    def of(cls, practised: Practised) -> Self:
        rounds = practised.rounds
        return cls(
            **practised.model_dump(include={"id", "number", "title", "difficulty", "tags"}),
            status=practised.status,
            solved_on=max((each.solved for each in rounds if each.solved), default=None),
            accepted_by_leetcode=any(each.accepted_by_leetcode for each in rounds),
            mistakes=_kinds([practised]),
            hints=sum(each.hints_needed for each in rounds),
        )


class Group(BaseModel, frozen=True):
    """`total` is the length of a list. For a tag or a difficulty, it is how many were begun."""

    name: str
    solved: int
    total: int
    mistakes: dict[str, int]


class Progress(BaseModel, frozen=True):
    solved: int
    mistakes: dict[str, int]
    lists: list[Group]
    difficulties: list[Group]
    tags: list[Group]
    again: list[str]
    """The ids of the problems that are worth doing again, the most worthwhile first."""
    problems: list[ProblemProgress]


def sum_up(problems: Sequence[Practised], lists: Mapping[str, Sequence[int]]) -> Progress:
    tags = Counter(tag for each in problems for tag in each.tags)
    levels = [it for it in get_args(Difficulty) if any(p.difficulty == it for p in problems)]
    return Progress(
        solved=sum(each.status == "solved" for each in problems),
        mistakes=_kinds(problems),
        lists=[
            _group(name, [each for each in problems if each.number in numbers], len(numbers))
            for name, numbers in lists.items()
        ],
        difficulties=[_group(it, [p for p in problems if p.difficulty == it]) for it in levels],
        tags=[_group(tag, [p for p in problems if tag in p.tags]) for tag, _ in tags.most_common()],
        again=[each.id for each in worth_doing_again(problems)],
        problems=[ProblemProgress.of(each) for each in problems],
    )


def worth_doing_again(problems: Iterable[Practised]) -> list[Practised]:
    """Those whose latest solution took the most hints and mistakes, then the longest ago."""
    troubled = (each for each in problems if each.trouble)
    return sorted(troubled, key=lambda each: (-each.trouble, each.latest.solved, each.id))


def _group(name: str, problems: Sequence[Practised], total: int | None = None) -> Group:
    solved = sum(each.status == "solved" for each in problems)
    return Group(name=name, solved=solved, total=total or len(problems), mistakes=_kinds(problems))


def _kinds(problems: Iterable[Practised]) -> dict[str, int]:
    verdicts = (mistake.judgement.verdict for each in problems for mistake in each.mistakes)
    return dict(Counter[str](verdicts).most_common())
