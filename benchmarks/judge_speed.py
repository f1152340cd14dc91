"""How fast the judge is, beside the cargo baseline, in one run.

Run it from the checkout with `.venv/bin/python -m benchmarks.judge_speed`. It exits with status 1
if judging on the examples is not at least ten times faster than the baseline.
"""

import statistics
import sys
import time

from benchmarks.cargo_baseline import time_cargo_sequence
from solver_dagster.core.config.checks import JudgeSettings
from solver_dagster.core.config.settings import Settings
from solver_dagster.judge.judge import Judge
from solver_dagster.languages.registry import language_of
from solver_dagster.problems import samples

MODULES = 300
TARGET_RATIO = 10


def seconds_to_accept(judge: Judge, name: str, *, with_exam: bool) -> float:
    problem = samples.problem(name)
    started = time.perf_counter()
    suite = judge.prepare(problem, samples.exam(name), seed=1) if with_exam else None
    judgement = judge.judge(problem, samples.solution(name), suite)
    if judgement.verdict != "accepted":
        raise RuntimeError(f"{name}: {judgement.verdict}\n{judgement.diagnostics}")
    return time.perf_counter() - started


def main() -> int:
    judge = Judge(language_of(Settings()), JudgeSettings())
    tools = judge.language.check_tools()  # It builds the driver, which all solutions share.
    names = samples.names()
    examples, exam = (
        statistics.median(seconds_to_accept(judge, name, with_exam=with_exam) for name in names)
        for with_exam in (False, True)
    )
    baseline = time_cargo_sequence(MODULES)
    print(f"{judge.language.title} {tools}")
    print(f"The judge's times are medians of {len(names)} problems")
    print(f"{baseline:6.2f} s  cargo sequence, cold, {MODULES} modules with tests")
    print(f"{examples:6.2f} s  judge, examples: {baseline / examples:.1f} times faster")
    print(f"{exam:6.2f} s  judge, whole exam with its inputs: {baseline / exam:.1f} times faster")
    return 0 if baseline / examples >= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
