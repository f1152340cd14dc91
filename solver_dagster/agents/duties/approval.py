"""Checked changes that wait for a person to approve or reject them."""

import json
import re
import shlex
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from solver_dagster.agents.changes.change_set import ChangeSet, Conflict, conflict_over
from solver_dagster.agents.changes.diff import diffs
from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.duties.changes import AWAITING_APPROVAL, REJECTED, DutyChanges
from solver_dagster.agents.duties.duty import KIND, Duty
from solver_dagster.agents.duties.evaluation import Evaluation
from solver_dagster.agents.duties.folder import open_copy, open_folder, require_allowed
from solver_dagster.agents.duties.permissions import Permissions
from solver_dagster.agents.duties.questions import ask_for_approval, close_approval, how_to_decide
from solver_dagster.agents.duties.turns import turn_in
from solver_dagster.agents.routines.history import Run
from solver_dagster.core import clock
from solver_dagster.core.config.files import replace_file
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import short_line, shorten

_BASIS = "basis.json"
_SUMMARY_CHARACTERS, _DIFF_CHARACTERS = 2000, 6000
_FILES_NAMED = 200
_LEFT_BY_LOOKING = re.compile(r"(^|/)(~\$[^/]*|\.~lock\.[^/]*|\.DS_Store|Thumbs\.db)$")


def prepare(changes: ChangeSet, evaluation: Evaluation) -> None:
    """Notes what the folder held when the changes were checked, to tell later what is new."""
    replace_file(changes.store / _BASIS, json.dumps(_listing(evaluation.basis)))


def request(duty: Duty, kept: DutyChanges, run: Run) -> None:
    """Puts the run's changes in the inbox."""
    changes = kept.load(run)
    files = diffs(changes, kept.workspace.settings.duties.legacy_encoding) if changes else []
    shown = f"Verified: {run.shown}." if run.verified else "Nothing has been checked."
    counts = ", ".join(f"{n:,} {it}" for it, n in Counter(file.action for file in files).items())
    # Deletions come first, since a list that is cut must not hide them.
    names = [
        f"{it.action} {it.path}" for it in sorted(files, key=lambda it: it.action != "deleted")
    ]
    listed = "\n".join([f"Files: {counts}.", *names[:_FILES_NAMED], *run.remarks])
    difference = "\n".join(file.diff.rstrip() for file in files if file.diff)
    is_cut = len(names) > _FILES_NAMED or len(difference) > _DIFF_CHARACTERS
    more = f"\n\nThis is not all: see `solver duty show {shlex.quote(duty.id)} --run {run.number}`."
    ask_for_approval(
        kept.history.ledger,
        duty,
        run,
        f"Run {run.number} of the duty {duty.id} has changes that wait for approval. {shown}\n"
        f"{how_to_decide(duty.id)}\n\n"
        f"The model says: {shorten(run.text.strip(), _SUMMARY_CHARACTERS)}\n\n"
        f"{listed}\n\n{shorten(difference, _DIFF_CHARACTERS, 'diff')}{more * is_cut}",
    )


def approve(duty: Duty, kept: DutyChanges, number: int | None = None) -> Run:
    """Applies the changes as they were checked. Raises `Conflict` if anything they rest on moved.

    `number` is the run that the person has looked at, if they name one.
    """
    workspace, ledger = kept.workspace, kept.history.ledger
    with _deciding(kept, number) as run:
        if run.ending != AWAITING_APPROVAL:
            return run
        require_allowed(workspace, ledger, duty)
        with turn_in(ledger, duty.folder, patience=2 * workspace.settings.duties.max_time):
            kept.recover_neighbours(duty.folder)
            try:
                changes = _as_stored(duty, kept, run)
                kept.apply(run, changes, _evaluate_again(duty, kept, changes).confirm)
            except Conflict as conflict:
                raise Conflict(
                    f"run {run.number} was not applied, because since it was checked {conflict}. "
                    f"Reject it, and run the duty again with `solver duty run {duty.id}`"
                ) from conflict
        return run


def reject(kept: DutyChanges, number: int | None = None, because: str = "") -> Run:
    """Leaves the folder as it is. The next run is told, with the reason if one is given."""
    with _deciding(kept, number) as run, kept.history.ledger.atomic():
        if run.ending != AWAITING_APPROVAL:
            raise BadInput(
                f"run {run.number} was approved already; `solver duty undo` takes it back",
                reason="nothing_to_approve",
            )
        run.ending, run.decided_at = REJECTED, clock.now()
        run.objection = shorten(redact(because.strip()), _SUMMARY_CHARACTERS)
        kept.history.save(run)
        close_approval(kept.history.ledger, kept.history.work.key, run)
        return run


@contextmanager
def _deciding(kept: DutyChanges, number: int | None) -> Iterator[Run]:
    """Yields the run that waits. If a kill cut its approval short, that has now been completed."""
    work = kept.history.work
    with kept.history.ledger.work.lease(work):
        waiting = [run for run in kept.history.recent(1) if run.ending == AWAITING_APPROVAL]
        if not waiting or number not in (None, waiting[0].number):
            which = "no run" if number is None else f"no run {number}"
            message = f"{which} of the {KIND} {work.key} waits for approval"
            raise BadInput(message, reason="nothing_to_approve")
        kept.recover()
        yield kept.history.run(waiting[0].number)


def _as_stored(duty: Duty, kept: DutyChanges, run: Run) -> ChangeSet:
    changes = kept.load(run)
    if changes is None or not (changes.store / _BASIS).exists():
        raise Conflict("its changes have been deleted from .solver/changes")
    if changes.folder != duty.folder:
        raise Conflict(f"the duty has moved from {changes.folder} to {duty.folder}")
    if tampered := changes.tampered():
        raise Conflict(f"{conflict_over(tampered)} in {changes.store / 'new'}")
    return changes


def _evaluate_again(duty: Duty, kept: DutyChanges, changes: ChangeSet) -> Evaluation:
    """The model may have read any file, so none may have changed. New ones are up to the checks."""
    workspace, limits = kept.workspace, kept.workspace.settings.duties
    now = FolderSnapshot.take(open_folder(workspace, duty), limits)
    then, present = json.loads((changes.store / _BASIS).read_text()), _listing(now)
    if changed := [path for path, version in then.items() if present.get(path) != version]:
        raise conflict_over(changed)
    permissions = Permissions(workspace, duty, now)
    for path in (path for path, change in changes.changes.items() if change.action):
        if permissions.is_scratch(path) or permissions.why_refused(path):
            raise Conflict(f"the duty's file has been edited, and no longer lets it change {path}")
    with open_copy(workspace, duty, now) as copy:
        evaluation = Evaluation(duty.file, limits, copy, changes, permissions)
        faults = evaluation.faults_again()
    if faults:
        added = sorted(present.keys() - then.keys())
        cause = f"{short_line(', '.join(added), 300)} came into the folder, and " if added else ""
        raise Conflict(f"{cause}it has stopped meeting its criteria: {faults[0].detail}\n")
    return evaluation


def _listing(snapshot: FolderSnapshot) -> dict[str, list[int]]:
    """Sizes and times, which unlike inode numbers survive a move of the workspace."""
    files = ((path, it) for path, it in snapshot.entries.items() if not stat.S_ISDIR(it.st_mode))
    return {
        path: [status.st_size, status.st_mtime_ns]
        for path, status in files
        if not _LEFT_BY_LOOKING.search(path)
    }
