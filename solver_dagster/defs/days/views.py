"""The metadata of each of a day's assets. Dagster plots the numbers in it over time."""

import dagster as dg

from solver_dagster.core.markdown import formatted, inline
from solver_dagster.core.text import shorten
from solver_dagster.days.records import DayRecord
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.days.solving.results import CheckedCandidate
from solver_dagster.defs.markdown import (
    Metadata,
    breakable,
    code,
    entries,
    is_shown_in_place,
    paragraphs,
    wrapped,
)
from solver_dagster.judge.preview import preview
from solver_dagster.judge.results import Counterexample
from solver_dagster.languages.language import Language
from solver_dagster.views.day import AttemptView, view_attempt, witnesses_of

RECOVERED = "This day was recovered from the remote, which holds its solution and evidence."


def problem(solve: SolveRecord, language: Language) -> Metadata:
    shown = solve.problem
    return {
        "title": shown.title,
        "leetcode_difficulty": shown.difficulty,
        "examples": len(shown.examples),
        "statement": dg.MetadataValue.md(wrapped(shown.statement)),
        "stub": code(language.stub(shown), language.name),
        **_link(shown.url),
    }


def assessment(solve: SolveRecord) -> Metadata:
    found = solve.assessment()
    label = {"leetcode_difficulty": solve.problem.difficulty}
    if found is None or found.level is None:
        return {"not_assessed": found.why_not if found else "Jev was not asked.", **label}
    return {
        "score": found.score,
        "level": found.level.name,
        "confidence": found.confidence,
        "probabilities": dg.MetadataValue.json(found.probabilities),
        "model": found.model,
        **label,
    }


def exam(solve: SolveRecord) -> Metadata:
    written = solve.exams()
    if written is None:
        return {}
    last, authors = written.exams[-1], [each.author for each in written.exams if each.author]
    counts = last.counts
    return {
        "inputs": counts.tiny + counts.wide + counts.medium + counts.max,
        "inputs_by_kind": dg.MetadataValue.json(counts.model_dump(exclude={"earlier"})),
        "seed": str(last.seed),
        "requests": sum(not each.is_from_library for each in written.exams),
        "tokens": sum(author.usage.total for author in authors),
        "model": authors[-1].model,
        "source": code(last.source, "python"),
        **({"faults": code("\n".join(last.faults))} if last.faults else {}),
    }


def solution(solve: SolveRecord) -> Metadata:
    found = solve.solution()
    if found is None or found.accepted is None:
        return account(solve)
    return {
        "attempts": len(found.attempts),
        "tokens": found.usage.total,
        "model": view_attempt(found.accepted).model,
        "second_opinion": found.second_opinion or "not needed",
        **account(solve),
    }


def account(solve: SolveRecord) -> Metadata:
    """Each attempt with the input that it failed on, then the solution and its explanation."""
    found = solve.solution()
    page: Metadata = {}
    for tried in found.attempts if found else ():
        made = view_attempt(tried)
        page |= entries(f"attempt {made.number}", _story(made))
        if made.failed_gate:
            page[f"attempt {made.number} code"] = code(made.source, tried.language)
    if found:
        page |= entries("witnesses", (f"- {inline(line)}" for line in witnesses_of(found)), "\n")
    if found and found.accepted:
        candidate, checked = found.accepted.candidate, found.accepted.verification
        page |= _explanation(candidate.explanation)
        page["code"] = code(checked.module, found.accepted.language)
        page["leetcode_snippet"] = code(checked.snippet, found.accepted.language)
        unchecked = view_attempt(found.accepted).not_checked
        page |= entries("not_checked", (f"- {inline(line)}" for line in unchecked), "\n")
    return page


def _explanation(text: str) -> Metadata:
    parts = breakable(formatted(text, has_math=False)).split("\n\n")
    fits = all(map(is_shown_in_place, parts))
    return entries("explanation", parts) if fits else paragraphs("explanation", text)


def _story(made: AttemptView) -> list[str]:
    by = f", by {inline(made.model)}" if made.model else ""
    if (gate := made.failed_gate) is None:
        return [f"**Passed** every gate{by}."]
    if not (made.verdict and (case := counterexample(made.counterexample))):
        return [f"**Failed** at {gate.name}{by}.", wrapped(shorten(made.diagnostics, 700))]
    facts = "\n".join(f"{name}: {shorten(it, 250)}" for name, it in case.items())
    return [f"**Failed** at {gate.name} ({inline(made.verdict)}){by}.", wrapped(facts)]


def attempts(solve: SolveRecord) -> list[Metadata]:
    found = solve.solution()
    return [attempt(made) for made in found.attempts] if found else []


def attempt(candidate: CheckedCandidate) -> Metadata:
    made = view_attempt(candidate)
    return {
        "attempt": f"{made.number}",
        "result": f"failed at {made.failed_gate.name}" if made.failed_gate else "passed",
        "model": made.model,
        "attempt_tokens": made.tokens,
        **counterexample(made.counterexample),
        **({"diagnostics": code(made.diagnostics)} if made.diagnostics else {}),
        "attempt_code": code(made.source, candidate.language),
    }


def counterexample(case: Counterexample | None) -> Metadata:
    if case is None:
        return {}
    return {
        "input": preview(case.args),
        "expected": preview(case.expected),
        "got": preview(case.got),
    }


def report(solve: SolveRecord) -> Metadata:
    found = solve.report()
    if found is None:
        return {}
    gates = {f"gate_{gate.name}": f"{gate.status}: {gate.detail}" for gate in found.gates}
    return {"coverage": found.coverage, "digest": found.digest, **gates}


def delivery(record: DayRecord) -> Metadata:
    shown = {"problem": record.problem, "outcome": record.outcome, "detail": record.detail}
    return {**shown, **({"commit": record.commit} if record.commit else {}), **_link(record.url)}


def _link(url: str | None) -> Metadata:
    """A challenge file can name any address, and only a web page should be clickable."""
    if url and url.lower().startswith(("https://", "http://")):
        return {"link": dg.MetadataValue.url(url)}
    return {}
