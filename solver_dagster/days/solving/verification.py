"""What every gate made of one candidate. The ledger stores this as it is."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel

from solver_dagster.judge.results import Judgement
from solver_dagster.languages.gate import Gate

GATE_NAMES = ("contract", "judge", "format", "tests", "clippy", "coverage", "snippet")


class Verification(BaseModel, frozen=True):
    """`module` is exactly what the gates ran on. `shown_source` is the candidate's part of it,
    which the line numbers in `diagnostics` refer to."""

    gates: list[Gate]
    forbidden: bool = False
    judgement: Judgement | None = None
    module: str = ""
    shown_source: str = ""
    snippet: str = ""
    coverage: float | None = None
    lcov: str = ""
    clippy_report: str = ""
    digest: str = ""
    digest_version: int = 1
    notes: list[str] = []

    @classmethod
    def malformed(cls, message: str) -> Self:
        """For a reply that holds no source at all."""
        return cls(gates=in_order([Gate.failed("contract", message)]))

    @property
    def passed(self) -> bool:
        return [gate.name for gate in self.gates if gate.status == "passed"] == list(GATE_NAMES)

    @property
    def failed_gate(self) -> Gate | None:
        return next((gate for gate in self.gates if gate.status == "failed"), None)

    @property
    def diagnostics(self) -> str:
        """Of every failed gate, so that one repair can mend them all."""
        failed = [gate for gate in self.gates if gate.status == "failed"]
        return "\n\n".join(f"{gate.name}: {gate.detail}" for gate in failed)


def in_order(reached: Iterable[Gate]) -> list[Gate]:
    """All gates, with those that were not reached as skipped."""
    by_name = {gate.name: gate for gate in reached}
    return [by_name.get(name) or Gate.skipped(name, "not reached") for name in GATE_NAMES]
