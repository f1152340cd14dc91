"""What a person has practised. It is theirs and no workspace's, so it is in their data folder."""

import logging
import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, Field
from pydantic_core import from_json

from solver_dagster.core import clock
from solver_dagster.core.config.files import read_text, replace_file, validate
from solver_dagster.core.config.privacy import private_folder
from solver_dagster.core.errors import BadInput, SolverError
from solver_dagster.days.solving.results import Draft
from solver_dagster.judge.preview import compact
from solver_dagster.judge.results import Judgement
from solver_dagster.problems.problem import Difficulty, Example, Problem

_MISTAKE_VERDICTS = ("wrong_answer", "runtime_error", "time_limit", "memory_limit")
_MISTAKES_KEPT = 100
_LONGEST_SOURCE = 30_000
_LONGEST_CASE = 5000
_LARGEST_FILE = 200_000_000  # LeetCode's failing inputs can have megabytes each.
_LOCK_SECONDS = 10

Status = Literal["open", "passed_examples", "solved"]
Finder = Literal["examples", "exam", "leetcode"]

logger = logging.getLogger(__name__)


class Mistake(BaseModel, frozen=True):
    """`judgement` is only what says how the draft failed, and lacks an input that is large."""

    day: date
    found_by: Finder
    file: Path
    source: str
    judgement: Judgement


class Round(BaseModel):
    """One go at a problem. Starting it afresh once it is solved begins another."""

    started: date = Field(default_factory=clock.today)
    status: Status = "open"
    solved: date | None = None
    accepted_by_leetcode: str | None = None
    """The digest of the last source that LeetCode accepted."""
    rejected_by_leetcode: str | None = None
    """That of the last source that it rejected, which the judge here cannot call solved."""
    hints_shown: int = 0
    hints_needed: int = 0
    """Those that were shown before it was solved."""
    mistakes: list[Mistake] = []


class Practised(BaseModel):
    """One problem's file. Add only fields that have a default."""

    schema_version: Literal[1] = 1
    id: str
    number: int | None
    """LeetCode's. A problem from elsewhere has none here, so that it counts for no list."""
    title: str
    difficulty: Difficulty
    tags: tuple[str, ...] = ()
    rounds: list[Round] = Field(default_factory=lambda: [Round()], min_length=1)
    found_examples: tuple[Example, ...] = ()

    @property
    def latest(self) -> Round:
        return self.rounds[-1]

    @property
    def status(self) -> Status:
        return "solved" if len(self.rounds) > 1 else self.latest.status

    @property
    def mistakes(self) -> list[Mistake]:
        return [mistake for each in self.rounds for mistake in each.mistakes]

    @property
    def trouble(self) -> int:
        """The hints and mistakes that its latest solution took. An example's failure is a slip."""
        latest = self.latest
        found = Counter(mistake.found_by for mistake in latest.mistakes)
        count = latest.hints_needed + found["exam"] + found["leetcode"]
        return count if latest.status == "solved" else 0


class PracticeRecord:
    """Practice goes on without it: what cannot be read or written is only warned of."""

    def __init__(self) -> None:
        home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
        self.folder = home / "solver-dagster/practice"

    def problems(self) -> list[Practised]:
        read = (self._read_or_warn(path) for path in sorted(self.folder.glob("*.json")))
        return [each for each in read if each]

    def completed(self, problem: Problem) -> Problem:
        """With the examples that LeetCode's judge has found for it."""
        practised = self._read_or_warn(self._path(problem))
        return problem.with_found(practised.found_examples) if practised else problem

    def drafts(self, problem: Problem, file: Path) -> list[Draft]:
        """The mistakes on the way to the solution in `file`. No other file's code is among them."""
        practised = self._read_or_warn(self._path(problem))
        return [
            Draft(source=it.source if _is_same(it.file, file) else "", judgement=it.judgement)
            for it in (practised.latest.mistakes if practised else ())
        ]

    def has_leetcode_accepted(self, problem: Problem, source: str) -> bool:
        practised = self._read_or_warn(self._path(problem))
        return practised is not None and practised.latest.accepted_by_leetcode == _digest(source)

    def note_start(self, problem: Problem) -> None:
        """For a project that was just written."""

        def change(practised: Practised) -> None:
            if practised.latest.status == "solved":
                practised.rounds.append(Round())

        self._change(problem, change)

    def note_hint(self, problem: Problem) -> int:
        """How many of its hints may be seen now."""

        def change(practised: Practised) -> None:
            latest = practised.latest
            latest.hints_shown = min(latest.hints_shown + 1, len(problem.hints or ()))
            if latest.status != "solved":
                latest.hints_needed = latest.hints_shown

        practised = self._change(problem, change)
        return practised.latest.hints_shown if practised else 1

    def note_verdict(
        self,
        problem: Problem,
        file: Path,
        source: str,
        judgement: Judgement,
        *,
        by_leetcode: bool = False,
    ) -> bool:
        """Also keeps the `found_examples` of `problem`. False if nothing could be kept."""

        def change(practised: Practised) -> None:
            latest = practised.latest
            if by_leetcode:
                latest.rejected_by_leetcode = None if judgement.passed else _digest(source)
            elif judgement.passed and latest.rejected_by_leetcode == _digest(source):
                return
            if judgement.verdict == "accepted" and not judgement.undecided:
                latest.status, latest.solved = "solved", latest.solved or clock.today()
                if by_leetcode:
                    latest.accepted_by_leetcode = _digest(source)
            elif judgement.passed and latest.status == "open":
                latest.status = "passed_examples"
            elif _is_mistake(judgement):
                _add_mistake(latest, _mistake(file, source, judgement, by_leetcode))
                # A later slip does not undo a solution. A stricter judge's word does.
                is_overruled = by_leetcode and not latest.accepted_by_leetcode
                if is_overruled or latest.status != "solved":
                    latest.status, latest.solved = "open", None

        return self._change(problem, change) is not None

    def passed_over(self) -> set[int]:
        """The numbers of the problems that were picked, and could not be practised."""
        names = (path.name for path in self.folder.glob("passed-over/*"))
        return {int(name) for name in names if name.isdecimal()}

    def note_passed_over(self, number: int) -> None:
        with suppress(OSError, SolverError):
            (private_folder(self.folder / "passed-over") / str(number)).touch()

    def _change(self, problem: Problem, change: Callable[[Practised], None]) -> Practised | None:
        """A file that cannot be read is left as it is. `--watch` may run beside other commands."""
        path = self._path(problem)
        try:
            with FileLock(private_folder(self.folder) / ".lock", timeout=_LOCK_SECONDS):
                before = _read(path)
                after = _refreshed(before, problem)
                change(after)
                if after != before:
                    replace_file(path, after.model_dump_json() + "\n")
        except (OSError, SolverError) as error:
            logger.warning("this is not added to your progress: %s", error)
            return None
        return after

    def _path(self, problem: Problem) -> Path:
        return self.folder / f"{problem.id}.json"

    def _read_or_warn(self, path: Path) -> Practised | None:
        try:
            return _read(path)
        except BadInput as error:
            logger.warning("%s; mend or delete that record of your practice", error)
            return None


def _read(path: Path) -> Practised | None:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises in a folder that is closed)
        return None
    try:
        document = from_json(read_text(path, limit=_LARGEST_FILE))
    except ValueError as error:
        raise BadInput(f"{path} is not valid JSON: {error}") from None
    return validate(Practised, document, origin=path)


def _refreshed(before: Practised | None, problem: Problem) -> Practised:
    """A copy to change, with what `problem` says of itself now."""
    known = before.model_copy(deep=True) if before else None
    return Practised(
        id=problem.id,
        number=problem.number if problem.from_leetcode else None,
        title=problem.title,
        difficulty=problem.difficulty,
        tags=problem.tags or (known.tags if known else ()),
        rounds=known.rounds if known else [Round()],
        found_examples=problem.with_found(known.found_examples if known else ()).found_examples,
    )


def _is_mistake(judgement: Judgement) -> bool:
    """Code that does not compile, or stops on the first example as a stub does, is unfinished."""
    is_unfinished = judgement.verdict == "runtime_error" and judgement.cases_run == 1
    return judgement.verdict in _MISTAKE_VERDICTS and not is_unfinished


def _mistake(file: Path, source: str, judgement: Judgement, by_leetcode: bool) -> Mistake:
    case = judgement.counterexample
    is_small = case and len(compact([case.args, case.expected, case.got])) <= _LONGEST_CASE
    on_example = judgement.failed_on == "examples"
    return Mistake(
        day=clock.today(),
        found_by="leetcode" if by_leetcode else "examples" if on_example else "exam",
        file=file.resolve(),
        source=source if len(source) <= _LONGEST_SOURCE else "",
        judgement=Judgement(
            verdict=judgement.verdict,
            failed_on=judgement.failed_on,
            diagnostics=judgement.diagnostics,
            counterexample=case if is_small else None,
        ),
    )


def _add_mistake(latest: Round, new: Mistake) -> None:
    """One mistake shows at many saves: as the same code, or on the same input."""
    case = new.judgement.counterexample
    for old in latest.mistakes:
        old_case = old.judgement.counterexample
        same_input = (old_case and old_case.args) == (case and case.args)
        if old.judgement.verdict == new.judgement.verdict and (
            same_input or old.source == new.source != ""
        ):
            return
    latest.mistakes = [*latest.mistakes, new][-_MISTAKES_KEPT:]


def _digest(source: str) -> str:
    return sha256(source.encode()).hexdigest()


def _is_same(recorded: Path, file: Path) -> bool:
    """A file that is gone has moved with its project, if the name fits."""
    return recorded == file.resolve() or (recorded.name == file.name and not recorded.exists())
