"""The comment block that opens a published module."""

from solver_dagster.delivery.text import one_line
from solver_dagster.solutions import layout
from solver_dagster.solutions.publication import Publication

_BEGIN = "// BEGIN GENERATED SOLUTION METADATA\n"
_END = "// END GENERATED SOLUTION METADATA\n"


def render_header(publication: Publication) -> str:
    problem = publication.problem
    lines = [
        "This block is generated. The code below it is exactly what was verified.",
        f"Problem: {problem.id}",
        f"LeetCode difficulty: {problem.difficulty}",
        *_origin(publication),
        *_assessment(publication),
        f"Evidence: {layout.evidence_path(problem.id)}",
    ]
    return _BEGIN + "".join(f"// {one_line(line, 300)}\n" for line in lines) + _END


def strip_header(source: str) -> str:
    """The module below its header, which is what the digest covers."""
    return source.partition(_END)[2] if source.startswith(_BEGIN) else source


def _origin(publication: Publication) -> list[str]:
    provenance = publication.provenance
    if provenance.model is None:
        return ["Model: none (submitted by a person)"]
    return [
        f"Model: {provenance.model}",
        f"Effort: {provenance.effort or 'default'}",
        f"Tokens (input/output/thinking/total): {'/'.join(map(str, provenance.tokens))}",
        f"Attempts: {provenance.attempts}",
        f"Solver wall time: {provenance.seconds:.2f}s",
    ]


def _assessment(publication: Publication) -> list[str]:
    assessment = publication.assessment or {}
    rated = assessment.get("ai_difficulty")
    if not rated:
        return ["Jev AI difficulty: not assessed"]
    return [
        f"Jev model: {assessment['model']}",
        f"Jev AI difficulty: {rated['dominant_band']} "
        f"(score={rated['score']:.2f}/4, confidence={rated['confidence']:.2f})",
        f"Jev assessment: {layout.assessment_path(publication.problem.id)}",
    ]
