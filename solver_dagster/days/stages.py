"""One function for each asset. Each does only what is still to do, so a rerun goes on for free."""

import logging
from collections.abc import Callable
from functools import partial, wraps

from solver_dagster.core import clock
from solver_dagster.core.errors import Unavailable, WorkFailed
from solver_dagster.core.models.off_peak import wait_for_off_peak
from solver_dagster.core.work.state import NotReady
from solver_dagster.core.work.status import Conclusion
from solver_dagster.days import claims, endings, proof, recovery
from solver_dagster.days.day import Day
from solver_dagster.days.delivering import deliver, require_room
from solver_dagster.days.problem_cache import StoredExam
from solver_dagster.days.publishing.publication import Proposal
from solver_dagster.days.solve_record import SolveRecord, WrittenExams
from solver_dagster.days.solving.difficulty import assess
from solver_dagster.days.solving.results import Solution
from solver_dagster.days.solving.solver import Solver
from solver_dagster.days.solving.witnesses import rests_on_one_exam

logger = logging.getLogger(__name__)


def claim_problem(day: Day) -> None:
    if day.record.outcome != "published":
        day.step(partial(_claim, day))


def _claim(day: Day) -> None:
    """A day that has an outcome keeps it, until it is certain that there is work to do."""
    day.services.stop_if_cancelled()
    if day.record.outcome == "verified" and not day.dry_run:
        day.begin()
    logger.info("%s: reading the repository", day.date)
    catch_up = recovery.read_remote if day.dry_run else recovery.synchronise
    catch_up(day.services, own_day=day.date)
    day.services.stop_if_cancelled()
    record = day.record
    if record.outcome == "failed" and not day.retry:
        raise NotReady(record.detail, reason=record.reason)
    if day.repeats_a_run and endings.problem_is_taken(day.ledger, record):
        raise NotReady(
            f"{day.date} cannot be tried again with {record.problem}, which another day or a "
            "submission has taken since. To give it another problem, materialise the day, or run "
            f"`solver run --day {day.date} --retry`",
            reason=endings.PROBLEM_TAKEN,
        )
    if record.reason == endings.REMOVED:
        require_room(day.services, record)
        day.begin()
    if not record.is_delivered:
        solve = claims.claim(day.services, day.date, dry_run=day.dry_run)
        logger.info("%s: the problem is %s", day.date, solve.problem.id)


def _on_the_claim(stage: Callable[[Day, SolveRecord], Conclusion | None]) -> Callable[[Day], None]:
    """Makes a step of the day from a function of its claimed problem."""

    def perform(day: Day, solve: SolveRecord) -> Conclusion | None:
        day.services.stop_if_cancelled()
        try:
            if not day.has_lost_its_problem:
                return stage(day, solve)
        except WorkFailed:
            if not day.has_lost_its_problem:
                raise
        raise _taken(solve.problem.id)

    @wraps(stage)
    def run(day: Day) -> None:
        if day.record.is_delivered:
            return
        try:
            day.step(partial(perform, day, day.claimed()))
        except WorkFailed:
            if not day.dry_run:
                day.services.stop_if_cancelled()
                recovery.report_failures(day.services)
            raise

    return run


def assess_difficulty(day: Day) -> None:
    """No outcome rests on this, so it leaves the day's alone, even if it runs after the exam."""
    if day.record.is_delivered:
        return
    day.services.stop_if_cancelled()
    stored = (solve := day.claimed()).assessment()
    if not (stored and stored.available):
        solve.put("assessment", assess(solve.problem, day.services.settings.jev))


@_on_the_claim
def set_exam(day: Day, solve: SolveRecord) -> None:
    services, problem = day.services, solve.problem
    if (written := solve.exams()) is None:
        examiner = services.examiner(problem)
        if included := examiner.library_exam():
            exams = [included]
        else:
            _get_ready_to_pay(day, solve)
            exams = examiner.ask_for_exam(day.asker(solve))
        solve.put("exam", written := WrittenExams(exams=exams))
    if written.trusted and not written.trusted.is_from_library:
        services.problems.keep_exam(problem, StoredExam.of(written.trusted))
    if not (written.trusted or services.settings.judge.allow_examples_only):
        raise proof.no_usable_exam(written.exams[-1])


@_on_the_claim
def find_solution(day: Day, solve: SolveRecord) -> None:
    services, problem = day.services, solve.problem
    written, solution = solve.exams(), solve.solution()
    if written is None or not (written.trusted or services.settings.judge.allow_examples_only):
        raise NotReady(f"{day.date} has no trusted exam; materialise `exam` first")
    if solution and any(made.language != services.language.name for made in solution.attempts):
        for made in solution.attempts:  # The language changed before anything was published.
            services.gateway.forget(day.asker(solve).work, f"attempt-{made.number}")
        solution = None

    def keep(progress: Solution) -> None:
        with services.ledger.atomic():
            solve.put("solution", progress)
            solve.put("standard", services.standard)
            services.days.note(day.date, attempts=len(progress.attempts))

    is_settled = solution and solution.ending and services.meets_standard(solve.get("standard"))
    if (
        not (solution and is_settled)
        or rests_on_one_exam(solution)
        or proof.repeats_statement(services, problem, solution)
    ):
        if solution is None or solution.ending is None or rests_on_one_exam(solution):
            _get_ready_to_pay(day, solve)
        examiner = services.examiner(problem)
        solver = Solver(day.asker(solve), examiner, services.verifier, written.trusted, keep)
        solution = solver.solve()
    if solution.exam:
        standing = StoredExam.of(solution.exam, solution.agreements)
        services.problems.keep_exam(problem, None if solution.ending == "disputed" else standing)
    if solution.ending != "accepted":
        raise proof.failure_of(solution)


@_on_the_claim
def report(day: Day, solve: SolveRecord) -> None:
    proof.require_report(day.services, solve, day.date)


@_on_the_claim
def publish(day: Day, solve: SolveRecord) -> Conclusion:
    ledger = day.services.ledger
    publication = proof.proven(day.services, solve, day.date)
    result = None if day.dry_run else deliver(day.services, publication)
    if result and result.day != day.date:
        ledger.backlog.release(day.date)
        raise _taken(result.problem_id)
    endings.report_recovery(ledger)
    if result is None:
        return endings.VERIFIED
    if isinstance(result, Proposal):
        return endings.proposed(ledger, day.date, result.problem_id, result.url)
    return endings.published(ledger, day.date, result.problem_id, result.commit, result.url)


IN_ORDER = (claim_problem, assess_difficulty, set_exam, find_solution, report, publish)


def _taken(problem_id: str) -> Unavailable:
    return Unavailable(
        f"someone else delivered {problem_id} first; the next run takes another problem",
        reason=endings.PROBLEM_TAKEN,
        not_before=clock.now(),
    )


def _get_ready_to_pay(day: Day, solve: SolveRecord) -> None:
    services = day.services
    services.check_tools()
    wait_for_off_peak(
        services.workspace,
        services.ledger,
        solve.work,
        services.settings.schedule.flexible,
        day.record.claimed_at or clock.now(),
        title=f"day {day.date}",
    )
