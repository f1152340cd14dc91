"""The tools `list_files`, `read_file`, `write_file` and `edit_file`."""

import stat
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field

from solver_dagster.agents.tools.documents import content_of, read_document, text_file
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.hidden import notice_of
from solver_dagster.agents.tools.ignore import IgnoreRules
from solver_dagster.agents.tools.text_file import TextFile
from solver_dagster.agents.tools.tool import AgentTool, Allowance, Arguments, Refused
from solver_dagster.agents.tools.workbooks.reading import is_named_as_workbook
from solver_dagster.core.config.secrets import PLACEHOLDER, hide_own_secrets
from solver_dagster.core.text import shorten, well_formed

MAX_WRITE_CHARACTERS = 1_000_000
_ROOM_FOR_NOTICE = 120


class ListFiles(Arguments):
    path: str = Field(default="", description="A folder; by default, everything you can read.")


class ReadFile(Arguments):
    path: str
    offset: int = Field(default=0, ge=0, description="The character to start at, in a long file.")


class WriteFile(Arguments):
    path: str
    content: str = Field(max_length=MAX_WRITE_CHARACTERS, description="The file's whole text.")


class EditFile(Arguments):
    path: str
    old: str = Field(min_length=1, description="Text that is in the file exactly once.")
    new: str = Field(max_length=MAX_WRITE_CHARACTERS, description="What takes its place.")


def file_tools(folder: Folder, remarks: list[str] | None = None) -> list[AgentTool[Any]]:
    """For listing, reading and writing in one folder. A file keeps its encoding and line ends.

    Each encoding that had to be assumed is added to the run's `remarks`.
    """

    def write_file(given: WriteFile, _: Allowance) -> str:
        _refuse_workbook(given.path)
        if folder.status(given.path) is None:
            folder.write(given.path, given.content.encode())
            return f"Wrote {given.path}."
        file = text_file(folder, given.path)
        if PLACEHOLDER in given.content and hide_own_secrets(file.text) != file.text:
            raise Refused(f"{PLACEHOLDER} would replace a hidden value; use edit_file")
        return save(file, lambda: file.rewritten(given.content)) + f"Wrote {given.path}."

    def edit_file(given: EditFile, _: Allowance) -> str:
        _refuse_workbook(given.path)
        file = text_file(folder, given.path)
        if PLACEHOLDER in given.old and given.old not in file.text:
            raise Refused(f"{PLACEHOLDER} is not in the file itself; edit the text around it")
        return save(file, lambda: file.edited(given.old, given.new)) + f"Edited {given.path}."

    def save(file: TextFile, content: Callable[[], bytes]) -> str:
        """An assumed encoding is told on a refusal too, since it may be the cause."""
        told = _told(file.assumption, remarks)
        try:
            folder.write(file.name, content())
        except Refused as refusal:
            raise Refused(f"{refusal}\n{told}".rstrip()) from None
        return told

    write = "Create a text file in your folder, or replace all of its text."
    edit = "Replace one piece of a text file, and leave the rest as it is."
    return [
        *reading_tools([folder], remarks),
        AgentTool("write_file", write, WriteFile, write_file, writes="content"),
        AgentTool("edit_file", edit, EditFile, edit_file, writes="new"),
    ]


def reading_tools(
    folders: Sequence[Folder],
    remarks: list[str] | None = None,
    *,
    zone: tzinfo | None = None,
    gitignore: bool = False,
) -> list[AgentTool[Any]]:
    """A relative path is in the first folder; an absolute one may be in any of them.

    A listing has modification times if it has a `zone` for them. With `gitignore`, it leaves out
    what git would.
    """

    def holding(path: str) -> Folder:
        if PurePosixPath(path).is_absolute():
            return next((folder for folder in folders if folder.contains(path)), folders[0])
        return folders[0]

    def list_files(given: ListFiles, allowance: Allowance) -> str:
        everything = [".", *(str(folder.root) for folder in folders[1:])]
        room = allowance.characters - _ROOM_FOR_NOTICE
        starts = [given.path] if given.path else everything
        hidden = (path for start in starts for path in _credentials(holding(start), start))
        lines = [f"[{shorten(notice, room // 2)}]"] if (notice := notice_of(hidden)) else []
        room -= sum(map(len, lines))
        for start in starts:
            for line in _walk(holding(start), PurePosixPath(start), zone, gitignore):
                if (room := room - len(line) - 1) < 0:
                    return "\n".join([*lines, "[There is more: list one folder at a time.]"])
                lines.append(line)
        return "\n".join(lines) or "There are no files."

    def read_file(given: ReadFile, allowance: Allowance) -> str:
        document = read_document(holding(given.path), given.path)
        text, opening = document.text(), _told(document.assumption, remarks)
        end = given.offset + max(allowance.characters - _ROOM_FOR_NOTICE - len(opening), 100)
        if end >= len(text):
            return opening + text[given.offset :]
        end = text.rfind("\n", given.offset, end) + 1 or _outside_secrets(text, end)
        notice = f"[The file has {len(text)} characters: read on with offset={end}.]"
        return opening + text[given.offset : end] + notice

    listing = f"List the files, with their sizes{' and when they last changed' if zone else ''}."
    reading = "Read a text file, or what a workbook's sheets show."
    return [
        AgentTool("list_files", listing, ListFiles, list_files),
        AgentTool("read_file", reading, ReadFile, read_file),
    ]


def _told(assumption: str, remarks: list[str] | None) -> str:
    """The line for the model. The run's record gets the same words."""
    if assumption and remarks is not None and assumption not in remarks:
        remarks.append(assumption)
    return assumption and f"[{assumption}]\n"


def _refuse_workbook(path: str) -> None:
    if is_named_as_workbook(path):
        raise Refused(
            f"{path} is a spreadsheet, which text cannot replace. To write an .xlsx or .xlsm, "
            "`run` python3 with openpyxl: load_workbook(path), set the cells, and save(path). In "
            "place of any other kind, write a new .xlsx or CSV file"
        )


def _outside_secrets(text: str, cut: int) -> int:
    """Half a secret would not be recognised, so a page does not end inside one."""
    before, after = text[max(0, cut - 300) : cut], text[cut : cut + 300]
    whole = hide_own_secrets(before + after)
    for back in range(len(before)):
        kept, moved = before[: len(before) - back], before[len(before) - back :]
        if hide_own_secrets(kept) + hide_own_secrets(moved + after) == whole:
            return cut - back
    return cut


def _credentials(folder: Folder, start: str) -> Iterator[str]:
    """Those below `start`, named from there."""
    top = "".join(f"{part}/" for part in folder.parts(start))
    return (str(PurePosixPath(start, path)) for path in folder.hidden.credentials_below(top))


def _walk(
    folder: Folder, start: PurePosixPath, zone: tzinfo | None, gitignore: bool
) -> Iterator[str]:
    """Breadth first, so that a listing that is cut short still shows the top of the tree."""
    rules, top = IgnoreRules(), PurePosixPath(*folder.parts(str(start)))

    def heed_gitignore(inside: PurePosixPath) -> None:
        path = str(inside / ".gitignore")
        with suppress(Refused):
            rules.add(path, content_of(folder, path) if gitignore else b"")

    for above in reversed(top.parents):
        heed_gitignore(above)
    if rules.ignores(f"{top}/"):  # It was asked for by name.
        rules = IgnoreRules()
    queue = deque([(PurePosixPath(), folder.entries(str(start)))])
    while queue:
        parent, entries = queue.popleft()
        if ".gitignore" in dict(entries):
            heed_gitignore(top / parent)
        for name, status in entries:
            is_folder = stat.S_ISDIR(status.st_mode)
            if rules.ignores(str(top / parent / name) + "/" * is_folder):
                continue
            shown = well_formed(str(start / parent / name))
            if is_folder:
                yield f"{shown}/"
                with suppress(Refused):  # One unreadable folder does not spoil the listing.
                    queue.append((parent / name, folder.entries(str(top / parent / name))))
            elif stat.S_ISREG(status.st_mode):
                changed = zone and f", {datetime.fromtimestamp(status.st_mtime, zone):%F %H:%M}"
                yield f"{shown} ({status.st_size} bytes{changed or ''})"
            else:
                yield f"{shown} (a link or special file)"
