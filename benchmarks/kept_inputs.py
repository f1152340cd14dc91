"""The CPU time of a second `solver judge` on a problem, beside that of the first.

Run it from the checkout with `.venv/bin/python -m benchmarks.kept_inputs [PROBLEM FILE]...`. Each
PROBLEM needs an exam in the library, and each FILE has to be right. With none, it takes the sample
problems. It exits with status 1 if the second commands take more than half the time of the first.
"""

import os
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.judge_speed import cost
from solver_dagster.problems import samples

TARGET_SHARE = 0.5


def tasks() -> list[list[str | Path]]:
    if given := sys.argv[1:]:
        return [list(pair) for pair in zip(given[::2], given[1::2], strict=True)]
    return [
        [path, path.with_name("solution.rs"), "--exam", path.with_name("exam.py")]
        for path in map(samples.path, samples.names())
    ]


def main() -> int:
    program, rows = Path(sys.executable).with_name("solver"), []
    with TemporaryDirectory() as folder:
        # An installed package has its bytecode. The first command writes that, and builds a driver.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(XDG_CACHE_HOME=folder, PYTHONPYCACHEPREFIX=folder)
        cost(program, *tasks()[0], "--seed", "0")
        for task in tasks():
            first, second = cost(program, *task, "--seed", "7")[0], cost(program, *task)[0]
            print(f"{first:5.2f} s, then {second:5.2f} s ({second / first:.0%})  {task[1]}")
            rows.append((first, second))
    first, second = (statistics.mean(column) for column in zip(*rows, strict=True))
    halved = sum(again <= TARGET_SHARE * once for once, again in rows)
    print(f"Mean: {first:.2f} s, then {second:.2f} s ({second / first:.0%})")
    print(f"At most half on {halved} of {len(rows)} problems")
    return 0 if second <= TARGET_SHARE * first else 1


if __name__ == "__main__":
    sys.exit(main())
