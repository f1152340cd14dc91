"""The body of a ticket's pull request. With these limits it fits GitHub's 65,536 characters."""

from solver_dagster.agents.changes.checks import CheckResult
from solver_dagster.agents.tickets.record import Evidence, TicketRecord
from solver_dagster.core.markdown import block, inline
from solver_dagster.core.text import short_line


def describe(record: TicketRecord, page: str | None, evidence: Evidence | None, diff: str) -> str:
    ticket = f"[{record.key}]({page})" if page else record.key
    parts = [
        *_test_edits(evidence),
        *_proof(evidence),
        f"A model made this change for {ticket}. It needs a review.",
    ]
    if evidence is None:
        parts.append("The configured checks passed before the push, but their record was lost.")
    else:
        parts += [
            "## Summary",
            block(evidence.summary, limit=4000),
            *_about_the_test(evidence),
            "## Evidence",
            f"- Attempts: {record.attempts}\n"
            f"- Model: {inline(', '.join(evidence.models))}, {evidence.tokens:,} tokens\n"
            f"- Triage: {inline(str(record.triage))}{_dropped(evidence)}",
            _checks("Before the change", evidence.before),
            _checks("After the change", evidence.after),
        ]
    return "\n\n".join([*parts, "## Diff", block(diff, "diff", limit=20_000)])


def _test_edits(evidence: Evidence | None) -> list[str]:
    if not (evidence and evidence.test_edits):
        return []
    advice = "These edits change what the checks demand, so review them first."
    return ["## Edits to existing tests", advice, block(evidence.test_edits, "diff", limit=6000)]


def _about_the_test(evidence: Evidence) -> list[str]:
    if not evidence.about_the_test:
        return []
    said = "The conversation that was asked for a test, before the change was made, said:"
    return [said, block(evidence.about_the_test, limit=1500)]


def _dropped(evidence: Evidence) -> str:
    names = inline(short_line(", ".join(evidence.dropped), 1000))
    return names and f"\n- New files that were dropped, as they are outside `paths`: {names}"


def _proof(evidence: Evidence | None) -> list[str]:
    if evidence is None:
        return []
    parts = ["## Proof"]
    if proof := evidence.proof:
        parts.append(_sentence(proof.text))
        parts += [block(str(proof.failure), limit=4000)] if proof.failure else []
    elif evidence.unproven:
        parts.append(f"None, and `require_proof` is off. {_sentence(evidence.unproven)}")
    else:
        parts.append("The latest version of the ticket led to no further change.")
    if earlier := evidence.earlier_proofs[-10:]:
        lines = "".join(f"\n- {_sentence(text)}" for text in earlier)
        parts.append(f"For the commits made for earlier versions of the ticket:\n{lines}")
    return parts


def _sentence(text: str) -> str:
    return inline(text.replace("`", '"'))


def _checks(when: str, results: list[CheckResult]) -> str:
    verdict = "all checks pass" if all(result.passed for result in results) else "a check fails"
    return f"{when}, {verdict}:\n\n" + block("\n\n".join(map(str, results)), limit=7000)
