"""Looking for a failure near the inputs on which a solution did something rare, or was slow."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil
from random import Random

from solver_dagster.core.sandbox import MIB
from solver_dagster.judge.builds import Builds
from solver_dagster.judge.case_runner import CaseRunner
from solver_dagster.judge.exam.queries import answered
from solver_dagster.judge.exam.runner import Batch, ExamRunner
from solver_dagster.judge.exam.variations import mutant
from solver_dagster.judge.execution import RunLimits, execute, measure_slowdown
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.judge.preview import compact
from solver_dagster.judge.suite import Case

_GENERATIONS, _MUTANTS, _MUTANT_BYTES = 3, 250, 2 * MIB
_DRAWS = 3  # Many edits give an input that is known, or out of bounds.
_SHORT = 200
_STEPS, _TOTAL_STEPS = 20_000, 200_000
_CLIMBS, _MUTANTS_IN_A_CLIMB, _PATIENCE = 5, 24, 3
# A linear solution in Rust takes some nanoseconds for each byte of its input.
_SLOW_SECONDS, _SLOW_SECONDS_PER_BYTE = 0.002, 2e-7
_GAIN = 1.25
# An input that is only just too slow might pass when it is judged.
_MARGIN = 1.2


@dataclass
class Search:
    """It gives no verdict: what it finds is judged with all the other inputs.

    `runner` has passed the inputs whose `lines` these are. `passed` counts the right answers here.
    """

    runner: CaseRunner
    exam: ExamRunner
    space: InputSpace
    seed: int
    lines: set[str]
    held: Callable[[Iterable[Case]], list[Case]]
    """Keeps the cases that the solution's language can represent."""
    passed: int = field(default=0, init=False)

    def near_rare_inputs(self) -> list[Case]:
        """Each path through the solution, and each answer, gets an equal share of the mutants.

        It goes on for as long as they take paths that no input took before. With only two answers,
        a wrong solution is mostly right by chance, so it goes on for longer.
        """
        known = [(case, path) for case, _, path in self.runner.compared if len(case.line) <= _SHORT]
        has_two_answers = len({compact(case.expected) for case, _ in known}) == 2
        for _ in range(_GENERATIONS * (1 + has_two_answers) if known else 0):
            paths = [path for _, path in known]
            groupings: list[list[Hashable]] = [[*paths], [compact(it.expected) for it, _ in known]]
            shares = zip(known, *map(_equal_shares, groupings), strict=True)
            # The neighbours of the shortest inputs have mostly been tried.
            weights = [(one + other) * len(case.line) for (case, _), one, other in shares]
            parents = self._rng.choices([case for case, _ in known], weights, k=_DRAWS * _MUTANTS)
            cases = self._mutants(parents, compared=True)
            run, grades = self.runner.run_quickly(cases)
            if "wrong" in grades:
                return [cases[grades.index("wrong")]]
            if run.stop and not run.stop.over_total:
                return [cases[len(grades)]]
            self.passed += grades.count("right")
            known += zip(cases, run.paths, strict=False)
            if run.stop or not cases or (set(run.paths) <= set(paths) and not has_two_answers):
                break
        return []

    def near_slow_inputs(self, builds: Builds, time_factor: float) -> list[Case]:
        """Climbs from the input that took longest, of those that were slow for their size.

        It times LeetCode's build, since only that one can be found too slow.
        """
        settings = self.runner.settings
        timed = [*self.runner.timed, *((case, spent) for case, spent, _ in self.runner.compared)]
        slow = [
            (case, seconds)
            for case, seconds in timed
            if seconds / time_factor >= max(_SLOW_SECONDS, _SLOW_SECONDS_PER_BYTE * len(case.line))
        ]
        if not slow:
            return []
        (best, _), most = max(slow, key=lambda each: each[1]), 0.0
        slowdown = measure_slowdown(builds.plain)
        # A language that gets many times Rust's time tries fewer, or a person would wait too long.
        tries = _MUTANTS_IN_A_CLIMB // ceil(time_factor / _PATIENCE)
        for _ in range(_CLIMBS):
            cases = self._mutants([best] * tries, compared=False)
            if not cases:
                break
            seconds = self.runner.max_allowance(cases).input_seconds
            limits = RunLimits(seconds, 1.5 * seconds, settings.memory_mb).scaled(
                slowdown * _MARGIN
            )
            lines = [case.line for case in cases]
            run = execute(builds.plain, lines, "time", limits, retry=False)
            if run.stop and not run.stop.over_total:
                return [cases[len(run.answers)]]
            if max(run.solving_seconds, default=0) <= most * _GAIN:
                break
            most = max(run.solving_seconds)
            best = cases[run.solving_seconds.index(most)]
        return []

    def near(self, case: Case) -> list[Case]:
        """Legal mutants of one input, with answers if it is short."""
        return self._mutants(
            [case] * _MUTANTS, compared=len(case.line) <= _SHORT and case.is_answered
        )

    @cached_property
    def _rng(self) -> Random:
        return Random(f"{self.seed} search")

    def _mutants(self, parents: Iterable[Case], *, compared: bool) -> list[Case]:
        """The new and legal ones. Those to be `compared` are all answered by `reference`."""
        space, room, made = self.space, _MUTANT_BYTES, list[Case]()
        for parent in parents:
            if (room := room - len(parent.line)) < 0 < len(made) or len(made) == _MUTANTS:
                break
            named = mutant(space, self._rng, parent.args)
            if named is None or (line := compact(space.layout.args(named))) in self.lines:
                continue
            self.lines.add(line)
            if space.allows(named, space.extents(named)):
                made.append(Case("max", line, own=True, share=1))
        made.sort(key=lambda case: len(case.line))
        batch = Batch(
            "small" if compared else "valid",
            [{"line": case.line} for case in made],
            job_seconds=1,
            total_seconds=2,
            with_check=False,
            job_steps=_STEPS,
            total_steps=_TOTAL_STEPS,
            reference_seconds=0.25,
            max_hangs=1,
        )
        records = self.exam.run({"mutants": batch}).records["mutants"] if made else []
        found = (
            answered(case, record, space.layout.interface, trust_fast=False)
            for case, record in zip(made, records, strict=True)
        )
        legal = self.held(filter(None, found))
        return [replace(it, kind="tiny") for it in legal if it.is_answered] if compared else legal


def _equal_shares(groups: Sequence[Hashable]) -> list[float]:
    """A weight for each item, such that all groups weigh the same, and together 1."""
    sizes = Counter(groups)
    return [1 / sizes[group] / len(sizes) for group in groups]
