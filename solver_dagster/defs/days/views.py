"""What the UI shows of each asset. Numbers are plotted over time."""

import dagster as dg

from solver_dagster.core.markdown import inline
from solver_dagster.core.text import shorten
from solver_dagster.days.records import DayRecord
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.days.solving.results import CheckedCandidate
from solver_dagster.defs.markdown import Metadata, code, entries, paragraphs, wrapped
from solver_dagster.judge.preview import preview
from solver_dagster.judge.results import Counterexample

RECOVERED = "This day was recovered from the remote, which holds its solution and evidence."


def problem(solve: SolveRecord) -> Metadata:
    shown = solve.problem
    return {
        "title": shown.title,
        "leetcode_difficulty": shown.difficulty,
        "examples": len(shown.examples),
        "statement": dg.MetadataValue.md(wrapped(shown.statement)),
        "stub": code(shown.stub, "rust"),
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
        "requests": len(written.exams),
        "tokens": sum(author.usage.total for author in authors),
        "model": authors[-1].model,
        "source": code(last.source, "python"),
        **({"faults": code("\n".join(last.faults))} if last.faults else {}),
    }


def solution(solve: SolveRecord) -> Metadata:
    found = solve.solution()
    if found is None or found.accepted is None:
        return account(solve)
    candidate = found.accepted.candidate
    return {
        "attempts": len(found.attempts),
        "tokens": found.usage.total,
        "model": candidate.author.model if candidate.author else None,
        "second_opinion": found.second_opinion or "not needed",
        **account(solve),
    }


def account(solve: SolveRecord) -> Metadata:
    """Each attempt with the input that it failed on, then the solution and its explanation."""
    found = solve.solution()
    page: Metadata = {}
    for made in found.attempts if found else ():
        page |= entries(f"attempt {made.number}", _story(made))
        if made.verification.failed_gate:
            source = made.verification.shown_source or made.candidate.source
            page[f"attempt {made.number} code"] = code(source, "rust")
    if found and found.accepted:
        candidate, checked = found.accepted.candidate, found.accepted.verification
        page |= paragraphs("explanation", candidate.explanation)
        page["code"] = code(checked.module, "rust")
        page["leetcode_snippet"] = code(checked.snippet, "rust")
        unchecked = checked.judgement.not_checked if checked.judgement else []
        page |= entries("not_checked", (f"- {inline(line)}" for line in unchecked), "\n")
    return page


def _story(made: CheckedCandidate) -> list[str]:
    author, checked = made.candidate.author, made.verification
    by = f", by {inline(author.model)}" if author else ""
    if (gate := checked.failed_gate) is None:
        return [f"**Passed** every gate{by}."]
    if not (checked.judgement and (case := checked.judgement.counterexample)):
        return [f"**Failed** at {gate.name}{by}.", wrapped(shorten(checked.diagnostics, 700))]
    facts = "\n".join(f"{name}: {shorten(it, 250)}" for name, it in counterexample(case).items())
    return [f"**Failed** at {gate.name} ({inline(checked.judgement.verdict)}){by}.", wrapped(facts)]


def attempts(solve: SolveRecord) -> list[Metadata]:
    found = solve.solution()
    return [attempt(made) for made in found.attempts] if found else []


def attempt(made: CheckedCandidate) -> Metadata:
    author, checked = made.candidate.author, made.verification
    judgement = checked.judgement
    return {
        "attempt": f"{made.number}",
        "result": f"failed at {checked.failed_gate.name}" if checked.failed_gate else "passed",
        "model": author.model if author else None,
        "attempt_tokens": author.usage.total if author else 0,
        **counterexample(judgement.counterexample if judgement else None),
        **({"diagnostics": code(checked.diagnostics)} if checked.diagnostics else {}),
        "attempt_code": code(checked.shown_source or made.candidate.source, "rust"),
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
