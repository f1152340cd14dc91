"""Routines on disk. An id is the name of a file or folder, and never a path."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar
from unicodedata import normalize

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import well_formed

MAX_ID_BYTES = 200

Found = TypeVar("Found")


@dataclass(frozen=True)
class Broken:
    """A routine whose file does not load."""

    id: str
    error: str

    @classmethod
    def of(cls, name: str, error: BadInput) -> Self:
        # A file name that is not UTF-8 can be neither stored nor printed as it is.
        return cls(well_formed(name), well_formed(str(error)))

    @classmethod
    def stray(cls, name: str, path: Path, wanted: Path) -> Self:
        return cls.of(name, BadInput(f"{path} is not read; to have it run, rename it to {wanted}"))


def or_the_fault(read_all: Callable[[], list[Found | Broken]]) -> list[Found | Broken]:
    """A folder that cannot be listed counts as one broken routine, and stops no other work."""
    try:
        return read_all()
    except BadInput as error:
        return [Broken.of("folder", error)]


def misnamed(path: Path) -> str | None:
    """The name that a file was meant to have, if it is TOML under another ending.

    Notepad saves `x.toml.txt`. A name such as `x.toml.bak` or `x.toml.off` is on purpose.
    """
    meant = re.fullmatch(
        r"(?is)(.+?)(\.toml(\.(txt|text|rtf|md|docx?)| +)|\.(tml|tom|tmol))", path.name
    )
    return meant[1] if meant else None


def check_id(text: str) -> str:
    if (
        not text.strip()
        or not text.isprintable()
        or text.startswith(".")
        or any(separator in text for separator in "/\\")
        or len(text.encode()) > MAX_ID_BYTES
    ):
        raise BadInput(
            f"{text[:60]!r} cannot be used as a name: it must be printable, at most "
            f"{MAX_ID_BYTES} bytes long, with no slash and no dot at its start",
            reason="bad_id",
        )
    return text


def find_id(wanted: str, known: Iterable[str], kind: str) -> str:
    """`wanted` as it is spelt on disk."""
    check_id(wanted)
    # macOS stores `ó` in a file name as two characters, and keyboards type it as one.
    matches = [name for name in known if normalize("NFC", name) == normalize("NFC", wanted)]
    if not matches:
        raise BadInput(
            f"there is no {kind} {wanted}; `solver {kind} list` shows them",
            reason=f"unknown_{kind}",
        )
    return wanted if wanted in matches else matches[0]


def visible_entries(folder: Path) -> list[Path]:
    """In order, without the hidden files that editors leave. A missing folder is empty."""
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise BadInput(f"cannot list {folder}: {error.strerror}") from error


def real_folder(workspace: Workspace, written: str) -> Path:
    """Unlike `Workspace.resolve`, this takes another machine's `~user` and a loop of links."""
    return Path(os.path.realpath(workspace.root / os.path.expanduser(written)))  # noqa: PTH111
