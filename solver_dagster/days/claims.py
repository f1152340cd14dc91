"""A day claims one problem, and keeps it until it is delivered or has failed."""

from datetime import date, timedelta
from itertools import chain

from solver_dagster.core import clock
from solver_dagster.core.errors import Unavailable
from solver_dagster.days import sequence, sources
from solver_dagster.days.endings import PASSED_ON
from solver_dagster.days.records import DayRecord
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.problems.problem import Problem


def held_by(services: Services, day: date) -> SolveRecord | None:
    record, entry = services.days.get(day), services.ledger.backlog.claim_of(day)
    if record.solve_name and entry and entry.id == record.problem:
        return SolveRecord(services.ledger, record.solve_name)
    return None


def claim(services: Services, day: date, *, dry_run: bool) -> SolveRecord:
    if solve := held_by(services, day) or _inherit(services, day, dry_run):
        if not services.is_published(solve.problem):
            return solve
        services.ledger.backlog.finish(solve.problem.id)
    return _claim_next(services, day)


def _claim_next(services: Services, day: date) -> SolveRecord:
    record = services.days.get(day)
    again = record.problem if record.outcome == "failed" else None
    retried = sources.named(services, again, day, forgive=True) if again else ()
    for problem in chain(retried, sources.offers(services, day)):
        if problem.unsupported:
            number = problem.number if problem.from_leetcode else None
            sequence.skip(services, problem.id, number, problem.unsupported.code)
        elif services.is_published(problem):
            services.ledger.backlog.finish(problem.id)
        elif solve := _take(services, day, problem, forgive=problem.id == again):
            return solve
    raise Unavailable(
        "no problem is left to solve; queue one with `solver add`", reason="no_problem_left"
    )


def _take(services: Services, day: date, problem: Problem, *, forgive: bool) -> SolveRecord | None:
    services.stop_if_cancelled()  # Fetching the problem may have taken a while.
    ledger = services.ledger
    with ledger.atomic():
        if not sources.is_free(services, problem.id, day, forgive=forgive):
            return None
        services.problems.keep_problem(problem)
        ledger.backlog.release(day)
        solve = SolveRecord(ledger, f"{problem.id}/{ledger.backlog.claim(problem.id, day).tries}")
        solve.put("problem", services.problems.completed(problem))
        services.days.begin_with(
            DayRecord(day=day, problem=problem.id, solve_name=solve.name, claimed_at=clock.now())
        )
        return solve


def _inherit(services: Services, day: date, dry_run: bool) -> SolveRecord | None:
    """A claim that the look-back has left behind passes on, with the work already paid for."""
    left_behind = day - timedelta(days=services.settings.schedule.look_back_days)
    with services.ledger.atomic():
        for entry in services.ledger.backlog.claimed():
            holder = entry.claimed_by
            if holder is None or holder >= left_behind or holder in services.days.running():
                continue
            record = services.days.get(holder)
            # A dry run would only verify the same solution again.
            is_passed_on = not record.has_ended or (record.outcome == "verified" and not dry_run)
            if is_passed_on and record.solve_name:
                services.ledger.backlog.remember(entry.id, claimed_by=day)
                kept = record.model_dump(include={"problem", "solve_name", "attempts"})
                services.days.begin_with(DayRecord(day=day, claimed_at=clock.now(), **kept))
                passed_on = f"its problem passed to {day}"
                services.days.item(holder).put_aside(PASSED_ON, passed_on)
                return SolveRecord(services.ledger, record.solve_name)
    return None
