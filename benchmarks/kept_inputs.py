"""The CPU time of a second `solver judge` on a problem, beside that of the first.

Run it from the checkout with `.venv/bin/python -m benchmarks.kept_inputs [PROBLEM FILE.rs]...`.
Each PROBLEM needs an exam in the library, and each FILE has to be right. With none, it takes the
sample problems. Each is judged as a learner would, in a folder of `solver start`, and is edited
between the two commands. It exits with status 1 if the second ones take more than half the time.
"""

import os
import statistics
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.judge_speed import cost
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.days.problem_cache import find_problem
from solver_dagster.languages.registry import language_named
from solver_dagster.practice.project import start_project
from solver_dagster.problems import samples

TARGET_SHARE = 0.5

Task = tuple[str, Path, list[str]]


def tasks() -> list[Task]:
    if given := sys.argv[1:]:
        pairs = zip(given[::2], given[1::2], strict=True)
        return [(problem, Path(file), []) for problem, file in pairs]
    return [
        (str(path), path.with_name("solution.rs"), ["--exam", str(path.with_name("exam.py"))])
        for path in map(samples.path, samples.names())
    ]


def judge_twice(task: Task, seed: int) -> tuple[float, float]:
    reference, file, options = task
    program, source = Path(sys.executable).with_name("solver"), file.read_text()
    with TemporaryDirectory() as folder:
        workspace = Workspace.open_or_default(None)
        rust = language_named("rust", workspace.settings)
        start_project(workspace, find_problem(workspace, reference), Path(folder), rust)
        solution = Path(folder, rust.project.source)
        with chdir(folder):
            solution.write_text(source)
            first, _ = cost(program, solution, *options, "--seed", str(seed))
            solution.write_text(f"{source}\n// Edited.\n")
            second, _ = cost(program, solution, *options)
    return first, second


def main() -> int:
    rows = []
    with TemporaryDirectory() as folder:
        # An installed package has its bytecode. The first command writes that, and builds a driver.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(XDG_CACHE_HOME=folder, PYTHONPYCACHEPREFIX=folder)
        judge_twice(tasks()[0], seed=0)
        for task in tasks():
            first, second = judge_twice(task, seed=7)
            print(f"{first:5.2f} s, then {second:5.2f} s ({second / first:.0%})  {task[1]}")
            rows.append((first, second))
    first, second = (statistics.mean(column) for column in zip(*rows, strict=True))
    halved = sum(again <= TARGET_SHARE * once for once, again in rows)
    print(f"Mean: {first:.2f} s, then {second:.2f} s ({second / first:.0%})")
    print(f"At most half on {halved} of {len(rows)} problems")
    return 0 if second <= TARGET_SHARE * first else 1


if __name__ == "__main__":
    sys.exit(main())
