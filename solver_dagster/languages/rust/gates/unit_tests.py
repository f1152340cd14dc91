"""Builds the module's tests once, with coverage counters, and runs them."""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.core.config.checks import QualitySettings
from solver_dagster.core.sandbox import Finished, Limits
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.rust.gates.coverage import PROFILE, TEST_PROGRAM, Coverage, measure
from solver_dagster.languages.rust.gates.scratch_crate import ScratchCrate, complaint
from solver_dagster.languages.rust.gates.tidying import PRODUCT_TESTS
from solver_dagster.languages.rust.toolchain import Toolchain

# Unoptimised and with overflow checks, as under `cargo test`. Linking dynamically saves time.
_BUILD = ("--test", "--cap-lints=allow", "-Cinstrument-coverage", "-Cprefer-dynamic")
# With one thread the tests would run on the main stack, four times what `cargo test` gives them.
_THREADS = "--test-threads=2"
_WALL_PER_CPU_SECOND = 6
_RESULT = re.compile(r"test (problems::\S+)(?: - should panic)? \.\.\. (ok|ignored)")
_FAILED = re.compile(r"^test problems::\w+::(\S+)(?: - should panic)? \.\.\. FAILED$", re.MULTILINE)


@dataclass(frozen=True)
class Tested:
    gate: Gate
    coverage: Coverage | None = None
    failing: tuple[str, ...] = ()
    """The tests that failed, by their paths inside the module."""


def run_tests(
    crate: ScratchCrate,
    module: str,
    settings: QualitySettings,
    *,
    needs_own_tests: bool,
    uncounted_lines: Set[int] = frozenset(),
    is_wanted: Callable[[], bool] = lambda: True,
) -> Tested:
    """`is_wanted` is asked once they are built, and may wait for what decides it."""
    with crate.holding(module) as folder:
        built = crate.compile("rustc", folder, [*_BUILD, "-o", TEST_PROGRAM])
        if not built.succeeded:
            detail = f"The tests do not compile.\n{complaint('rustc', built)}"
            return Tested(Gate.failed("tests", detail))
        if not is_wanted():
            return Tested(Gate.skipped("tests", "not reached"))
        listed, finished = (
            run_test_program(
                crate.toolchain, folder, [f"./{TEST_PROGRAM}", flag], settings.test_seconds
            )
            for flag in ("--list", _THREADS)
        )
        names = {
            line.removesuffix(": test")
            for line in listed.stdout.splitlines()
            if line.endswith(": test")
        }
        gate = _judge(names, finished, needs_own_tests)
        if gate.status == "failed":
            return Tested(gate, failing=tuple(_FAILED.findall(finished.stdout)))
        return Tested(gate, measure(crate.toolchain, folder, module, uncounted_lines))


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
        env={"LD_LIBRARY_PATH": search, "LLVM_PROFILE_FILE": PROFILE},
    )


def _judge(names: set[str], finished: Finished, needs_own_tests: bool) -> Gate:
    """Exit status 0 is not enough: every test that the program lists has to report back."""
    output = f"{finished.stdout.strip()}\n{finished.stderr.strip()}"
    if not finished.succeeded:
        return Gate.failed("tests", f"The unit tests {finished.ending}.\n{output}")
    results = dict(_RESULT.findall(finished.stdout))
    passed = {name for name in names if results.get(name) == "ok"}
    if unfinished := sorted(names - results.keys()):
        return Gate.failed(
            "tests", f"These tests did not run to their end: {', '.join(unfinished)}"
        )
    own = [name for name in passed if name.split("::")[2] != PRODUCT_TESTS]
    if not (own if needs_own_tests else passed):
        return Gate.failed("tests", "No unit test ran. Add a `#[test]` that is not ignored.")
    return Gate.passed("tests", f"{len(passed)} passed, {len(own)} of them the solution's own")
