"""A problem's page, written from its published files alone."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from textwrap import fill

from solver_dagster.core import syntax
from solver_dagster.core.markdown import code, formatted, inline, link, prose
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.editing import Block, edit
from solver_dagster.days.publishing.published import (
    Checks,
    PublishedEvidence,
    PublishedProblem,
    Recheck,
    RecordedAttempt,
    RecordedGate,
)
from solver_dagster.days.publishing.snapshot import Snapshot
from solver_dagster.days.publishing.table import ABOUT_JEV, grid
from solver_dagster.judge import library
from solver_dagster.judge.results import Reach
from solver_dagster.languages.language import Language

_BLOCK = Block(
    "<!-- BEGIN GENERATED PAGE: `solver pages` rewrites this block and keeps the rest -->",
    "<!-- END GENERATED PAGE -->",
)
_SENTENCE_END = re.compile(r"(?:^|\n)[ \t]*(?:[-*•]|\d{1,2}[.)]) |(?<=[.!?])[ \t]+|\n")
_COMPLEXITY = re.compile(
    r"\b[OΘ]\}?\s?\(|\b(?i:complexity is|(constant|logarithmic|linear|quadratic|cubic|exponential)"
    r"[ -](extra )?(time|space|memory))"
)
_NOT_SENT = "It was not submitted to LeetCode's own tests."
_MISTAKES = {
    "wrong_answer": "a wrong answer",
    "runtime_error": "a crash",
    "time_limit": "too slow",
    "memory_limit": "too much memory",
    "compile_error": "it did not compile",
    "contract": "it changed the given signatures or used something forbidden",
    "tests": "its own tests failed",
    "coverage": "its tests ran too little of it",
}


def page_changes(
    snapshot: Snapshot, problems: Iterable[PublishedProblem], added: Container[str] = ()
) -> dict[str, str]:
    """The pages that are missing or out of date. `added` are paths that arrive with them."""
    language, tree, edits = snapshot.language, snapshot.tree, {}
    for problem in problems:
        path = layout.page_path(problem.id)
        files = {
            label: target
            for label, target in _own_files(language, problem.id).items()
            if target in tree or target in added
        }
        try:
            edits[path] = _BLOCK.filling(path, "\n\n".join(_page(language, problem, files)))
        except syntax.TooSlowToParse:
            module = language.repository.module_path(problem.id)
            raise layout.broken(module, f"cannot be read as {language.title}") from None
    return edit(tree, edits, {})


def _own_files(language: Language, name: str) -> dict[str, str]:
    return {
        "module with its tests": language.repository.module_path(name),
        "snippet": language.repository.snippet_path(name),
        "exam": layout.exam_path(name),
        "evidence": layout.evidence_path(name),
    }


def _page(language: Language, problem: PublishedProblem, files: dict[str, str]) -> Iterator[str]:
    evidence = problem.evidence
    yield from _heading(problem)
    if problem.recheck:
        yield from _alert(problem.recheck)
    if problem.statement and not problem.url:  # There is nowhere else to read it.
        lines = (fill(line, 100, break_long_words=False) for line in problem.statement.splitlines())
        yield _folded("The statement", code("\n".join(lines), "markdown"))
    if evidence:
        yield "## The idea"
        yield formatted(evidence.explanation) or "No explanation came with this solution."
        if evidence.explained_by:
            yield f"This explanation was added later, by {inline(evidence.explained_by)}."
        yield from _cost(evidence, problem.recheck)
    yield "## Solution"
    yield code(problem.snippet or language.code.without_tests(problem.module), language.name)
    if evidence:
        yield from _mistakes(language, evidence, problem.module)
    yield "## What was checked"
    if evidence:
        yield from _all_checks(problem, evidence)
    elif "evidence" in files:
        yield "Its evidence cannot be read; `solver pages` says why."
    else:
        yield "No evidence was published with this solution, and the judge has not seen it."
    yield "Files: " + " · ".join(f"[{label}](../{path})" for label, path in files.items())


def _heading(problem: PublishedProblem) -> Iterator[str]:
    number = layout.number_of(problem.id)
    yield f"# {f'{number}. ' if number else ''}{inline(problem.title or problem.id)}"
    if summary := " · ".join(_summary(problem)):
        yield summary
    if problem.jev_difficulty:
        yield ABOUT_JEV
    if problem.tags:
        yield f"Tags: {inline(', '.join(problem.tags))}"


def _summary(problem: PublishedProblem) -> Iterator[str]:
    evidence = problem.evidence
    if problem.url:
        yield link("The problem", problem.url)
    if problem.difficulty:
        yield f"Difficulty: **{inline(problem.difficulty)}**"
    if problem.jev_difficulty:
        yield f"Jev's rating: **{inline(problem.jev_difficulty)}**"
    if problem.model:
        count = problem.attempts
        took = f" in {count} attempt{'s' * (count != 1)}" if count else ""
        yield f"Written by {inline(problem.model)}{took}"
    elif evidence and evidence.digest:
        yield "A person's solution" + ", in place of an earlier one" * bool(evidence.replaced)
    if evidence and evidence.day:
        yield f"{'First solved' if evidence.replaced else 'Solved'} on {inline(evidence.day)}"


def _alert(recheck: Recheck) -> Iterator[str]:
    if recheck.is_wrong:
        what = _MISTAKES.get(recheck.verdict) or inline(recheck.verdict)
        yield f"> **This solution is wrong:** {what}, found on {inline(recheck.date)}."
        yield code(recheck.failure)
    elif recheck.verdict == "disputed":
        yield f"> **This solution is disputed:** {inline(recheck.diagnostics)}."


def _cost(evidence: PublishedEvidence, recheck: Recheck | None) -> Iterator[str]:
    claims = filter(_COMPLEXITY.search, _SENTENCE_END.split(evidence.explanation))
    yield "## Cost"
    yield f"**Claimed:** {formatted(' '.join(claims)) or 'the explanation states no complexity.'}"
    if measured := (recheck and recheck.judge.measured) or evidence.judge.measured:
        yield (
            f"**Measured:** {measured.time} of CPU time on the slowest input, "
            f"and {measured.memory_mb:,.1f} MB. Growth with size: {inline(measured.growth)}."
        )
    else:
        yield "**Measured:** nothing was recorded."


def _mistakes(language: Language, evidence: PublishedEvidence, module: str) -> Iterator[str]:
    if not (failed := evidence.mistakes):
        return
    yield "## Mistakes of earlier attempts"
    own = [made for made in evidence.attempts if made.failed_gate]
    inherited = len(failed) - len(own)
    withdrawn = {name for each in (*evidence.replaced, evidence) for name in each.withdrawn}
    for place, made in enumerate(failed):
        if inherited and place == 0:
            yield "These led to the solution that this one replaced."
        elif inherited and place == inherited:
            yield "The following ones led to this solution."
        if made.counterexample and made.counterexample.input in withdrawn:
            yield f"### Attempt {made.number}: withdrawn"
            yield "A later exam does not confirm the case on which this attempt was rejected."
        else:
            yield from _mistake(made)
    # Older evidence has no inputs, but the module keeps them as tests.
    has_inputs = any(made.counterexample for made in failed)
    is_in_doubt = evidence.recheck and evidence.recheck.unconfirmed_tests
    if not (has_inputs or is_in_doubt) and (tests := language.code.counterexample_tests(module)):
        yield "The inputs that they failed on, as the module tests them:"
        yield code(tests, language.name)


def _mistake(made: RecordedAttempt) -> Iterator[str]:
    what = _MISTAKES.get(made.verdict or "") or _MISTAKES.get(made.failed_gate or "")
    yield f"### Attempt {made.number}: {what or inline(f'the {made.failed_gate} gate failed')}"
    if case := made.counterexample:
        if made.verdict != "wrong_answer":
            yield prose(made.diagnostics.partition("\n")[0])
        yield code(str(case))
    elif made.diagnostics:
        yield code(made.diagnostics)
    else:
        yield "The evidence says no more about it."
    if made.correction:
        yield _folded("From this attempt to the accepted one", code(made.correction, "diff"))


def _all_checks(problem: PublishedProblem, evidence: PublishedEvidence) -> Iterator[str]:
    """The latest judgement takes the place of the first. The gates ran only at publication."""
    recheck = problem.recheck
    if recheck:
        day, verdict = inline(recheck.date), inline(recheck.verdict)
        yield f"`solver verify` judged this module on {day}: **{verdict}**."
        for name in recheck.unconfirmed_tests:
            yield f"**The exam does not confirm the test {inline(name)}.**"
        if problem.is_edited:
            yield "**The code was edited after the gates ran.**"
    elif problem.is_edited or evidence.recheck:
        yield "**The code was edited after these checks.**"
    latest = evidence.recheck or evidence
    if latest.judged_on == "examples only" and evidence.judged_on == "exam":
        latest = evidence
    gates = [gate for gate in evidence.gates if gate.name != "judge" or latest is evidence]
    yield from _checks(
        latest, gates, is_sent=evidence.accepted_by_leetcode and not problem.is_edited
    )


def _checks(evidence: Checks, gates: Sequence[RecordedGate], *, is_sent: bool) -> Iterator[str]:
    if evidence.judged_on == "exam":
        author = f" that {inline(evidence.exam_model)} wrote" if evidence.exam_model else ""
        if evidence.exam_model == library.AUTHOR:
            author = " from solver-dagster's library of model-written exams"
        yield (
            f"The judge ran {evidence.judge.cases_run:,} cases: the examples, the inputs of an "
            f"exam{author}, and inputs of its own that the exam finds legal. The expected "
            "answers are the exam's."
        )
    if evidence.witnesses:
        yield "These programs were written without sight of each other, and their answers compared:"
        yield _bullets([str(agreement) for agreement in evidence.witnesses])
    if reach := evidence.judge.reach:
        yield from _reach(reach)
    rows = [[inline(cell) for cell in (g.name, g.status, g.detail)] for g in gates]
    if rows:
        yield grid(["Gate", "Result", "Detail"], rows)
    if evidence.warnings:
        yield "### Warnings"
        yield _bullets(evidence.warnings)
    if is_sent:
        yield "LeetCode's own judge accepted it, before it was tidied for publishing."
    unsent = [] if is_sent else [_NOT_SENT]
    if left_open := [*evidence.not_checked, *unsent]:
        yield "### Not checked"
        yield _bullets(left_open)


def _reach(reach: Reach) -> Iterator[str]:
    """The bounds that no input came near are listed later, under "Not checked"."""
    rows = [
        [inline(bound.name), _span(bound.low, bound.high), _span(bound.least, bound.most)]
        for bound in reach.bounds
    ]
    if rows:
        yield grid(["Quantity", "The statement allows", "The inputs had"], rows)
    if reach.lines_not_run == []:
        yield "These inputs ran every line of the solution."


def _span(low: float | None, high: float | None) -> str:
    if low is None:
        return "any" if high is None else f"at most {high:,}"
    return f"at least {low:,}" if high is None else f"{low:,} to {high:,}"


def _bullets(points: list[str]) -> str:
    return "\n".join(f"- {prose(' '.join(point.split()))}" for point in points)


def _folded(summary: str, content: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{content}\n\n</details>"
