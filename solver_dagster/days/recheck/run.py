"""One run of `solver verify`: which solutions, how it goes on after a stop, and its delivery.

Each finding is stored as soon as it is made, and all are delivered in one commit at the end.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256

from pydantic import BaseModel

from solver_dagster.core.errors import BadInput, BadKey, SolverError, Unavailable
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.text import shorten
from solver_dagster.days import sources
from solver_dagster.days.endings import FOUND_WRONG
from solver_dagster.days.exam_choice import can_ask, check_new_exam
from solver_dagster.days.problem_cache import find_problem
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.publication import Revision
from solver_dagster.days.publishing.published import PublishedProblem, Recheck
from solver_dagster.days.publishing.rechecks import Finding, basis_of
from solver_dagster.days.recheck.judging import Rejudging
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import KIND
from solver_dagster.days.solving.asking import Asker
from solver_dagster.days.solving.solver import ExplanationReply
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.identity import split_id
from solver_dagster.problems.problem import Problem, interface_of

_KEY = WorkKey("verify", "published")
_FINDING = "finding/"
_LONGEST_NOTICE = 1500
_ABOUT_ONE_PROBLEM = ("no_replayed_reply", "no_usable_exam")

logger = logging.getLogger(__name__)


class _Progress(BaseModel):
    """How far a command has come that was stopped: whose exam is new, and which are judged."""

    renewed: set[str] = set()
    judged: set[str] = set()


class RecheckRun:
    """`problems` are those to report on. By default, they are the ones not yet accepted."""

    def __init__(
        self, services: Services, references: Sequence[str], *, everything: bool, new_exam: bool
    ) -> None:
        if references and everything:
            raise BadInput("give either problems or --all, not both")
        if new_exam:
            check_new_exam(services.workspace)
        self._services, self._records, self._new_exam = services, services.ledger.records, new_exam
        self._judges_again = bool(references) or everything or new_exam
        names = sorted({_published_id(services, reference) for reference in references})
        found = services.snapshot.published(
            names or sorted(filter(layout.is_id, services.snapshot.modules))
        )
        self.problems = [each for each in found if names or everything or not _is_accepted(each)]
        self._unexplained = [each for each in found if each.model]
        command = sha256(repr((names, everything, new_exam)).encode()).hexdigest()[:12]
        self._progress_name = f"progress/{command}"
        self._progress = _Progress()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Two runs at once would ask for the same exams."""
        with self._services.ledger.work.lease(_KEY):
            self._progress = self._records.load(_KEY, self._progress_name, _Progress) or _Progress()
            yield

    def recheck(self, published: PublishedProblem) -> Recheck:
        if published.faults:
            raise published.faults[0]
        stored = self._stored(published)
        known = stored.recheck if stored else published.recheck
        is_final = known and known.verdict != "passed_examples" and not self._judges_again
        if known and (is_final or published.id in self._progress.judged):
            return known
        finding = self._judge(published)
        # Passing the examples takes nothing away from what an exam has shown.
        if not (
            known
            and known.judged_on != "examples only"
            and finding.recheck.verdict == "passed_examples"
        ):
            self._store(finding)
            known = finding.recheck
        self._progress.judged.add(published.id)
        self._records.put(_KEY, self._progress_name, self._progress)
        return known

    def ends_the_run(self, error: SolverError) -> bool:
        """Whether the next problem would meet this error too."""
        if isinstance(error, BadKey):
            return can_ask(self._services.workspace)
        return isinstance(error, Unavailable) and error.reason not in _ABOUT_ONE_PROBLEM

    def finish(self) -> None:
        """Every problem has had its turn, so what is left of the budget may go on explanations."""
        self._records.delete(_KEY, self._progress_name)
        for published in self._unexplained if can_ask(self._services.workspace) else ():
            try:
                self._explain(published)
            except SolverError as error:
                logger.warning("%s stays without an explanation for now: %s", published.id, error)
                if self.ends_the_run(error):
                    return

    def deliver(self, *, dry_run: bool) -> Revision:
        """Also delivers the findings of earlier runs that the main branch still lacks."""
        services, findings = self._services, []
        for published in services.snapshot.published(self._records.under(_KEY, _FINDING)):
            if finding := self._stored(published):
                findings.append(finding)
            else:
                self._records.delete(_KEY, _FINDING + published.id)
        if not dry_run:
            self._update_inbox(findings)
        return services.repository.record_rechecks(findings, dry_run=dry_run)

    def _judge(self, published: PublishedProblem) -> Finding:
        self._services.check_tools()
        rejudging = Rejudging(self._services, self._problem(published.id), published)
        if self._new_exam and published.id not in self._progress.renewed:
            if not (exam := rejudging.choice.ask()).trusted:
                fault = f"the new exam cannot be trusted: {exam.faults[0]}"
                raise Unavailable(fault, reason="no_usable_exam")
            self._progress.renewed.add(published.id)
            self._records.put(_KEY, self._progress_name, self._progress)
        return rejudging.finding()

    def _explain(self, published: PublishedProblem) -> None:
        """For a model's accepted solution that came with none, as the original's did."""
        finding = self._stored(published)
        if finding is None and published.recheck:
            basis = basis_of(published)
            finding = Finding(problem=published.id, basis=basis, recheck=published.recheck)
        evidence = published.evidence
        if evidence and (evidence.explanation or evidence.explained_by):
            return
        if finding is None or finding.explained_by or finding.recheck.verdict != "accepted":
            return
        logger.info("%s: asking for an explanation", published.id)
        work = WorkKey(KIND, f"{published.id}/explained-{published.code_sha256[:12]}")
        asker = Asker(self._services.gateway, work, self._problem(published.id))
        source = published.snippet or self._services.language.code.without_tests(published.module)
        reply = asker.ask("explanation", "explanation", ExplanationReply, source=source)
        explanation = reply.parse(ExplanationReply).explanation
        self._store(
            finding.model_copy(update={"explanation": explanation, "explained_by": reply.model})
        )

    def _problem(self, name: str) -> Problem:
        interface_of(problem := sources.published(self._services, name))
        return problem

    def _stored(self, published: PublishedProblem) -> Finding | None:
        finding = self._records.load(_KEY, _FINDING + published.id, Finding)
        return finding if finding and finding.basis == basis_of(published) else None

    def _store(self, finding: Finding) -> None:
        if not self._services.settings.repository.publish_statement:
            finding = finding.without_echoes(Echoes(self._problem(finding.problem)))
        self._records.put(_KEY, _FINDING + finding.problem, finding)

    def _update_inbox(self, findings: Sequence[Finding]) -> None:
        inbox = self._services.ledger.inbox
        names = {item.key for item in inbox.of_source(FOUND_WRONG)}
        published = self._services.snapshot.published(names | {each.id for each in self.problems})
        rechecks = {each.id: each.recheck for each in published}
        rechecks |= {each.problem: each.recheck for each in findings}
        for name, recheck in sorted(rechecks.items()):
            if not (recheck and recheck.is_wrong):
                inbox.close(FOUND_WRONG, name)
                continue
            cause = f"The published solution of {name} is wrong ({recheck.verdict})."
            mend = f"`solver submit {name} FILE --replace` puts a right one in its place."
            text = f"{cause}\n{shorten(recheck.failure, _LONGEST_NOTICE)}\n{mend}"
            inbox.report(FOUND_WRONG, name, text, cause=cause, group="problems")


def _is_accepted(published: PublishedProblem) -> bool:
    """Whether this very code has passed an exam, with the witnesses on record."""
    if published.recheck:
        return published.recheck.verdict == "accepted"
    evidence = published.evidence
    return bool(evidence and evidence.witnesses and not (evidence.recheck or published.is_edited))


def _published_id(services: Services, reference: str) -> str:
    """An id, a number or a slug needs no network."""
    snapshot, wanted = services.snapshot, reference.strip().lower()
    known = (name for name in sorted(snapshot.modules) if wanted in map(str, split_id(name)))
    name = wanted if wanted in snapshot.modules else next(known, None)
    if name is None:
        problem = find_problem(services.workspace, reference)
        name = snapshot.id_of(problem) or problem.id
    if name not in snapshot.modules:
        raise BadInput(f"{name} has no published solution to verify", reason="not_published")
    return name
