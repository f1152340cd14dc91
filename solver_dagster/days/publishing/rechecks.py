"""Publishing what `solver verify` found. No module or snippet is touched."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any, Self

from pydantic import BaseModel

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.markdown import inline
from solver_dagster.days.publishing import index, layout
from solver_dagster.days.publishing.page import page_changes
from solver_dagster.days.publishing.published import PublishedProblem, Recheck
from solver_dagster.days.publishing.snapshot import Snapshot
from solver_dagster.days.publishing.table import grid
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.echoes_in_code import python_without_echoes

_ROWS_DESCRIBED = 200


class Finding(BaseModel, frozen=True):
    """What is to change in one problem's files. None leaves a thing as it is."""

    problem: str
    basis: str
    """The `basis_of` the problem when it was judged. Once that has changed, this is void."""
    recheck: Recheck
    exam_source: str | None = None
    withdrawn: list[str] | None = None
    tags: list[str] | None = None
    explanation: str | None = None
    explained_by: str | None = None

    def without_echoes(self, echoes: Echoes) -> Self:
        cut = echoes.cut_from_json(self.model_dump(include={"recheck", "explanation"}))
        exam = self.exam_source and python_without_echoes(self.exam_source, echoes)
        return self.model_validate(self.model_dump() | cut | {"exam_source": exam})


def basis_of(problem: PublishedProblem) -> str:
    evidence = problem.evidence.model_dump_json() if problem.evidence else ""
    return sha256(f"{problem.code_sha256}{evidence}".encode()).hexdigest()


def recheck_changes(snapshot: Snapshot, findings: Sequence[Finding]) -> dict[str, str]:
    """The evidence, exams, pages and tables that these findings change."""
    files: dict[str, str] = {}
    found = zip(findings, snapshot.published(each.problem for each in findings), strict=True)
    current = [
        (finding, problem) for finding, problem in found if finding.basis == basis_of(problem)
    ]
    for finding, problem in current:
        files |= _own_files(snapshot, finding, problem)
    described = snapshot.published((problem.id for _, problem in current), files)
    files |= page_changes(snapshot, described, added=files)
    return files | index.description_changes(snapshot, described) if files else {}


def describe_findings(findings: Sequence[Finding]) -> str:
    """The text of a pull request."""
    worst_first = sorted(findings, key=lambda each: each.recheck.verdict == "accepted")
    rows = [[inline(each.problem), inline(each.recheck.verdict)] for each in worst_first]
    table = grid(["Problem", "Verdict"], rows[:_ROWS_DESCRIBED])
    return f"`solver verify` judged these published solutions. No code changes.\n\n{table}"


def _own_files(snapshot: Snapshot, finding: Finding, problem: PublishedProblem) -> dict[str, str]:
    files, exam_path = {}, layout.exam_path(problem.id)
    if finding.exam_source not in (None, snapshot.read(exam_path)):
        files[exam_path] = finding.exam_source or ""
    old = snapshot.evidence(problem.id)
    news = finding.model_dump(
        mode="json", include={"withdrawn", "tags", "explanation", "explained_by"}, exclude_none=True
    )
    # Times and seeds differ in each run, and are not worth a commit.
    if files or not (problem.recheck and problem.recheck.says_the_same(finding.recheck)):
        news["recheck"] = finding.recheck.model_dump(mode="json")
    if (new := (old or _first_evidence(problem)) | news) != old:
        files[layout.evidence_path(problem.id)] = redact(layout.to_json(new))
    return files


def _first_evidence(problem: PublishedProblem) -> dict[str, Any]:
    """For a solution from before this product, whose header alone says who wrote it."""
    return {
        "schema_version": 1,
        "problem_id": problem.id,
        "title": problem.title,
        "day": None,
        "provenance": {"model": problem.model, "attempts": problem.attempts or 0},
    }
