"""What `solver duty` shows of a run's criteria and changes."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from solver_dagster.agents.duties.changes import RunChanges
from solver_dagster.agents.routines.history import Run

_LISTED_FILES = 20
_HEADINGS = {
    "applied": "Changes:",
    "not_applied": "Changes that were not applied:",
    "draft": "Changes that wait as a draft, for the run after the answer:",
    "undone": "Changes that were undone:",
    "applying": "Changes that are being applied:",
    "undoing": "Changes that are being undone:",
}


def as_record(changes: RunChanges | None, *, in_full: bool) -> dict[str, Any]:
    if changes is None:
        return {"changes": None}
    record = asdict(changes)
    if not in_full:
        record["files"] = [{"path": file.path, "action": file.action} for file in changes.files]
    return {"changes": record}


def as_lines(run: Run, changes: RunChanges | None, *, in_full: bool) -> Iterator[str]:
    if run.verified is None:
        yield "Unverified: it had no `produces`, `protect` or `checks`."
    else:
        yield "Verified: its criteria are met." if run.verified else "Not verified."
    for criterion in run.criteria if in_full else ():
        yield f"  {'met' if criterion.met else 'NOT MET':<8} {criterion.name}"
    if changes is None or not changes.files:
        return
    yield _HEADINGS[changes.state]
    listed = changes.files if in_full else changes.files[:_LISTED_FILES]
    yield from (f"  {file.action:<8} {file.path}" for file in listed)
    if more := len(changes.files) - len(listed):
        yield f"  and {more:,} more"
    if changes.state in ("not_applied", "draft") and changes.kept_in:
        yield f"They are kept in {changes.kept_in}"
    yield from (f"\n{file.diff.rstrip()}" for file in listed if file.diff)
