"""What a conversation changed in its working copy. All that it left there is untrusted."""

import os
import stat
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.tickets.checkout import ProjectCheckout
from solver_dagster.agents.tickets.rules import HandOff, is_inside, why_forbidden
from solver_dagster.agents.tools.folder import folders_above
from solver_dagster.core.git.checkout import Changed, read_file
from solver_dagster.core.git.git import GitFailed
from solver_dagster.core.text import short_line, well_formed

Written = dict[str, os.stat_result | None]


@dataclass(frozen=True)
class Change:
    files: Changed
    """The allowed part, as git would check it out."""
    dropped: list[str]
    """New files outside `paths`."""
    refused: dict[str, str]
    """The other changes that are not allowed, each with words that follow its path."""

    @property
    def refusal(self) -> str:
        return short_line("; ".join(f"{path!r} {why}" for path, why in self.refused.items()), 1200)


def change_in(copy: WorkingCopy, checkout: ProjectCheckout) -> Change:
    try:
        written, dropped = _written(copy, checkout)
        refused = dict(_refusals(written, checkout))
        allowed = {path: status for path, status in written.items() if path not in refused}
        _check_size(allowed, checkout)
        files = {path: read_file(copy.root / path) if it else None for path, it in allowed.items()}
        return Change(checkout.git.checked_out(files) if files else {}, dropped, refused)
    except (OSError, GitFailed) as error:  # Such as a file that is not in its declared encoding.
        why = error.strerror if isinstance(error, OSError) else error
        raise HandOff(f"The change cannot be read: {why}.", reason="unreadable_change") from error


def _written(copy: WorkingCopy, checkout: ProjectCheckout) -> tuple[Written, list[str]]:
    written: Written = {}
    dropped = []
    for path, status in sorted(copy.written().items()):
        file = None if status is None or stat.S_ISDIR(status.st_mode) else status
        if path in checkout.git.versions:
            if copy.differs(path):
                written[path] = file
        elif file and not checkout.is_ignored(path):
            if is_inside(path, checkout.project.paths):
                written[path] = file
            else:
                dropped.append(well_formed(path))
    return written, dropped


def _refusals(written: Written, checkout: ProjectCheckout) -> Iterator[tuple[str, str]]:
    git, refused = checkout.git, set()
    filters = git.filtered(written) if written else {}
    submodules = {_as_on_a_mac(path) for path in git.submodules}
    for path, status in written.items():
        why = why_forbidden(path, checkout.project.paths, checkout.hidden)
        if status and not stat.S_ISREG(status.st_mode):
            why = why or "is a link"
        if path in filters:
            name = "Git LFS" if filters[path] == "lfs" else f"the filter {filters[path]}"
            why = why or f"is stored through {name}"
        if not submodules.isdisjoint(map(_as_on_a_mac, _with_its_folders([path]))):
            why = why or "is in a submodule"
        if why:
            refused.add(path)
            yield path, why
    deleted = {path for path, status in written.items() if not status} - refused
    new = [path for path in written if path not in git.versions and path not in refused]
    yield from _clashes(new, git.versions.keys() - deleted, git.submodules)


def _clashes(
    new: Iterable[str], kept: Collection[str], submodules: Iterable[str]
) -> Iterator[tuple[str, str]]:
    """New files for which some checkout would have no room beside what is kept."""
    taken = _with_its_folders([*kept, *submodules])
    spelling = {_as_on_a_mac(path): path for path in taken}
    for path in new:
        names = _with_its_folders([path])
        twin = next(filter(None, (spelling.get(_as_on_a_mac(it)) for it in names - taken)), None)
        if twin:
            yield path, f"clashes with {twin!r} on systems that ignore letter case"
        elif path in taken or any(name in kept for name in names):
            yield path, "takes the place of files that have to stay"
        else:
            taken |= names
            spelling |= {_as_on_a_mac(name): name for name in names}


def _with_its_folders(paths: Iterable[str]) -> set[str]:
    return {it for path in paths for it in (path, *folders_above(path))}


def _as_on_a_mac(path: str) -> str:
    return unicodedata.normalize("NFD", path).casefold()


def _check_size(written: Written, checkout: ProjectCheckout) -> None:
    limits = checkout.settings
    size = sum(status.st_size for status in written.values() if status)
    if len(written) > limits.max_changed_files or size > limits.max_changed_bytes:
        raise HandOff(
            f"The change is larger than {limits.max_changed_files} files or "
            f"{limits.max_changed_bytes:,} bytes.",
            reason="change_too_large",
        )
