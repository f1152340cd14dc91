"""Trying a model on the project's own problems, with the loop and the gates that a day has."""

import logging
from functools import cached_property

from pydantic import BaseModel

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import ConfigError, Unavailable
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.days.maintenance.health import REFUSALS
from solver_dagster.days.solving.asking import Asker
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.days.solving.results import Exam, Solution
from solver_dagster.days.solving.solver import Solver
from solver_dagster.days.solving.verify import Verifier
from solver_dagster.judge.judge import Judge
from solver_dagster.languages.registry import language_of
from solver_dagster.problems import samples

_SEED = 1  # Every model meets the same inputs.

logger = logging.getLogger(__name__)


class Result(BaseModel, frozen=True):
    """One model on one problem. `failure` is None if a solution passed every gate."""

    problem: str
    attempts: int
    tokens: int
    answered_by: str
    failure: str | None


class Trial(BaseModel, frozen=True):
    """One model on the set, as far as it came. `obstacle` is why it could not be judged."""

    model: str
    results: list[Result]
    obstacle: str | None = None

    @property
    def passed(self) -> bool:
        return self.obstacle is None and not any(result.failure for result in self.results)

    @property
    def attempts(self) -> int:
        return sum(result.attempts for result in self.results)


class Regression:
    """Replies and results are stored under `round_name`, so doing a round again is free."""

    def __init__(self, workspace: Workspace, ledger: Ledger, round_name: str) -> None:
        self._settings = workspace.settings
        self._ledger = ledger
        self._gateway = Gateway(workspace, ledger)
        self._round = round_name
        self._examiners: dict[str, Examiner] = {}
        self.interruptions: dict[str, Unavailable] = {}
        """The models whose trials are worth going on with later."""
        if unknown := set(self._settings.maintenance.problems) - set(samples.names()):
            raise ConfigError(
                f"`maintenance.problems`: there is no {', '.join(sorted(unknown))}; "
                f"the problems are {', '.join(samples.names())}"
            )

    def run(self, model: str, configured: tuple[str, ...]) -> Trial:
        """Stops at the first problem that fails, to spare the budget."""
        results: list[Result] = []
        for name in self._settings.maintenance.problems:
            work = WorkKey("maintenance", f"{self._round}/{model}/{name}")
            if (result := self._ledger.records.load(work, "result", Result)) is None:
                solver = self._solver(work, model, name)
                logger.info("Trying %s on %s", model, name)
                try:
                    result = _result(name, solver.solve())
                except Unavailable as failure:
                    return Trial(model=model, results=results, obstacle=self._note(model, failure))
                self._ledger.records.put(work, "result", result)
            results.append(result)
            if result.answered_by in configured:
                obstacle = f"is another name for {result.answered_by}"
                return Trial(model=model, results=results, obstacle=obstacle)
            if result.failure:
                break
        return Trial(model=model, results=results)

    def _note(self, model: str, failure: Unavailable) -> str:
        if failure.reason in REFUSALS:
            return REFUSALS[failure.reason]
        self.interruptions[model] = failure
        return f"did not finish ({failure.reason})"

    def _solver(self, work: WorkKey, model: str, name: str) -> Solver:
        if name not in self._examiners:
            self._examiners[name] = Examiner(self._verifier.judge, samples.problem(name))
        examiner = self._examiners[name]
        return Solver(
            Asker(self._gateway, work, examiner.problem, model),
            examiner,
            self._verifier,
            Exam(source=samples.exam(name), seed=_SEED),
            is_confirmed=True,  # The model on trial must not overrule the sample's exam.
        )

    @cached_property
    def _verifier(self) -> Verifier:
        """With the rules of an empty repository. The tools are checked before a model is paid."""
        language = language_of(self._settings)
        language.check_tools()
        judge = Judge(language, self._settings.judge)
        return Verifier(judge, language.gates(lambda _path: None), self._settings.quality)


def _result(name: str, solution: Solution) -> Result:
    last = solution.attempts[-1]
    failure = None
    if solution.accepted is None:
        gate, judgement = last.verification.failed_gate, last.verification.judgement
        failure = gate.name if gate else solution.ending
        if judgement and not judgement.passed:
            failure = judgement.verdict
    return Result(
        problem=name,
        attempts=len(solution.attempts),
        tokens=solution.usage.total,
        answered_by=last.candidate.author.model if last.candidate.author else "",
        failure=failure,
    )
