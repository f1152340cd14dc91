"""Trying the judge's own inputs on an exam, which says which are legal, and answers them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from math import inf
from typing import NamedTuple

from solver_dagster.core.sandbox import MIB
from solver_dagster.judge.exam.queries import answered
from solver_dagster.judge.exam.runner import Batch, ExamRunner, JobResult
from solver_dagster.judge.exam.variations import far_off, mutants
from solver_dagster.judge.generation import recipes
from solver_dagster.judge.generation.builder import build
from solver_dagster.judge.generation.enumeration import smallest
from solver_dagster.judge.generation.recipes import Recipe
from solver_dagster.judge.generation.resizing import fraction
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.judge.preview import compact
from solver_dagster.judge.results import InputKind
from solver_dagster.judge.suite import Case
from solver_dagster.problems.quantities import Arguments, Quantity
from solver_dagster.problems.relations import Ranges
from solver_dagster.problems.values import misfit

# Each is multiplied by the effort.
_SMALL_STEPS, _SERIES_STEPS = 40_000, 200_000
_LARGE_BYTES, _LARGE_COUNT = 2 * MIB, 10
_LARGE_STEPS = 100_000
_FAST_BYTES = 1 * MIB
_FEWEST_LARGE, _MOST_LARGE, _MOST_SPARSE = 4, 24, 5
# Full-sized inputs all lie at the very bounds, so they get more time than an exam's. Beside an
# exam's that reach the bounds too, only the limit for one input should bind.
_SHARE_OF_TOTAL = {True: 0.2, False: 1.0}
_REHEARSAL_SIZE = 40
_MADE_ILLEGAL = 3
_MUTANTS, _ENUMERATED = 400, 300
_MEMORY_BYTES = 250 * MIB
_SHARES = (1 / 2, 1 / 5, 1 / 20, 1 / 100, 1 / 1000)
_LONGEST_TRIED, _GREATEST_TRIED = 200_001, 2**31 - 1


class Effort(NamedTuple):
    """Higher where the exam's own inputs of that size fall short."""

    small: int
    large: int


@dataclass(frozen=True)
class _Made:
    case: Case
    extents: Ranges


@dataclass
class OwnInputs:
    """`lines` are those of the inputs that exist already. `reference` is not asked about a
    large input that is longer than `affordable_length`."""

    exam: ExamRunner
    space: InputSpace
    seed: int
    lines: set[str]
    with_check: bool
    affordable_length: int
    cases: list[Case] = field(default_factory=list)
    records: list[tuple[str, JobResult]] = field(default_factory=list)
    _allows_illegal: bool = False
    _sizes: dict[str, float] = field(default_factory=dict)
    _largest_rejected: float = -1

    def make(
        self, effort: Effort, others: Sequence[Case], trusts_fast: Callable[[], bool]
    ) -> list[Case]:
        """`others` are the exam's large inputs, which come back with what answers can be had.

        `trusts_fast` is asked once the small inputs have been tried. Where much depends on the
        large ones, their recipes are first rehearsed at a small size, so that few are wasted.
        """
        self._find_unstated_bounds()
        planned = [*recipes.sparse(self.seed), *recipes.largest(self.seed)]
        if effort.large > 1:
            planned = self._add_small(effort.small, rehearsing=planned)
        made = list(self._within_budget(planned, effort.large))
        # Only the first few may get an answer, and the exam's are the likeliest to have a rare one.
        cases = [*(each.case for each in made[:1]), *others, *(each.case for each in made[1:])]
        with ThreadPoolExecutor() as pool:
            trying = pool.submit(self._run_large, cases, effort.large)
            if effort.large == 1:
                self._add_small(effort.small)
        records, trust_fast = trying.result(), trusts_fast()
        self._note_rejected(made, [records[each.case.line] for each in made])
        refused = [
            each for each in made if not self._keep(each, records[each.case.line], trust_fast)
        ]
        if effort.large > 1 and len(made) - len(refused) < _FEWEST_LARGE + _MOST_SPARSE:
            self._back_off(refused, trust_fast)
        interface = self.space.layout.interface
        found = (
            answered(case, record, interface, trust_fast=trust_fast) if record.valid else case
            for case in others
            for record in [records[case.line]]
        )
        return [case for case in found if case]

    @property
    def rejects_nothing(self) -> bool:
        """Whether `valid` allowed every input, even those made to break the statement's bounds."""
        return self._allows_illegal and self._largest_rejected < 0

    def in_doubt(self) -> set[str]:
        """The lines that `valid` was not seen to hold to the statement's promises.

        It may refuse nothing at all, or skip a costly check from some size on.
        """
        if self.rejects_nothing:
            return set(self._sizes)
        if not self.space.promises:
            return set()
        largest = max(self._sizes.values(), default=0)
        if 0 <= self._largest_rejected < largest / 2:
            made = self._built(recipes.careless_at(self.seed, int(largest)))
            self._note_rejected(made, self.exam.run({"all": _validation(made)}).records["all"])
        if self._largest_rejected >= largest / 2:
            return set()
        return {line for line, size in self._sizes.items() if size > self._largest_rejected}

    def _note_rejected(self, made: Sequence[_Made], records: Sequence[JobResult]) -> None:
        for each, record in zip(made, records, strict=True):
            if record.valid is False:
                self._largest_rejected = max(self._largest_rejected, self._size(each))

    def _size(self, made: _Made) -> float:
        return max((made.extents.get(each, (0, 0))[1] for each in self.space.lengths), default=0)

    def _add_small(self, effort: int, rehearsing: Sequence[Recipe] = ()) -> list[Recipe]:
        """Returns the rehearsed recipes that gave a valid input."""
        ranges = self.space.ranges()
        greatest = max((max(map(abs, ranges[each])) for each in self.space.numbers), default=0)
        series = {
            name: self._new(self._built(some, kind))
            for name, (kind, some) in recipes.compared(self.seed, effort, greatest).items()
        }
        singles = {
            each: ranges[each]
            for each in self.space.numbers
            if not each.path and self.space.types[each].kind != "f64"
        }
        series["corners"] = self._new(self._built(recipes.corners(self.seed, singles), "wide"))
        every = smallest(self.space, _ENUMERATED)
        series["smallest"] = self._new(self._made(named, "tiny") for named in every)
        if effort > 1:
            edited = mutants(self.space, self.seed, _MUTANTS)
            series["mutants"] = self._new(self._made(named, "tiny") for named in edited)
        batches = {name: self._small_batch(made, effort) for name, made in series.items()}
        rehearsals = [
            (recipe, made)
            for recipe in rehearsing
            for made in self._built([replace(recipe, size=min(recipe.size, _REHEARSAL_SIZE))])
        ]
        careless = self._built(recipes.careless(self.seed) if self.space.promises else [])
        only_validated = [*(made for _, made in rehearsals), *careless]
        batches["rehearsal"] = _validation(only_validated)
        illegal = [{"line": line} for line in self._illegal_lines()]
        batches["illegal"] = replace(_validation([]), jobs=illegal, max_hangs=1)
        records = self.exam.run(batches).records
        self._note_rejected(only_validated, records["rehearsal"])
        for name, made in series.items():
            self._note_rejected(made, records[name])
            for each, record in zip(made, records[name], strict=True):
                if record.expected is not None and record.accepted is not False:
                    self.records.append((each.case.line, record))
                    self._keep(each, record, trust_fast=False)
        self._allows_illegal = bool(illegal) and all(each.valid for each in records["illegal"])
        tried = zip(rehearsals, records["rehearsal"], strict=False)
        return [recipe for (recipe, _), record in tried if record.valid]

    def _illegal_lines(self) -> list[str]:
        """Inputs that fit the types, and break a bound."""
        space, layout = self.space, self.space.layout
        return [
            compact(args)
            for named in space.known[:_MADE_ILLEGAL]
            for args in far_off(layout.args(named))
            if not misfit(args, layout.interface)
            if space.bounds.breach(space.extents(layout.named(args)))
        ]

    def _small_batch(self, made: list[_Made], effort: int) -> Batch:
        return Batch(
            "small",
            _jobs(made),
            job_seconds=1,
            total_seconds=2 * effort,
            with_check=self.with_check,
            job_steps=_SMALL_STEPS * effort,
            total_steps=_SERIES_STEPS * effort,
            reference_seconds=0.25 * effort,
            fast_bytes=4 * MIB,
            memory_bytes=_MEMORY_BYTES,
            max_hangs=1,
        )

    def _within_budget(self, planned: list[Recipe], effort: int) -> Iterator[_Made]:
        full = [recipe for recipe in planned if recipe.size > _REHEARSAL_SIZE]
        count, room = 0, _LARGE_BYTES * effort
        most = min(_LARGE_COUNT * effort, _MOST_LARGE)
        for recipe in full[: most + _FEWEST_LARGE * effort]:
            if count >= most or (room < 0 and count >= _FEWEST_LARGE):
                break
            for made in self._new(self._built([recipe])):
                count, room = count + 1, room - len(made.case.line)
                yield replace(made, case=replace(made.case, share=_SHARE_OF_TOTAL[effort > 1]))
        sparse = self._built(recipe for recipe in planned if recipe not in full)
        yield from self._new(sparse)[:_MOST_SPARSE] if self.space.lengths else ()

    def _back_off(self, refused: list[_Made], trust_fast: bool) -> None:
        """`valid` may know of a limit that was not read, such as one on a sum."""
        layout = self.space.layout
        series = [
            self._new(self._made(fraction(self.space, named, share)) for share in _SHARES)
            for named in (layout.named(each.case.args) for each in refused[:_FEWEST_LARGE])
        ]
        records = self._run_large([each.case for some in series for each in some], 1)
        for some in series:
            any(self._keep(each, records[each.case.line], trust_fast) for each in some)

    def _run_large(self, cases: Sequence[Case], effort: int) -> dict[str, JobResult]:
        batch = Batch(
            "large",
            [{"line": case.line, "is_valid": not case.own} for case in cases],
            job_seconds=4,
            total_seconds=8 * effort,
            with_check=self.with_check,
            job_steps=_LARGE_STEPS,
            total_steps=_LARGE_STEPS * 2 * effort,
            reference_seconds=0.1 * effort,
            long_bytes=self.affordable_length,
            long_seconds=1.5,
            long_spare_seconds=1.1,
            fast_bytes=_FAST_BYTES,
            fast_seconds=1.5,
            fast_spare_seconds=1,
            max_hangs=2,
        )
        records = self.exam.run({"large": batch}).records["large"] if cases else []
        return {case.line: record for case, record in zip(cases, records, strict=True)}

    def _find_unstated_bounds(self) -> None:
        """Where the statement gives none in a readable form, `valid` may show that it has one."""
        space, tried = self.space, {}
        written = {
            int(each) for line in space.bounds.unread for each in re.findall(r"\d{1,9}", line)
        }
        round_numbers = {digit * 10**power for digit in (1, 2, 5) for power in range(1, 10)}
        for quantity in filter(self._is_unstated, [*space.lengths, *space.numbers]):
            top = _LONGEST_TRIED if quantity.measure == "length" else _GREATEST_TRIED
            sizes = [
                each
                for each in sorted(written | round_numbers)
                if space.seen[quantity][1] < each < top
            ]
            tried[quantity] = [
                made
                for size in [*sizes, top]
                for made in self._built([_forcing(quantity, size, f"{self.seed} {size}")])
            ]
        batches = {str(at): _validation(made) for at, made in enumerate(tried.values())}
        records = self.exam.run(batches).records if batches else {}
        for (quantity, made), found in zip(tried.items(), records.values(), strict=True):
            if found and found[-1].valid is False:
                for each in (
                    each for each, record in zip(made, found, strict=True) if record.valid
                ):
                    space.note({quantity: each.extents[quantity]})

    def _is_unstated(self, quantity: Quantity) -> bool:
        least, most = self.space.seen.get(quantity, (0, 0))
        is_tied = any(quantity in relation.quantities for relation in self.space.relations)
        is_a_column = (
            quantity.measure == "value" and Quantity(quantity.name, (None,)) in self.space.widths
        )
        is_nested = quantity.measure == "length" and bool(quantity.path)
        return (
            self.space.stated(quantity)[1] == inf
            and least < most
            and not (is_tied or is_a_column or is_nested)
        )

    def _built(self, some: Iterable[Recipe], kind: InputKind = "max") -> list[_Made]:
        ranges = self.space.ranges()
        built = ((build(self.space, ranges, recipe), recipe) for recipe in some)
        made = (
            self._made(named, kind, recipe.careless) for named, recipe in built if named is not None
        )
        return [each for each in made if each]

    def _made(
        self, named: Arguments, kind: InputKind = "max", careless: bool = False
    ) -> _Made | None:
        space, args = self.space, self.space.layout.args(named)
        if misfit(args, space.layout.interface):
            return None
        extents = space.extents(named)
        if space.bounds.breach(extents) or not (careless or space.allows(named, extents)):
            return None
        return _Made(Case(kind, compact(args), own=True), extents)

    def _new(self, made: Iterable[_Made | None]) -> list[_Made]:
        new = {each.case.line: each for each in made if each and each.case.line not in self.lines}
        self.lines.update(new)
        return list(new.values())

    def _keep(self, made: _Made, record: JobResult, trust_fast: bool) -> bool:
        case = answered(made.case, record, self.space.layout.interface, trust_fast=trust_fast)
        if case:
            self.cases.append(case)
            self._sizes[case.line] = self._size(made)
            self.space.note(made.extents)
        return case is not None


def _jobs(made: Iterable[_Made]) -> list[dict[str, object]]:
    return [{"line": each.case.line} for each in made]


def _validation(made: Iterable[_Made]) -> Batch:
    return Batch("valid", _jobs(made), job_seconds=1, total_seconds=3, memory_bytes=_MEMORY_BYTES)


def _forcing(quantity: Quantity, size: int, seed: str) -> Recipe:
    length = size if quantity.measure == "length" else 3
    return Recipe(seed, length, sources=("tiled",), fill=True, forced={quantity: (size, size)})
