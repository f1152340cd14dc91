"""Rust's gates, under the rules of one solutions repository."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from solver_dagster.core.config.checks import QualitySettings
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.core.templates import render
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.language import Gates, Instructions, Tested, Tidied
from solver_dagster.languages.published_tests import PublishedTests
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.banned import find_banned, find_unlisted
from solver_dagster.languages.rust.compiler import RustCompiler
from solver_dagster.languages.rust.crate import CrateRules
from solver_dagster.languages.rust.gates import cleaning, contract, own_tests, tidying, unit_tests
from solver_dagster.languages.rust.gates.module import (
    completed,
    disarmed,
    doctests,
    with_tests,
    without_product_tests,
)
from solver_dagster.languages.rust.gates.scratch_crate import ScratchCrate
from solver_dagster.languages.rust.gates.snippet import make_snippet
from solver_dagster.languages.rust.prelude import provided_lines
from solver_dagster.languages.rust.published_tests import render_tests
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems.problem import Problem, interface_of

# A stored fingerprint hashes these, so a new rule counts only under a new version of it.
_FINGERPRINTED = ("edition", "lint_flags", "crate_attributes", "rustfmt_toml", "clippy_toml")


class RustGates(Gates):
    lint_gate = "clippy"

    def __init__(
        self, sandbox: Sandbox, rules: CrateRules, quality: QualitySettings, rust_version: str
    ) -> None:
        self._sandbox, self._rules = sandbox, rules
        self._test_seconds, self._rust_version = quality.test_seconds, rust_version
        self.compiler = RustCompiler(sandbox, rules.edition)
        self.instructions = _instructions(rules.edition, rust_version, quality.min_coverage)
        self.rules = {"CrateRules": {name: vars(rules)[name] for name in _FINGERPRINTED}}

    def forbidden(self, problem: Problem, source: str) -> list[str]:
        """Reading standard input is let off in a `main`, which is never compiled."""
        banned = find_banned(source)
        only_reads_input = banned and all("`std::io::stdin" in each for each in banned)
        return [] if only_reads_input and not find_banned(self.cleaned(problem, source)) else banned

    def cleaned(self, problem: Problem, source: str) -> str:
        return cleaning.cleaned(problem, without_product_tests(disarmed(source)))

    def completed(self, problem: Problem, source: str) -> str:
        return completed(problem, source)

    def unlisted(self, source: str) -> list[str]:
        return find_unlisted(source)

    def broken_terms(self, problem: Problem, source: str) -> list[str]:
        return contract.broken_terms(interface_of(problem), source)

    def written_tests(self, problem: Problem, tests: PublishedTests) -> str:
        return render_tests(problem, tests)

    def tidy(self, problem: Problem, source: str, written_tests: str) -> Tidied:
        module = with_tests(source, written_tests)
        return tidying.tidy(self._crate, module, partial(self._keeps_contract, problem))

    def snippet(self, problem: Problem, module: str) -> tuple[str, Gate]:
        return make_snippet(self._crate, problem, module)

    def build_tests(self, module: str, folder: Path) -> str | None:
        return unit_tests.build_tests(self._crate, module, folder)

    def run_tests(self, problem: Problem, module: str, folder: Path) -> Tested:
        return unit_tests.run_tests(
            self._crate.toolchain,
            module,
            folder,
            self._test_seconds,
            uncounted_lines=provided_lines(problem, module),
        )

    def inputs_of_tests(
        self, problem: Problem, source: str, names: Collection[str]
    ) -> dict[str, list[list[Any]]]:
        edition, seconds = self._rules.edition, self._test_seconds
        return own_tests.inputs_of(self._crate.toolchain, problem, source, edition, names, seconds)

    def without_named_tests(self, source: str, names: Collection[str]) -> str:
        return disarmed(own_tests.without_named_tests(source, names))

    @property
    def _crate(self) -> ScratchCrate:
        toolchain = Toolchain.find(self._sandbox)
        return ScratchCrate(toolchain, self._rules, self._rust_version)

    def _keeps_contract(self, problem: Problem, module: str) -> bool:
        """An automatic fix is held to the contract like any other edit."""
        source = without_product_tests(module)
        return not (
            find_banned(source)
            or find_unlisted(source)
            or self.broken_terms(problem, source)
            or any(doctests(grammar.parse(source)))
        )


def _instructions(edition: str, rust_version: str, coverage: float) -> Instructions:
    return Instructions(
        opening=f"You solve programming problems in Rust, edition {edition}, with the "
        f"standard library only.\nLeetCode runs Rust {rust_version}: use "
        "nothing that became stable after it.",
        contract=render("languages/rust/templates/contract.jinja", coverage=coverage).rstrip(),
        on_overflow="it is checked; write `wrapping_*` where you mean it",
    )
