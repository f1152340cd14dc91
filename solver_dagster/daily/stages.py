"""One function for each asset. Each does only what is still to do, so a rerun goes on for free."""

import logging
from collections.abc import Callable
from functools import wraps

from solver_dagster import clock
from solver_dagster.daily import claims, endings, proof, recovery, setbacks
from solver_dagster.daily.day import Day
from solver_dagster.daily.delivering import deliver
from solver_dagster.daily.dossier import Dossier, ExamSitting
from solver_dagster.daily.verdicts import failure_of, no_usable_exam
from solver_dagster.errors import Unavailable, WorkFailed
from solver_dagster.models.off_peak import wait_for_off_peak
from solver_dagster.solutions.publication import Proposal
from solver_dagster.solving.difficulty import assess
from solver_dagster.solving.exams import new_seed
from solver_dagster.solving.results import Solution
from solver_dagster.solving.solver import Solver

logger = logging.getLogger(__name__)


def claim_problem(day: Day) -> None:
    if day.record.outcome == "published":
        return
    with day.recording_setbacks():
        logger.info("%s: reading the repository", day.date)
        catch_up = recovery.read_remote if day.dry_run else recovery.synchronise
        catch_up(day.services, own_day=day.date)
        record = day.record
        if record.outcome == "failed" and not day.retry:
            raise proof.NotReady(record.detail, reason=record.reason)
        if not record.is_delivered:
            dossier = claims.claim(day.services, day.date, dry_run=day.dry_run)
            logger.info("%s: the problem is %s", day.date, dossier.problem.id)


def _on_the_claim(stage: Callable[[Day, Dossier], None]) -> Callable[[Day], None]:
    @wraps(stage)
    def run(day: Day) -> None:
        if not day.record.is_delivered:
            with day.recording_setbacks():
                stage(day, day.claimed())

    return run


@_on_the_claim
def assess_difficulty(day: Day, dossier: Dossier) -> None:
    stored = dossier.assessment()
    if not (stored and stored.available):
        dossier.put("assessment", assess(dossier.problem, day.services.settings.jev))


@_on_the_claim
def set_exam(day: Day, dossier: Dossier) -> None:
    services, problem = day.services, dossier.problem
    if (sitting := dossier.sitting()) is None:
        _get_ready_to_pay(day, dossier)
        exams = services.examiner(problem).ask_for_exam(day.asker(dossier), new_seed())
        dossier.put("exam", sitting := ExamSitting(exams=exams))
    if sitting.trusted:
        services.library.keep_exam(problem, sitting.trusted.source)
    elif not services.settings.judge.allow_examples_only:
        raise no_usable_exam(sitting.exams[-1])


@_on_the_claim
def solve(day: Day, dossier: Dossier) -> None:
    services, problem = day.services, dossier.problem
    sitting, solution = dossier.sitting(), dossier.solution()
    if sitting is None or not (sitting.trusted or services.settings.judge.allow_examples_only):
        raise proof.NotReady(f"{day.date} has no trusted exam; materialise `exam` first")

    def keep(progress: Solution) -> None:
        with services.ledger.atomic():
            dossier.put("solution", progress)
            dossier.put("standard", services.standard)
            services.days.update(day.date, attempts=len(progress.attempts))

    if not (solution and solution.ending and dossier.get("standard") == services.standard):
        if solution is None or solution.ending is None:
            _get_ready_to_pay(day, dossier)
        examiner = services.examiner(problem)
        solver = Solver(day.asker(dossier), examiner, services.verifier, sitting.trusted, keep)
        solution = solver.solve()
    if solution.exam:
        undisputed = solution.ending != "disputed"
        services.library.keep_exam(problem, solution.exam.source if undisputed else None)
    if solution.ending != "accepted":
        raise failure_of(solution)


@_on_the_claim
def report(day: Day, dossier: Dossier) -> None:
    if gate := proof.write_report(day.services, dossier, day.date).failed_gate:
        raise WorkFailed(f"the {gate.name} gate said no: {gate.detail}", reason="gate_failed")


@_on_the_claim
def publish(day: Day, dossier: Dossier) -> None:
    ledger = day.services.ledger
    publication = proof.proven(day.services, dossier, day.date)
    if day.dry_run:
        endings.verified(ledger, day.date)
    elif (result := deliver(day.services, publication)).day != day.date:
        ledger.backlog.release(day.date)
        raise Unavailable(
            f"someone else delivered {result.problem_id} first; the next run takes another problem",
            reason="problem_taken",
            not_before=clock.now(),
        )
    elif isinstance(result, Proposal):
        endings.proposed(ledger, day.date, result.problem_id, result.url)
    else:
        endings.published(ledger, day.date, result.problem_id, result.commit, result.url)
    setbacks.report_recovery(ledger)


def _get_ready_to_pay(day: Day, dossier: Dossier) -> None:
    services = day.services
    services.toolchain.check_complete()
    wait_for_off_peak(
        services.workspace,
        services.ledger,
        dossier.work,
        services.settings.schedule.flexible,
        day.record.claimed_at or clock.now(),
        title=f"day {day.date}",
    )
