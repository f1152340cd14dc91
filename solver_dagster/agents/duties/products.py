"""Whether a run has written what its duty `produces`."""

import re
import stat
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatchcase

from solver_dagster.agents.routines.history import Criterion
from solver_dagster.agents.tools.folder import Folder, composed
from solver_dagster.agents.tools.tool import Refused

_READ_BYTES = 1_000_000


def produced(wanted: str, result: Folder, written: Collection[str]) -> Criterion:
    """`written` holds the files that this run wrote, even if as they were before."""
    name = f"produces {wanted}"
    try:
        real = real_name(wanted, result)
        files = [path for path in written if matches(path, real) or matches(path, wanted)]
        files = [path for path in files if result.status(path)]
        if any(_has_content(result, path) for path in files):
            return Criterion(name=name, met=True)
        if files:
            detail = f"{wanted} is empty."
        elif (status := result.status(wanted)) is None:
            detail = f"{wanted} does not exist."
        elif stat.S_ISDIR(status.st_mode):
            detail = f"{wanted} is a folder, and `produces` names files, such as {wanted}/*."
        else:
            detail = f"{wanted} was not written by this run."
    except Refused as refusal:
        detail = f"{refusal}."
    return Criterion(name=name, met=False, detail=detail)


def _has_content(folder: Folder, path: str) -> bool:
    try:
        start, size = folder.read(path, 0, _READ_BYTES)
    except Refused:
        return False
    return size > len(start) or bool(
        re.search(r"[^\s\0\ufeff\u200b]", start.decode(errors="ignore"))
    )


def real_name(wanted: str, folder: Folder) -> str:
    """A path or pattern of `produces`, with the links in it followed."""
    with suppress(Refused):
        return "/".join(folder.parts(wanted))
    return wanted


def matches(path: str, wanted: str) -> bool:
    path, wanted = composed(path), composed(wanted)
    if "**/" in wanted:
        return fnmatchcase(path, wanted) or matches(path, wanted.replace("**/", "", 1))
    return path == wanted or (path.count("/") == wanted.count("/") and fnmatchcase(path, wanted))
