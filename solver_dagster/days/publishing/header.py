"""The comment block that opens a published module."""

from textwrap import wrap

from solver_dagster.core.text import short_line
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.publication import Publication

_BEGIN = "// BEGIN GENERATED SOLUTION METADATA\n"
_END = "\n// END GENERATED SOLUTION METADATA\n"
_LONGEST_IDEA = 1200


def render_header(publication: Publication) -> str:
    problem = publication.problem
    idea = short_line(publication.explanation, _LONGEST_IDEA)
    facts = [
        f"Problem: {problem.id}",
        f"Title: {problem.title}",
        *([f"Link: {problem.url}"] if problem.url else []),
        f"LeetCode difficulty: {problem.difficulty}",
        *_assessment(publication),
        f"Model: {publication.provenance.model or 'none (submitted by a person)'}",
        f"Page: {layout.page_path(problem.id)}",
        "This block is generated. The code below it is exactly what was verified.",
    ]
    # Indented, so that no words of a model's can pass for a fact or for the block's end.
    quoted = wrap(idea, 96, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    lines = [*quoted, *(short_line(fact) for fact in facts)]
    return _BEGIN + "\n".join(f"// {line}" for line in lines) + _END


def strip_header(source: str) -> str:
    """The module below its header, which is what the digest covers."""
    return source.partition(_END)[2] if _has_header(source) else source


def read_header(source: str) -> dict[str, str]:
    """Its `Key: value` lines, which are all that the original project recorded of a solution."""
    lines = source.partition(_END)[0].splitlines() if _has_header(source) else []
    pairs = (line.removeprefix("// ").partition(": ") for line in lines)
    return {key: value.strip() for key, _, value in pairs if value}


def _has_header(source: str) -> bool:
    return source.startswith(_BEGIN) and _END in source


def _assessment(publication: Publication) -> list[str]:
    if not (rated := (publication.assessment or {}).get("ai_difficulty")):
        return []
    return [
        f"Jev AI difficulty: {rated['dominant_band']} "
        f"(score={rated['score']:.2f}/4, confidence={rated['confidence']:.2f})"
    ]
