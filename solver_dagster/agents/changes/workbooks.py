"""Whether the workbooks that a run wrote may reach the folder."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from solver_dagster.agents.changes.change_set import ChangeSet, Side
from solver_dagster.agents.changes.diff import kept_document, printable_path
from solver_dagster.agents.changes.workbook_comparison import Findings, review
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.agents.tools.workbooks.bounded import Unreadable, bounded
from solver_dagster.agents.tools.workbooks.reading import Source, is_named_as_workbook
from solver_dagster.core.text import short_line

_LOST = (
    "{path} would lose: {found}.\nCall `discard_changes` and start again. openpyxl keeps more with "
    "load_workbook(path, rich_text=True), with keep_vba=True for an .xlsm, and without data_only. "
    "If it cannot keep these, give up and name them: a person can move them to another workbook, "
    'add "pillow" to the duty\'s `packages` for images, or accept the loss with `may_replace`.'
)
_UNREADABLE = (
    "{path} cannot be checked: {why}.\nWrite a sound, smaller .xlsx with openpyxl. A workbook goes "
    "unchecked only if a person lists it in `may_replace` and sets `formulas = true`."
)
_PRESUMED = (
    "{path} has changed, so the values saved with these formulas may be wrong: {found}.\nSave it "
    "with openpyxl, which leaves them for the spreadsheet to compute."
)
_UNCOMPUTED = (
    "{path} was saved without the values of its formulas. A spreadsheet computes them when it "
    "opens the file; until it saves them, a check or a preview finds those cells empty."
)


@dataclass
class WorkbookReview:
    faults: list[str] = field(default_factory=list)
    """What would be lost or be wrong, each with its mend."""
    added_formulas: list[tuple[str, str]] = field(default_factory=list)
    """Each file's path, and what a spreadsheet would run in it."""
    remarks: list[str] = field(default_factory=list)


def review_workbooks(
    changes: ChangeSet,
    legacy_encoding: str,
    *,
    is_copy: Callable[[str], bool],
    may_replace: Callable[[str], bool],
    may_add_formulas: bool,
    seconds: float,
) -> WorkbookReview:
    """A new file that was only moved, or that `is_copy`, is the person's own and is not read."""

    def source(path: str, side: Side) -> Source | None:
        document = kept_document(changes, path, side, legacy_encoding)
        return document.source if document.is_workbook else None

    result, deadline = WorkbookReview(), time.monotonic() + seconds
    for path, former, is_moved in _written(changes):
        is_kept = former is not None and not may_replace(former)
        is_own = is_moved or is_copy(path)
        if (is_own and not is_kept) or (may_add_formulas and may_replace(path)):
            continue
        name = short_line(printable_path(path))
        try:
            if time.monotonic() > deadline:
                raise Unreadable("the workbooks before it took all of `max_time`")
            old, new = former and source(former, "old"), source(path, "new")
            found = bounded(review, old, new)
        except (Refused, Unreadable) as error:
            result.faults.append(_UNREADABLE.format(path=name, why=short_line(str(error))))
            break
        if is_kept and found["lost"]:
            result.faults.append(_LOST.format(path=name, found=_listed(found["lost"])))
        if not is_own:
            _add_own_work(result, path, found, may_replace(path))
    return result


def _add_own_work(result: WorkbookReview, path: str, found: Findings, may_replace: bool) -> None:
    name = short_line(printable_path(path))
    result.added_formulas += [(path, formula) for formula in found["added"]]
    if found["presumed"] and not may_replace:
        result.faults.append(_PRESUMED.format(path=name, found=_listed(found["presumed"])))
    if found["is_uncomputed"]:
        result.remarks.append(_UNCOMPUTED.format(path=name))


def _written(changes: ChangeSet) -> Iterator[tuple[str, str | None, bool]]:
    """Each workbook, the path of its former version, and whether it is another's former version.

    One that is deleted while another of its name appears has been moved and changed.
    """

    def is_plain(path: str, side: Side) -> bool:
        file = changes.file(path, side)
        return bool(file and not file.is_symlink() and file.is_file())

    def has_old(path: str) -> bool:
        return is_plain(path, "old") and (changes.store / "old" / path).stat().st_size > 0

    books = {path: it for path, it in changes.changes.items() if is_named_as_workbook(path)}
    deleted = {path: it.old for path, it in books.items() if it.action == "deleted"}
    gone, arrived = {it.old for it in books.values()}, {it.new for it in books.values()}
    by_name = {
        PurePosixPath(path).stem: path for path, old in deleted.items() if old not in arrived
    }
    for path, change in sorted(books.items()):
        if is_plain(path, "new"):
            former = path if change.old else by_name.get(PurePosixPath(path).stem)
            yield path, former if former and has_old(former) else None, change.new in gone


def _listed(found: list[str]) -> str:
    return short_line("; ".join(found), 1000)
