"""Evaluating a run's changes, on the folder as it is now and with nothing else of the run's."""

import filecmp
import posixpath
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice

from solver_dagster.agents.changes.change_set import ChangeSet, conflict_over
from solver_dagster.agents.changes.checks import CheckResult, run_checks
from solver_dagster.agents.changes.diff import printable_path
from solver_dagster.agents.changes.formulas import added_formulas
from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.changes.workbooks import review_workbooks
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.duties.duty import DutyFile
from solver_dagster.agents.duties.permissions import Permissions
from solver_dagster.agents.duties.products import matches, produced
from solver_dagster.agents.routines.history import Criterion
from solver_dagster.core.config.routines import DutySettings
from solver_dagster.core.errors import BadInput
from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.core.sandbox.bubblewrap import SCRATCH
from solver_dagster.core.text import short_line

MAX_RECHECKS = 2
_FORMULAS_SHOWN = 10
_WOULD_RUN = (
    "A spreadsheet would run these cells, and only a duty with `formulas = true` may write them. "
    "Make each one text: in a CSV file, put ' before the =, +, - or @; with openpyxl, set "
    "cell.data_type = 's' after its value."
)


class CheckCannotStart(BadInput):
    reason = "check_cannot_start"

    def __init__(self, result: CheckResult) -> None:
        super().__init__(
            f"a check cannot start, because it lacks {result.lacks}. Correct `checks`, install "
            f"the program, or list the Python package under `packages`.\n{result}"
        )


class Evaluation:
    def __init__(
        self,
        duty: DutyFile,
        limits: DutySettings,
        copy: WorkingCopy,
        changes: ChangeSet,
        permissions: Permissions,
    ) -> None:
        self._duty, self._limits, self._copy = duty, limits, copy
        self._changes, self._permissions = changes, permissions
        self._checked: FolderSnapshot | None = None
        self._unread: set[str] = set()
        self.remarks: list[str] = []
        """What a person should know about the changes that were evaluated last."""

    def criteria(self, written: Collection[str]) -> list[Criterion]:
        """Checks that passed run again if the folder changed under them. Raises `Conflict`."""
        if (faults := self._table_faults()) or not self._duty.has_criteria:
            return faults
        changed_meanwhile: set[str] = set()
        for _ in range(1 + MAX_RECHECKS):
            now = FolderSnapshot.take(self._copy.original.folder, self._limits)
            with self._copy.another(now) as fresh:
                watched = fresh.reset_watching(self._changes.sources, changed_meanwhile)
                criteria = list(self._evaluate(fresh, written))
                self._unread = fresh.unread(watched)
            if not (self._duty.checks and all(criterion.met for criterion in criteria)):
                if changed_meanwhile:  # The model's copy lacks those changes, so it cannot repair.
                    break
                return criteria
            if not (changed := now.changed_since() - self._unread):
                self._checked = now
                return criteria
            changed_meanwhile |= changed
        raise conflict_over(sorted(changed_meanwhile))

    def faults_again(self) -> list[Criterion]:
        """For changes that have met their criteria once, and so have written the products."""
        files = {*self._copy.original.entries, *self._changes.changes}
        return [criterion for criterion in self.criteria(files) if not criterion.met]

    def confirm(self) -> None:
        """Raises `Conflict` unless the folder is still the one that the checks passed on."""
        if self._checked and (changed := self._checked.changed_since() - self._unread):
            raise conflict_over(sorted(changed))

    @property
    def basis(self) -> FolderSnapshot:
        """The folder as it was when the checks passed, or else when the run began."""
        return self._checked or self._copy.original

    @property
    def is_needless(self) -> bool:
        """Whether the changes may reach the folder as they are, so that they need be no draft."""
        return not (self._duty.has_criteria or self._duty.approve or self._table_faults())

    def _evaluate(self, fresh: WorkingCopy, written: Collection[str]) -> Iterator[Criterion]:
        duty = self._duty
        if duty.protect:
            touched = [path for path, change in self._changes.changes.items() if change.action]
            detail = ", ".join(filter(self._permissions.why_refused, touched))
            yield Criterion(name=f"protect {' '.join(duty.protect)}", met=not detail, detail=detail)
        yield from [produced(path, fresh, written) for path in duty.produces]
        for result in run_checks(duty.checks, fresh.shell, self._limits.max_command_time):
            if result.lacks and self._is_the_persons_to_mend(result, fresh.original):
                raise CheckCannotStart(result)
            detail = "\n".join([str(result), *(() if result.passed else self.remarks)])
            yield Criterion(name=f"check {result.command}", met=result.passed, detail=detail)

    def _is_the_persons_to_mend(self, result: CheckResult, folder: FolderSnapshot) -> bool:
        """Whether it lacks the same with the run's files blank, and the run was not to write it."""
        if result.lacks_a_program:
            return True
        path = posixpath.normpath(result.lacks or "").removeprefix(f"{SCRATCH}/")
        names = (path, path.replace(".", "/") + ".py", f"{path}.js")
        wanted = (*self._duty.produces, *(it for it in self._duty.may_change if "*" not in it))
        if any(matches(name, it) or it.endswith(f"/{name}") for name in names for it in wanted):
            return False
        with temporary_scratch() as scratch, self._copy.another(folder) as copy:
            (blank := scratch / "blank").touch(0o755)
            sources = self._changes.sources.items()
            copy.reset({at: blank if it and it.is_file() else it for at, it in sources})
            [again] = run_checks([result.command], copy.shell, self._limits.max_command_time)
        return again.lacks == result.lacks

    def _table_faults(self) -> list[Criterion]:
        """The rules for workbooks and CSV files, which hold for a duty with no criteria too."""
        workbooks = review_workbooks(
            self._changes,
            self._limits.legacy_encoding,
            is_copy=self._is_filed_copy,
            may_replace=self._permissions.may_replace,
            may_add_formulas=self._duty.formulas,
            seconds=self._limits.max_time.total_seconds(),
        )
        self.remarks = workbooks.remarks
        found = chain(workbooks.added_formulas, added_formulas(self._changes, self._is_filed_copy))
        cells = "\n".join(
            short_line(f"{printable_path(path)}: {cell}", 200)
            for path, cell in islice(() if self._duty.formulas else found, _FORMULAS_SHOWN)
        )
        details = {
            "keeps its workbooks whole": "\n".join(workbooks.faults),
            "adds no formula": cells and f"{_WOULD_RUN}\n{cells}",
        }
        return [Criterion(name=name, met=False, detail=it) for name, it in details.items() if it]

    def _is_filed_copy(self, path: str) -> bool:
        """Whether another folder had a file with the same name and content before the run."""
        name, new = posixpath.basename(path), self._changes.store / "new" / path
        with suppress(OSError):
            return any(
                filecmp.cmp(self._changes.folder / other, new, shallow=False)
                for other, status in self._copy.original.entries.items()
                if posixpath.basename(other) == name and stat.S_ISREG(status.st_mode)
            )
        return False
