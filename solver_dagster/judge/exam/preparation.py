"""From an exam's source and a seed to a suite."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache

from solver_dagster.core.text import short_line
from solver_dagster.judge import library
from solver_dagster.judge.exam import inputs, queries, trust
from solver_dagster.judge.exam.own_inputs import Effort, OwnInputs
from solver_dagster.judge.exam.runner import Batch, ExamOutput, ExamRunner, JobResult
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.judge.preview import preview, printable
from solver_dagster.judge.reach import far_short, reach_of
from solver_dagster.judge.results import Counts
from solver_dagster.judge.suite import Case, Suite, example_cases
from solver_dagster.problems.bounds import read_bounds
from solver_dagster.problems.problem import Problem, interface_of
from solver_dagster.problems.quantities import element_type

_REQUIRED = ("reference", "valid", "generate")
_MAX_FAULTS = 8
_KNOWN_INPUTS, _KNOWN_CHARACTERS = 100, 1000
_EFFORT_IF_SHORT = 4
_LONG_ENOUGH = 20
_CONTRADICTIONS_KEPT = 20


def prepare(exam: ExamRunner, problem: Problem, seed: int) -> Suite:
    examples = example_cases(problem)
    output = _generate(exam, problem, examples, seed)
    if output.error:
        return Suite(
            exam.python_source, seed, [f"The exam cannot be run: {printable(output.error)}."]
        )
    if absent := [name for name in _REQUIRED if name not in output.functions]:
        return Suite(
            exam.python_source, seed, [f"The exam defines no `{name}`." for name in absent]
        )
    return _Preparation(exam, problem, seed, examples, output).suite()


def _generate(exam: ExamRunner, problem: Problem, examples: list[Case], seed: int) -> ExamOutput:
    """The largest inputs take as long as all the others, so they get a process of their own."""
    jobs = [{"line": example.line} for example in examples]
    small = inputs.generation(seed, with_check=problem.answer_rule.several_answers)
    large = {"max": small.pop("max")}
    on_examples = {
        "validity": Batch("valid", jobs),
        "checked": Batch("answer", jobs),
        "answers": Batch("answer", jobs, with_check=False),
    }
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(exam.run, [on_examples | small, large])
    return ExamOutput(first.functions, first.error or second.error, first.records | second.records)


@dataclass
class _Preparation:
    exam: ExamRunner
    problem: Problem
    seed: int
    examples: list[Case]
    output: ExamOutput
    warnings: list[str] = field(default_factory=list)
    contradictions: list[tuple[str, JobResult]] = field(default_factory=list)

    def suite(self) -> Suite:
        problem, records = self.problem, self.output.records
        found = inputs.collect(records, interface_of(problem), self.examples)
        needs_check = problem.answer_rule.several_answers or bool(self._reference_faults("answers"))
        faults = self._reference_faults("checked" if needs_check else "answers")
        space, effort = self._survey(found)
        if faults or not found.cases:
            faults += trust.generator_faults(self.exam, problem, self.examples, found)
            return Suite(self.exam.python_source, self.seed, _worded(faults))

        small = [case for case in found.cases if case.kind != "max"]
        large = [case for case in found.cases if case.kind == "max"]
        lines = {case.line for case in [*self.examples, *found.cases]}
        with_check, length = problem.answer_rule.several_answers, inputs.affordable_length(records)
        own = OwnInputs(self.exam, space, self.seed, lines, with_check, length)
        with ThreadPoolExecutor() as pool:
            trying_check = pool.submit(self._check_faults, small, needs_check)
            trusts_fast = cache(lambda: self._trusts_fast(own.records, needs_check))
            large = own.make(effort, large, trusts_fast)
        check_faults = trying_check.result()
        if check_faults and not needs_check:
            self.warnings.append(f"The exam's `check` is not used. {check_faults[0]}")
        faults = check_faults if check_faults and needs_check else []

        # Doubt is a guess, and an accepted solution has passed what the library's `valid` allows.
        doubted = set() if library.holds(problem, self.exam.python_source) else own.in_doubt()
        doubt = _doubt(space) if doubted else ""
        made = [replace(case, doubt=doubt) if case.line in doubted else case for case in own.cases]
        found.cases = sorted([*small, *large, *made], key=lambda case: len(case.line))
        faults += trust.generator_faults(self.exam, problem, self.examples, found)
        counts = Counts(
            examples=len(self.examples),
            dropped=sum(map(len, found.dropped.values())),
            **Counter[str]("own" if case.own else case.kind for case in found.cases),
        )
        return Suite(
            self.exam.python_source,
            self.seed,
            _worded(faults),
            tuple(found.cases),
            counts,
            has_check=check_faults == [],
            has_fast=trusts_fast(),
            warnings=tuple(map(printable, self.warnings)),
            reach=reach_of(space),
            space=space,
            doubt=doubt,
            rejects_nothing=own.rejects_nothing,
            also_valid=self.exam.also_valid,
            contradiction=printable(trust.fast_fault(problem, self.contradictions) or ""),
            contradicted=tuple(
                Case("tiny", line, record.expected) for line, record in self.contradictions
            ),
        )

    def _reference_faults(self, batch: str) -> list[str]:
        validity, answers = self.output.records["validity"], self.output.records[batch]
        return list(trust.reference_faults(self.problem, self.examples, validity, answers))

    def _survey(self, found: inputs.GeneratedInputs) -> tuple[InputSpace, Effort]:
        """Drops what breaks the statement's bounds. Where the rest fall short, more are made."""
        bounds = read_bounds(self.problem, interface_of(self.problem))
        layout, validity = bounds.layout, self.output.records["validity"]
        legal = [case for case, record in zip(self.examples, validity, strict=True) if record.valid]
        short = [case for case in found.cases if len(case.line) < _KNOWN_CHARACTERS]
        sample = [layout.named(case.args) for case in short[:: -(len(short) // _KNOWN_INPUTS + 1)]]
        known = [layout.named(case.args) for case in legal or self.examples]
        known += [
            each for each in sample if not bounds.breach(layout.extents(bounds.quantities, each))
        ]
        space = InputSpace(bounds, self.problem.statement, known)

        found.cases = self._within_bounds(space, found, large=False)
        longest = [
            (space.seen.get(each, (0, 0))[1], space.stated(each)[1]) for each in space.lengths
        ]
        is_short = (
            any(each.measure == "value" and each.path for each in far_short(space, space.seen))
            or any(most < _LONG_ENOUGH < high for most, high in longest[:1])
            or len(found.cases) < 2 * trust.MIN_INPUTS
            or (not longest and bool(far_short(space, space.seen)))
        )
        found.cases = self._within_bounds(space, found, large=True)
        unstated = any(high > 10**9 for _, high in longest[:1])
        is_short_when_large = unstated or bool(far_short(space, space.seen))
        is_short |= is_short_when_large
        return space, Effort(_EFFORT_IF_SHORT**is_short, _EFFORT_IF_SHORT**is_short_when_large)

    def _within_bounds(
        self, space: InputSpace, found: inputs.GeneratedInputs, large: bool
    ) -> list[Case]:
        kept = []
        for case in found.cases:
            if (case.kind == "max") == large:
                extents = space.extents(space.layout.named(args := case.args))
                if breach := space.bounds.breach(extents):
                    why = f"{breach}, for the input {preview(args, 200)}"
                    found.dropped.setdefault(case.kind, []).append(why)
                    continue
                space.note(extents)
            kept.append(case)
        return kept

    def _check_faults(self, cases: Sequence[Case], needs_check: bool) -> list[str] | None:
        """None if there is no `check`, or no use for one: a number or a truth has one form."""
        problem, answer_type = self.problem, interface_of(self.problem).answer_type
        is_plain = answer_type is not None and element_type(answer_type) is None
        if "check" not in self.output.functions or (is_plain and not needs_check):
            return None
        validity = self.output.records["validity"]
        faults = list(trust.check_faults(self.exam, problem, self.examples, validity))
        return faults or list(trust.check_faults_on(self.exam, problem, cases))

    def _trusts_fast(self, own: list[tuple[str, JobResult]], needs_check: bool) -> bool:
        if "fast" not in self.output.functions:
            return False
        generated = (
            each for kind in ("tiny", "wide", "medium") for each in self.output.records[kind]
        )
        answered = [
            (each.line, each) for each in generated if each.line and each.expected is not None
        ]
        differing = [each for each in answered + own if trust.fast_fault(self.problem, [each])]
        if needs_check and "check" in self.output.functions and differing:
            accepted = queries.checked(self.exam, [(line, each.fast) for line, each in differing])
            differing = [
                each for each, is_right in zip(differing, accepted, strict=True) if not is_right
            ]
        answers = sorted(
            (it for it in differing if not it[1].fast_error), key=lambda it: len(it[0])
        )
        self.contradictions = answers[:_CONTRADICTIONS_KEPT]
        if fault := trust.fast_fault(self.problem, differing):
            self.warnings.append(f"The exam's `fast` is not used: {fault}.")
        return not differing


def _doubt(space: InputSpace) -> str:
    if not space.promises:
        return "The exam's `valid` rejects nothing, though the statement has constraints"
    promise = short_line(space.promises[0], 150).rstrip(".")
    return f'The exam\'s `valid` does not seem to check that "{promise}"'


def _worded(faults: list[str]) -> list[str]:
    return [printable(fault) for fault in faults[:_MAX_FAULTS]]
