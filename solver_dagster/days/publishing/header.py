"""The comment block that opens a published module."""

import re
from textwrap import wrap

from solver_dagster.core.text import plain, short_line
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.publication import Publication
from solver_dagster.languages.language import Language

_LONGEST_IDEA = 1200


def render_header(language: Language, publication: Publication) -> str:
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
    (begin, end), comment = _marks(language), language.repository.line_comment
    inert = map(language.repository.in_comment, lines)
    return begin + "\n".join(f"{comment} {line}" for line in inert) + end


def split_header(language: Language, source: str) -> tuple[dict[str, str], str]:
    """The header's `Key: value` lines, and the module below it, which is what the digest covers.

    Those lines are all that the original project recorded of a solution.
    """
    (begin, end), comment = _marks(language), language.repository.line_comment
    if not (source.startswith(begin) and end in source):
        return {}, source
    header, _, module = source.partition(end)
    pairs = (line.removeprefix(f"{comment} ").partition(": ") for line in header.splitlines())
    return {key: value.strip() for key, _, value in pairs if value}, module


def without_headers(language: Language, source: str) -> str:
    """For a published module that is handed in again, and will get a new header."""
    begin, end = map(re.escape, _marks(language))
    comments = rf"(?:{re.escape(language.repository.line_comment)}.*\n)*?.*"
    return re.sub(begin + comments + end, "", plain(source))


def _marks(language: Language) -> tuple[str, str]:
    comment = language.repository.line_comment
    return (
        f"{comment} BEGIN GENERATED SOLUTION METADATA\n",
        f"\n{comment} END GENERATED SOLUTION METADATA\n",
    )


def _assessment(publication: Publication) -> list[str]:
    if not (rated := (publication.assessment or {}).get("ai_difficulty")):
        return []
    return [
        f"Jev AI difficulty: {rated['dominant_band']} "
        f"(score={rated['score']:.2f}/4, confidence={rated['confidence']:.2f})"
    ]
