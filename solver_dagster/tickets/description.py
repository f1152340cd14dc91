"""The body of a ticket's pull request. With these limits it fits GitHub's 65,536 characters."""

from solver_dagster.delivery.text import block, inline
from solver_dagster.tickets.record import CheckResult, Evidence, TicketRecord


def describe(record: TicketRecord, page: str | None, evidence: Evidence | None, diff: str) -> str:
    ticket = f"[{record.key}]({page})" if page else record.key
    parts = [f"A model made this change for {ticket}. It needs a review."]
    if evidence is None:
        parts.append("The configured checks passed before the push, but their record was lost.")
    else:
        parts += [
            "## Summary",
            block(evidence.summary, limit=4000),
            "## Evidence",
            f"- Attempts: {record.attempts}\n"
            f"- Model: {inline(', '.join(evidence.models))}, {evidence.tokens:,} tokens\n"
            f"- Triage: {inline(str(record.triage))}",
            _checks("Before the change", evidence.before),
            _checks("After the change", evidence.after),
        ]
    return "\n\n".join([*parts, "## Diff", block(diff, "diff", limit=20_000)])


def _checks(when: str, results: list[CheckResult]) -> str:
    verdict = "all checks pass" if all(result.passed for result in results) else "a check fails"
    return f"{when}, {verdict}:\n\n" + block("\n\n".join(map(str, results)), limit=9000)
