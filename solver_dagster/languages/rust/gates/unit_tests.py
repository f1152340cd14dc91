"""Builds the module's tests once, with coverage counters, and runs them."""

import re
from collections.abc import Callable, Sequence, Set
from pathlib import Path

from solver_dagster.core.sandbox import Finished, Limits
from solver_dagster.languages.coverage import Coverage
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.language import Tested
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.gates.scratch_crate import MODULE_PATH, ScratchCrate, complaint
from solver_dagster.languages.rust.gates.tidying import PRODUCT_TESTS
from solver_dagster.languages.rust.items import test_only_items
from solver_dagster.languages.rust.profiles import line_counts
from solver_dagster.languages.rust.toolchain import Toolchain

_PROGRAM, _PROFILE = "tests", "tests.profraw"
# Unoptimised and with overflow checks, as under `cargo test`. Linking dynamically saves time.
_BUILD = ("--test", "--cap-lints=allow", "-Cinstrument-coverage", "-Cprefer-dynamic")
# With one thread the tests would run on the main stack, four times what `cargo test` gives them.
_THREADS = "--test-threads=2"
_WALL_PER_CPU_SECOND = 6
_RESULT = re.compile(r"test (problems::\S+)(?: - should panic)? \.\.\. (ok|ignored)")
_ANNOUNCED = re.compile(r"\s*running (\d+) tests?\n")
_FAILED = re.compile(r"^test problems::\w+::(\S+)(?: - should panic)? \.\.\. FAILED$", re.MULTILINE)


def build_tests(crate: ScratchCrate, module: str, folder: Path) -> str | None:
    """Returns the compiler's complaint, if it has one."""
    crate.write(module, folder)
    built = crate.compile("rustc", folder, [*_BUILD, "-o", _PROGRAM])
    return None if built.succeeded else complaint("rustc", built)


def run_tests(
    toolchain: Toolchain,
    module: str,
    folder: Path,
    seconds: float,
    *,
    uncounted_lines: Set[int] = frozenset(),
) -> Tested:
    def run(flag: str) -> Finished:
        return run_test_program(toolchain, folder, [f"./{_PROGRAM}", flag], seconds)

    finished = run(_THREADS)
    gate = _gate(finished, lambda: run("--list").stdout)
    if gate.status == "failed":
        return Tested(gate, failing=tuple(_FAILED.findall(finished.stdout)))
    counts = line_counts(toolchain, folder, [_PROFILE], _PROGRAM, MODULE_PATH)
    # Tests always run, so their own lines would only flatter the figure.
    tests = {line for item in test_only_items(grammar.parse(module)) for line in item.lines}
    left_out = tests | uncounted_lines
    hits = {line: count for line, count in counts.items() if line not in left_out}
    return Tested(gate, Coverage(MODULE_PATH, hits))


def run_test_program(
    toolchain: Toolchain, folder: Path, command: Sequence[str], seconds: float
) -> Finished:
    libraries = toolchain.sysroot / "lib"
    search = f"{libraries / 'rustlib' / toolchain.host / 'lib'}:{libraries}"
    return toolchain.sandbox.run(
        command,
        scratch=folder,
        limits=Limits(cpu_seconds=seconds, wall_seconds=seconds * _WALL_PER_CPU_SECOND),
        readable=[libraries],
        env={"LD_LIBRARY_PATH": search, "LLVM_PROFILE_FILE": _PROFILE},
    )


def _gate(finished: Finished, list_tests: Callable[[], str]) -> Gate:
    """Exit status 0 is not enough: every test that the program announces has to report back."""
    output = f"{finished.stdout.strip()}\n{finished.stderr.strip()}"
    if not finished.succeeded:
        return Gate.failed("tests", f"The unit tests {finished.ending}.\n{output}")
    results = dict(_RESULT.findall(finished.stdout))
    names, announced = set(results), _ANNOUNCED.match(finished.stdout)
    if not announced or int(announced[1]) != len(names):
        names = set(re.findall(r"(?m)^(.*): test$", list_tests()))
    passed = {name for name in names if results.get(name) == "ok"}
    if unfinished := sorted(names - results.keys()):
        return Gate.failed(
            "tests", f"These tests did not run to their end: {', '.join(unfinished)}"
        )
    own = [name for name in passed if name.split("::")[2] != PRODUCT_TESTS]
    if not passed:
        return Gate.failed("tests", "No unit test ran. Add a `#[test]` that is not ignored.")
    return Gate.passed("tests", f"{len(passed)} passed, {len(own)} of them the solution's own")
