"""From an exam's source and a seed to a paper."""

from collections import Counter

from solver_dagster.judge.exam import inputs, trust
from solver_dagster.judge.exam.runner import Batch, Exam
from solver_dagster.judge.paper import Paper, example_cases
from solver_dagster.judge.preview import printable
from solver_dagster.judge.results import Counts
from solver_dagster.judge.shapes import interface_of
from solver_dagster.problems.problem import Problem

_REQUIRED = ("reference", "valid", "generate")
_MAX_FAULTS = 8


def prepare(exam: Exam, problem: Problem, seed: int) -> Paper:
    examples = example_cases(problem)
    jobs = [{"line": example.line} for example in examples]
    on_examples = {"validity": Batch("valid", jobs), "answers": Batch("answer", jobs)}
    sitting = exam.run(on_examples | inputs.generation(seed))
    if sitting.error:
        fault = f"The exam cannot be run: {printable(sitting.error)}."
        return Paper(exam.python_source, seed, [fault])
    if absent := [name for name in _REQUIRED if name not in sitting.functions]:
        return Paper(
            exam.python_source, seed, [f"The exam defines no `{name}`." for name in absent]
        )

    has_check = "check" in sitting.functions
    validity, answers = sitting.records["validity"], sitting.records["answers"]
    found = inputs.harvest(sitting.records, interface_of(problem), examples)
    faults = [
        *trust.reference_faults(problem, examples, validity, answers),
        *(trust.check_faults(exam, problem, examples, validity) if has_check else ()),
        *trust.generator_faults(exam, problem, examples, found),
    ]
    counts = Counts(
        examples=len(examples),
        dropped=sum(map(len, found.dropped.values())),
        **Counter[str](case.kind for case in found.cases),
    )
    worded = [printable(fault) for fault in faults[:_MAX_FAULTS]]
    return Paper(exam.python_source, seed, worded, tuple(found.cases), counts, has_check)
