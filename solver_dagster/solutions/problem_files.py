"""The files that belong to one problem alone, so that any two publications merge cleanly."""

from solver_dagster import clock
from solver_dagster.config.secrets import redact
from solver_dagster.errors import BadInput
from solver_dagster.problems.challenge import challenge_files
from solver_dagster.solutions import layout
from solver_dagster.solutions.header import render_header
from solver_dagster.solutions.publication import Publication
from solver_dagster.solutions.snapshot import Snapshot


def problem_files(publication: Publication, snapshot: Snapshot) -> dict[str, str]:
    """A challenge that the repository already holds is kept as it is."""
    problem = publication.problem
    if not layout.is_id(problem.id):
        raise BadInput(f"the id {problem.id!r} must be lowercase words joined by hyphens")
    files: dict[str, str] = {}
    if not snapshot.has_challenge(problem.id):
        files |= challenge_files(problem, publication.day or clock.today())
    if publication.assessment is not None:
        files[layout.assessment_path(problem.id)] = layout.to_json(publication.assessment)
    files[layout.module_path(problem.id)] = render_header(publication) + publication.module
    files[layout.snippet_path(problem.id)] = publication.snippet
    if publication.exam_source is not None:
        files[layout.exam_path(problem.id)] = publication.exam_source
    files[layout.evidence_path(problem.id)] = redact(layout.to_json(_evidence(publication)))
    return files


def _evidence(publication: Publication) -> dict[str, object]:
    own = {
        "schema_version": 1,
        "problem_id": publication.problem.id,
        "title": publication.problem.title,
        "day": publication.day.isoformat() if publication.day else None,
        "digest": publication.digest,
        "explanation": publication.explanation,
        "provenance": publication.provenance.model_dump(mode="json"),
    }
    return own | {key: value for key, value in publication.evidence.items() if key not in own}
