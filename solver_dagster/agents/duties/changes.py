"""What each of a duty's runs changed: for showing it, taking it back, and clearing it away."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.agents.changes.change_set import ChangeSet, Conflict
from solver_dagster.agents.changes.diff import FileDiff, diffs, printable_path
from solver_dagster.agents.duties.questions import close_approval
from solver_dagster.agents.duties.tools import ESCALATED, GAVE_UP
from solver_dagster.agents.duties.turns import overlap
from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.tools.loop import FINISHED
from solver_dagster.core import clock
from solver_dagster.core.config.files import replace_file
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, Busy, WorkFailed
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.retention import ClockReadings
from solver_dagster.core.text import short_line

AWAITING_APPROVAL, REJECTED = "awaiting_approval", "rejected"

_ENDS_A_DRAFT = (FINISHED, ESCALATED, GAVE_UP, AWAITING_APPROVAL, REJECTED)
_RUNS_RECALLED = 20
_RECOVERED = {
    ("applying", "applied"): "It was killed while its changes were applied; that was completed.",
    (
        "applying",
        "not_applied",
    ): "It was killed while its changes were applied; they were rolled back.",
    ("undoing", "undone"): "Its undo was killed midway, and was completed.",
    ("undoing", "applied"): "Its undo was killed midway, and was rolled back.",
}


@dataclass(frozen=True)
class RunChanges:
    state: str
    """That of the `ChangeSet`, or else `draft` or `awaiting_approval`."""
    files: list[FileDiff]
    kept_in: Path | None
    """The folder with the files as the run left them, until `keep_changes` has passed."""


@dataclass(frozen=True)
class DutyChanges:
    """Whatever changes anything here is called under the duty's lease."""

    workspace: Workspace
    history: History

    def begin(self, run: Run, folder: Path) -> ChangeSet:
        """A run that this ledger does not know may have had the number, and keeps its place."""
        plain, unique = self._places(run)
        return ChangeSet(unique if plain.exists() else plain, folder, run.id, self._home)

    def load(self, run: Run) -> ChangeSet | None:
        """None if the run changed nothing, or if its changes are no longer there."""
        found = filter(None, map(self._open, self._places(run)))
        return next((it for it in found if it.changes and _belong_to(it, run)), None)

    def of(self, run: Run, *, with_diffs: bool = True) -> RunChanges | None:
        if (changes := self.load(run)) is None:
            return None
        encoding = self.workspace.settings.duties.legacy_encoding
        files = diffs(changes, encoding) if with_diffs else diffs(changes, encoding, limit=0)
        state: str = "draft" if self._is_draft(run) else changes.state
        if (run.ending, state) == (AWAITING_APPROVAL, "not_applied"):
            state = AWAITING_APPROVAL
        return RunChanges(state, files, changes.store / "new" if changes.has_files else None)

    def draft(self) -> ChangeSet | None:
        """What the last question left unapplied, until a run has taken it to an end."""
        progress = self.history.progress
        for number in range(progress.runs, progress.forgotten, -1):
            if (run := self.history.run(number)).ending in _ENDS_A_DRAFT:
                changes = self.load(run) if run.ending == ESCALATED else None
                is_waiting = changes and changes.state == "not_applied" and changes.has_files
                return changes if is_waiting else None
        return None

    def lost(self, before: Run) -> list[tuple[Run, str]]:
        """Recent changes that are not in the folder, of which no finished run has been told."""
        told_at, found = self.history.progress.finished_at, []
        for run in self.history.after(before.number - _RUNS_RECALLED):
            changes = self.load(run) if run.number < before.number else None
            is_news = told_at is None or (run.undone_at or run.started_at) > told_at
            was_a_draft = changes and (run.ending, changes.state) == (ESCALATED, "not_applied")
            if changes and changes.state != "applied" and is_news and not was_a_draft:
                found.append((run, short_line(", ".join(_changed(changes)), 500)))
        return found

    def apply(self, run: Run, changes: ChangeSet, confirm: Callable[[], None]) -> None:
        if not changes.changes:
            return
        self.history.save(run)  # After a kill from here on, its summary is still wanted.
        with self._marked(changes):
            changes.apply(confirm)
            run.changed = _changed(changes)
            self._finish_if_approved(run, changes)

    def undo(self, number: int | None) -> Run:
        """By default, of the last run whose changes are in the folder."""
        recovered = self.recover()
        if recovered and recovered.undone_at and number in (None, recovered.number):
            return recovered  # Asked for again after a kill, it must not take a second run back.
        run = self._last_applied() if number is None else self.history.run(number)
        changes, name = self.load(run), f"run {run.number} of the {self.history.work}"
        if changes is None and _is_in_place(run):
            message = f"the old versions from {name} are missing from {self._stores}"
            raise BadInput(message, reason="nothing_to_undo")
        if changes is None or changes.state != "applied":
            is_undone = run.undone_at or (changes and changes.state == "undone")
            why = "has been undone already" if is_undone else "changed nothing in its folder"
            raise BadInput(f"{name} {why}", reason="nothing_to_undo")
        if not changes.has_files:
            message = (
                f"the old versions from {name} are no longer kept, so it cannot be undone; "
                "raise `keep_changes` to keep those of later runs longer"
            )
            raise BadInput(message, reason="nothing_to_undo")
        try:
            with self._marked(changes):
                changes.undo()
                run.undone_at = clock.now()
                self.history.save(run)
        except Conflict as conflict:
            raise Conflict(f"{name} was not undone, because {conflict} since") from conflict
        return run

    @property
    def needs_recovery(self) -> bool:
        return self._marker.exists()

    def recover_neighbours(self, folder: Path) -> None:
        """No run starts from what the kill of another duty left half changed in its folder."""
        ledger = self.history.ledger
        for marker in self._stores.parent.glob(f"*/{self._marker.name}"):
            other = WorkKey(self.history.work.kind, marker.parent.name)
            with suppress(Busy, FileNotFoundError):  # Whoever holds its lease recovers it.
                changes = self._open(marker.with_name(marker.read_text()))
                if changes and overlap(changes.folder, folder):
                    with ledger.work.lease(other):
                        DutyChanges(self.workspace, History(ledger, other)).recover()

    def recover(self) -> Run | None:
        """Completes or rolls back what a kill left half done, and says so in that run's record."""
        if not self.needs_recovery:
            return None
        store, stored = self._stores / self._marker.read_text(), None
        if changes := self._open(store):
            number = int(store.name.partition("-")[0])
            before = changes.state
            changes.recover()
            if (known := self.history.stored(number)) and _belong_to(changes, known):
                stored = known
                stored.remarks += filter(None, [_RECOVERED.get((before, changes.state))])
                stored.changed = [] if changes.state == "not_applied" else _changed(changes)
                if changes.state == "undone":
                    stored.undone_at = stored.undone_at or clock.now()
                self.history.save(stored)
                self._finish_if_approved(stored, changes)
            if changes.state in ("applying", "undoing"):
                message = f"{changes.folder} is half changed by run {number}, and cannot be written"
                raise WorkFailed(message, reason="not_writable")
        self._marker.unlink()
        return stored

    def expire(self) -> None:
        """Only what a run in the ledger owns is deleted. Another ledger may own the rest."""
        keep = self.workspace.settings.duties.keep_changes
        oldest = ClockReadings.take(self.workspace.state).cutoff(keep)
        numbers = {kept.parent.name.partition("-")[0] for kept in self._stores.glob("*/new")}
        for run in map(self.history.stored, map(int, filter(str.isdecimal, numbers))):
            is_old = run and (run.decided_at or run.started_at) < oldest
            if run and is_old and (changes := self.load(run)) and not self._is_waiting(run):
                changes.drop_files()

    def delete(self, run: Run) -> bool:
        """False for changes that wait for a person, which stay."""
        if self._is_waiting(run):
            return False
        for changes in filter(None, map(self._open, self._places(run))):
            if _belong_to(changes, run):
                shutil.rmtree(changes.store, ignore_errors=True)
        return True

    def _finish_if_approved(self, run: Run, changes: ChangeSet) -> None:
        if (run.ending, changes.state) == (AWAITING_APPROVAL, "applied"):
            with self.history.ledger.atomic():
                run.ending, run.decided_at = FINISHED, clock.now()
                self.history.save(run)
                self.history.update(finished_at=run.started_at)
                close_approval(self.history.ledger, self.history.work.key, run)

    def _is_waiting(self, run: Run) -> bool:
        return run.ending == AWAITING_APPROVAL or self._is_draft(run)

    def _is_draft(self, run: Run) -> bool:
        draft = self.draft() if run.ending == ESCALATED else None
        return bool(draft and draft.store in self._places(run))

    @contextmanager
    def _marked(self, changes: ChangeSet) -> Iterator[None]:
        """Tells whoever takes the lease after a kill which changes to look at."""
        replace_file(self._marker, changes.store.name)
        try:
            yield
        finally:
            stored = self._open(changes.store)
            if not (stored and stored.state in ("applying", "undoing")):
                self._marker.unlink()

    def _last_applied(self) -> Run:
        for run in reversed(self.history.after(0)):
            if changes.state == "applied" if (changes := self.load(run)) else _is_in_place(run):
                return run
        message = f"no run of the {self.history.work} has changes to take back"
        raise BadInput(message, reason="nothing_to_undo")

    def _open(self, store: Path) -> ChangeSet | None:
        return ChangeSet.load(store, self._home)

    @property
    def _home(self) -> Path:
        return self.workspace.root.resolve()

    @property
    def _stores(self) -> Path:
        return self.workspace.state / "changes" / self.history.work.key

    @property
    def _marker(self) -> Path:
        return self._stores / "moving"

    def _places(self, run: Run) -> tuple[Path, Path]:
        return self._stores / str(run.number), self._stores / f"{run.number}-{run.id}"


def _belong_to(changes: ChangeSet, run: Run) -> bool:
    """For a run with no id, the list of files is all that there is to go by."""
    return changes.run_id == run.id and run.changed in ([], _changed(changes))


def _is_in_place(run: Run) -> bool:
    return bool(run.changed) and not run.undone_at


def _changed(changes: ChangeSet) -> list[str]:
    return sorted(printable_path(path) for path, change in changes.changes.items() if change.action)
