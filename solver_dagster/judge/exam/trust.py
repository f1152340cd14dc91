"""What an exam has to show before a solution is judged by it. Each fault is worded for a repair."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import ceil

from solver_dagster.core.text import shorten
from solver_dagster.judge.exam import queries
from solver_dagster.judge.exam.inputs import GeneratedInputs, Unfit, expected_answer
from solver_dagster.judge.exam.runner import Batch, ExamRunner, JobResult
from solver_dagster.judge.exam.variations import ALTERATIONS, neighbours
from solver_dagster.judge.preview import compact, preview
from solver_dagster.judge.results import InputKind
from solver_dagster.judge.suite import Case, Suite, found_cases
from solver_dagster.problems.comparison import normal_form, same
from solver_dagster.problems.problem import Problem, interface_of
from solver_dagster.problems.values import answer_fits, misfit

MIN_INPUTS = 50
_ALTERED_PER_EXAMPLE = 12
_CHECKED_PER_KIND = 2
_NEIGHBOURS_PER_INPUT = 600


def reference_faults(
    problem: Problem, examples: Sequence[Case], validity: list[JobResult], answers: list[JobResult]
) -> Iterator[str]:
    for number, (example, valid, record) in enumerate(
        zip(examples, validity, answers, strict=True), start=1
    ):
        where = f"On example {number}, {preview(example.args, 300)},"
        try:
            answer = expected_answer(record, example.args, interface_of(problem))
        except Unfit as why:
            # A statement's example can break its own constraints, and then owes us no answer.
            if valid.valid is not False or not any(each.valid for each in validity):
                yield f"{where} the exam failed: {why}."
            continue
        if record.accepted or same(example.expected, answer, problem.answer_rule.unordered_depths):
            continue
        yield (
            f"{where} `reference` returned {preview(answer, 300)}, but the output is "
            f"{preview(example.expected, 300)}. If both are right, the exam needs a `check`."
        )


def found_faults(exam: ExamRunner, problem: Problem, suite: Suite) -> Iterator[str]:
    """On inputs that LeetCode's judge found. One may be too large for the exam to answer at all."""
    for case in found_cases(problem):
        opinion = queries.consult(
            exam,
            problem,
            case.args,
            [case.expected],
            trust_fast=suite.has_fast,
            trust_check=suite.has_check,
        )
        if opinion.expected is not None and not opinion.accepts[0]:
            yield (
                f"On {preview(case.args, 300)} the exam answers {preview(opinion.expected, 300)}, "
                f"but LeetCode's own judge expects {preview(case.expected, 300)}."
            )


def check_faults(
    exam: ExamRunner, problem: Problem, examples: Sequence[Case], validity: list[JobResult]
) -> Iterator[str]:
    """Where several answers are right, an altered one may be too, but not all altered one way."""
    batches = {"outputs": Batch("check", [_job(case, case.expected) for case in examples])}
    for how in ALTERATIONS:
        batches[how] = Batch(
            "check", [job for case in examples for job in _altered(problem, case, how)]
        )
    records = exam.run(batches).records
    for number, (valid, record) in enumerate(zip(validity, records["outputs"], strict=True), 1):
        if not record.accepted and valid.valid is not False:
            why = f" ({record.error})" if record.error else ""
            yield f"`check` does not accept the output of example {number}{why}."
    for how in ALTERATIONS:
        tried = batches[how].jobs
        passed = [job for job, record in zip(tried, records[how], strict=True) if record.accepted]
        if passed and (passed == tried or not problem.answer_rule.several_answers):
            yield (
                f"`check` accepts the examples' outputs with {how}, such as "
                f"{preview(passed[0]['got'], 200)} for the input {shorten(passed[0]['line'], 200)}."
            )


def check_faults_on(exam: ExamRunner, problem: Problem, cases: Sequence[Case]) -> Iterator[str]:
    """Tries `check` on the largest inputs of each kind, with the right answer and spoiled ones."""
    rule = problem.answer_rule
    by_kind: dict[InputKind, list[Case]] = {}
    for case in cases:
        by_kind.setdefault(case.kind, []).append(case)
    tried = [case for some in by_kind.values() for case in some[-_CHECKED_PER_KIND:]]
    asked = [(case, case.expected) for case in tried]
    if 0 in rule.unordered_depths:
        asked += [(case, case.expected[::-1]) for case in tried]
    records = queries.rulings(exam, [(case.line, got) for case, got in asked], rule.several_answers)
    for (case, got), record in zip(asked, records, strict=True):
        where = f"for the `{case.kind}` input {shorten(case.line, 200)}"
        if record.gave_up:
            yield f"`check` accepts spoiled answers {where}. It has to judge inputs of any size."
            return
        if not record.accepted and not record.hung:
            yield f"`check` rejects {preview(got, 200)}, a right answer {where}."
            return


def fast_fault(problem: Problem, answered: Iterable[tuple[str, JobResult]]) -> str | None:
    """How `fast` differs from `reference` on one of these inputs, if it does."""
    rule = problem.answer_rule
    for line, record in answered:
        if record.fast_error:
            return f"it failed on the input {shorten(line, 200)} ({record.fast_error})"
        if record.fast is not None and not same(
            record.expected, record.fast, rule.unordered_depths
        ):
            return (
                f"it answers {preview(record.fast, 100)} for the input {shorten(line, 200)}, and "
                f"`reference` {preview(record.expected, 100)}"
            )
    return None


def generator_faults(
    exam: ExamRunner, problem: Problem, examples: Sequence[Case], found: GeneratedInputs
) -> Iterator[str]:
    answered = [case for case in found.cases if case.kind != "max"]
    if len(answered) == len(found.cases):
        yield f"`generate` gave no usable `max` input.{_why_dropped(found, 'max')}"
    is_short = len(answered) < MIN_INPUTS
    if is_short and (needed := _inputs_needed(exam, problem, examples, found.cases)):
        yield (
            f"`generate` gave {len(answered)} distinct usable `tiny`, `wide` and `medium` inputs "
            f"besides the examples; at least {needed} are needed."
            f"{_why_dropped(found, 'tiny', 'wide', 'medium')}"
        )
    elif len(answered) > 1 and _answers_differ(examples) and not _answers_differ(answered):
        yield (
            f"Every generated input has the answer {preview(answered[0].expected, 200)}, though "
            "the examples' answers differ. `generate` has to reach other answers too."
        )


def _job(case: Case, got: object) -> dict[str, object]:
    return {"line": case.line, "got": got}


def _altered(problem: Problem, example: Case, how: str) -> Iterator[dict[str, object]]:
    interface, args = interface_of(problem), example.args
    wrong = (
        answer
        for answer in ALTERATIONS[how](example.expected)
        if answer_fits(answer, args, interface)
        and not same(
            example.expected,
            normal_form(answer, args, interface),
            problem.answer_rule.unordered_depths,
        )
    )
    return (_job(example, answer) for answer in islice(wrong, _ALTERED_PER_EXAMPLE))


def _inputs_needed(
    exam: ExamRunner, problem: Problem, examples: Sequence[Case], cases: Sequence[Case]
) -> int | None:
    """`MIN_INPUTS` if `valid` allows as many near the known ones, and otherwise half of those that
    it allows. None if the generated ones will do."""
    interface, shown = interface_of(problem), {example.line for example in examples}
    generated = {case.line for case in cases} - shown
    nearby = {
        compact(args)
        for case in [*examples, *cases[:5]]
        if len(case.line) < 1000
        for args in islice(neighbours(case.args), _NEIGHBOURS_PER_INPUT)
        if not misfit(args, interface)
    }
    jobs = [{"line": line} for line in sorted(nearby - shown - generated)]
    records = exam.run({"nearby": Batch("valid", jobs, job_seconds=1, total_seconds=5)}).records
    missed = sum(bool(record.valid) for record in records["nearby"])
    legal = len(generated) + missed
    if not cases and not missed:  # `valid` allows nothing, so it cannot tell.
        return MIN_INPUTS
    if missed and legal >= MIN_INPUTS:
        return MIN_INPUTS
    return ceil(legal / 2) if missed > len(generated) else None


def _answers_differ(cases: Sequence[Case]) -> bool:
    return any(case.expected != cases[0].expected for case in cases)


def _why_dropped(found: GeneratedInputs, *kinds: InputKind) -> str:
    return "".join(
        f" Of kind `{kind}`, {len(reasons)} were dropped; the first: {reasons[0]}."
        for kind in kinds
        if (reasons := found.dropped.get(kind))
    )
