"""The files that belong to one problem alone, so that any two publications merge cleanly."""

from dataclasses import replace
from typing import Any

from solver_dagster.core import clock
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import BadInput
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.header import render_header
from solver_dagster.days.publishing.page import page_changes
from solver_dagster.days.publishing.publication import Publication
from solver_dagster.days.publishing.published import code_sha256
from solver_dagster.days.publishing.snapshot import Snapshot
from solver_dagster.problems.challenge import challenge_files
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.echoes_in_code import python_without_echoes


def problem_files(
    publication: Publication, snapshot: Snapshot, *, statement: bool = False
) -> dict[str, str]:
    """A challenge that the repository already holds is kept as it is.

    Without `statement`, a problem that can be fetched from LeetCode again has only its manifest.
    If the problem is solved already, these files replace that solution.
    """
    problem, language = publication.problem, snapshot.language
    if not layout.is_id(problem.id):
        raise BadInput(f"the id {problem.id!r} must be lowercase words joined by hyphens")
    files: dict[str, str] = {}
    if not snapshot.has_challenge(problem.id):
        with_body = statement or not problem.from_leetcode
        day = publication.day or clock.today()
        files |= challenge_files(problem, day, with_body=with_body, language=language.leetcode_slug)
    if publication.assessment is not None:
        files[layout.assessment_path(problem.id)] = layout.to_json(publication.assessment)
    module = render_header(language, publication) + publication.module
    files[language.repository.module_path(problem.id)] = module
    files[language.repository.snippet_path(problem.id)] = publication.snippet
    if publication.exam_source is not None:
        files[layout.exam_path(problem.id)] = publication.exam_source
    evidence = _evidence(publication)
    if snapshot.has(problem.id):
        evidence |= _history(snapshot, problem.id)
    files[layout.evidence_path(problem.id)] = redact(layout.to_json(evidence))
    published = snapshot.published([problem.id], files)
    return files | page_changes(snapshot, published, added=files)


def _evidence(publication: Publication) -> dict[str, object]:
    own = {
        "schema_version": 1,
        "problem_id": publication.problem.id,
        "title": publication.problem.title,
        "tags": list(publication.problem.tags),
        "day": publication.day.isoformat() if publication.day else None,
        "digest": publication.digest,
        "code_sha256": code_sha256(publication.module, publication.snippet),
        "explanation": publication.explanation,
        "provenance": publication.provenance.model_dump(mode="json"),
    }
    return own | {key: value for key, value in publication.evidence.items() if key not in own}


def _history(snapshot: Snapshot, problem_id: str) -> dict[str, Any]:
    """A replacement keeps the day that solved the problem, and the evidence of what it replaces."""
    old = snapshot.evidence(problem_id)
    if old is None:
        [original] = snapshot.published([problem_id])
        old = {"provenance": {"model": original.model, "attempts": original.attempts or 1}}
    earlier = old.pop("replaced", None)
    replaced = [*earlier, old] if isinstance(earlier, list) else [old]
    return {"day": old.get("day"), "replaced": replaced}


def without_echoes(publication: Publication) -> Publication:
    """Without the statement's words. The code lost them before the gates, and stays as it is."""
    echoes, exam = Echoes(publication.problem), publication.exam_source
    return replace(
        publication,
        explanation=echoes.cut_from(publication.explanation),
        exam_source=exam and python_without_echoes(exam, echoes),
        assessment=echoes.cut_from_json(publication.assessment),
        evidence=echoes.cut_from_json(publication.evidence),
    )
