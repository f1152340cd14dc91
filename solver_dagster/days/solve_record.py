"""Everything stored about one try at one problem. It follows the claim, not the day."""

from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel

from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.days.solving.difficulty import Assessment
from solver_dagster.days.solving.results import Exam, Solution
from solver_dagster.languages.gate import Gate
from solver_dagster.problems.problem import Problem

KIND = "solve"


class WrittenExams(BaseModel, frozen=True):
    """The exams that were asked for, in order."""

    exams: list[Exam]

    @property
    def trusted(self) -> Exam | None:
        return next((exam for exam in self.exams if exam.trusted), None)


class Report(BaseModel, frozen=True):
    """Every gate's result, the digest of what they ran on, and the `standard` they held it to."""

    gates: list[Gate]
    digest: str
    standard: str
    coverage: float | None

    @property
    def failed_gate(self) -> Gate | None:
        return next((gate for gate in self.gates if gate.status == "failed"), None)

    def gate(self, name: str) -> Gate:
        return next(gate for gate in self.gates if gate.name == name)


@dataclass(frozen=True)
class SolveRecord:
    ledger: Ledger
    name: str

    @property
    def work(self) -> WorkKey:
        return WorkKey(KIND, self.name)

    @cached_property
    def problem(self) -> Problem:
        return Problem.model_validate(self.ledger.records.get(self.work, "problem"))

    def assessment(self) -> Assessment | None:
        return self.ledger.records.load(self.work, "assessment", Assessment)

    def exams(self) -> WrittenExams | None:
        return self.ledger.records.load(self.work, "exam", WrittenExams)

    def solution(self) -> Solution | None:
        return self.ledger.records.load(self.work, "solution", Solution)

    def report(self) -> Report | None:
        return self.ledger.records.load(self.work, "report", Report)

    def get(self, name: str) -> object:
        return self.ledger.records.get(self.work, name)

    def put(self, name: str, value: object) -> None:
        self.ledger.records.put(self.work, name, value)
