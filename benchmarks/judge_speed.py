"""How fast the judge is, beside the cargo baseline, in one run.

Run it from the checkout with `.venv/bin/python -m benchmarks.judge_speed`. It exits with status 1
if judging on the examples is not at least ten times faster than the baseline.

Given the path of another version's `solver` program, it compares `solver judge --exam` with that
one instead, and exits with status 1 if the median takes more CPU time, or any run over 300 MB.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cargo_baseline import time_cargo_sequence
from solver_dagster.core.config.checks import JudgeSettings
from solver_dagster.core.config.settings import Settings
from solver_dagster.days.solving.exams import new_seed
from solver_dagster.judge.judge import Judge
from solver_dagster.languages.registry import language_of
from solver_dagster.problems import samples

MODULES = 300
TARGET_RATIO = 10
MOST_MEGABYTES = 300


def seconds_to_accept(judge: Judge, name: str, *, with_exam: bool) -> float:
    problem = samples.problem(name)
    started = time.perf_counter()
    suite = judge.prepare(problem, samples.exam(name), seed=1) if with_exam else None
    judgement = judge.judge(problem, samples.solution(name), suite)
    if not judgement.passed:
        raise RuntimeError(f"{name}: {judgement.verdict}\n{judgement.diagnostics}")
    return time.perf_counter() - started


def cost(program: Path, *arguments: str | Path) -> tuple[float, float]:
    """The CPU seconds of `judge` and all that it starts, and the MB of its largest process."""
    with (
        TemporaryDirectory() as record,  # So that it does not count as the user's practice.
        subprocess.Popen(
            [program, "judge", *arguments],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"XDG_DATA_HOME": record},
        ) as child,
    ):
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{program} did not accept {arguments}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare_with(other: Path, tasks: Iterable[Sequence[Path]]) -> int:
    """The two take turns. The first task only lets each build its driver.

    Each task has a new seed, so that no inputs are found that an earlier command kept.
    """
    programs = Path(sys.executable).with_name("solver"), other
    _, *rows = (
        [cost(program, problem, solution, "--exam", exam, "--seed", seed) for program in programs]
        for problem, solution, exam in tasks
        for seed in [str(new_seed())]
    )
    found = []
    for program, costs in zip(programs, zip(*rows, strict=True), strict=True):
        seconds, megabytes = zip(*costs, strict=True)
        found.append((statistics.median(seconds), max(megabytes)))
        print(
            f"{program}: median {found[-1][0]:.2f} s of CPU time, mean "
            f"{statistics.mean(seconds):.2f} s, at most {max(megabytes):.0f} MB ({len(rows)} runs)"
        )
    (seconds, megabytes), (others_seconds, _) = found
    return 0 if seconds <= others_seconds and megabytes <= MOST_MEGABYTES else 1


def main() -> int:
    if sys.argv[1:]:
        problems = [samples.path(name) for name in samples.names()]
        tasks = [(it, it.with_name("solution.rs"), it.with_name("exam.py")) for it in problems]
        return compare_with(Path(sys.argv[1]), [tasks[0], *tasks])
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
