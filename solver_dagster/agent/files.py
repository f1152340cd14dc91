"""The tools `list_files`, `read_file` and `write_file`."""

import stat
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field

from solver_dagster.agent.folder import Folder
from solver_dagster.agent.tools import AgentTool, Allowance, Arguments, Refused

MAX_WRITE_CHARACTERS = 1_000_000
_ROOM_FOR_NOTICE = 120


class ListFiles(Arguments):
    path: str = Field(default="", description="A folder; by default, everything you can read.")


class ReadFile(Arguments):
    path: str
    offset: int = Field(default=0, ge=0, description="The byte to start at, for a long file.")


class WriteFile(Arguments):
    path: str
    content: str = Field(max_length=MAX_WRITE_CHARACTERS, description="The file's whole text.")


def file_tools(folder: Folder) -> list[AgentTool[Any]]:
    """For listing, reading and writing in one folder."""

    def write_file(given: WriteFile, _: Allowance) -> str:
        folder.write(given.path, given.content.encode())
        return f"Wrote {given.path}."

    description = "Create or replace a text file in your folder."
    return [*reading_tools([folder]), AgentTool("write_file", description, WriteFile, write_file)]


def reading_tools(folders: Sequence[Folder]) -> list[AgentTool[Any]]:
    """A relative path is in the first folder; an absolute one may be in any of them."""

    def holding(path: str) -> Folder:
        if PurePosixPath(path).is_absolute():
            return next((folder for folder in folders if folder.contains(path)), folders[0])
        return folders[0]

    def list_files(given: ListFiles, allowance: Allowance) -> str:
        everything = [".", *(str(folder.root) for folder in folders[1:])]
        room = allowance.characters - _ROOM_FOR_NOTICE
        lines: list[str] = []
        for start in [given.path] if given.path else everything:
            for line in _walk(holding(start), PurePosixPath(start)):
                if (room := room - len(line) - 1) < 0:
                    return "\n".join([*lines, "[There is more: list one folder at a time.]"])
                lines.append(line)
        return "\n".join(lines) or "There are no files."

    def read_file(given: ReadFile, allowance: Allowance) -> str:
        limit = allowance.characters - _ROOM_FOR_NOTICE
        content, size = holding(given.path).read(given.path, given.offset, limit)
        if b"\0" in content:
            raise Refused(f"{given.path} is not UTF-8 text")
        if given.offset + len(content) >= size:
            return content.decode("utf-8-sig", errors="replace")
        content = content[: content.rfind(b"\n") + 1 or None]
        notice = f"[The file has {size} bytes: read on with offset={given.offset + len(content)}.]"
        return content.decode("utf-8-sig", errors="replace") + notice

    return [
        AgentTool("list_files", "List the files, with their sizes.", ListFiles, list_files),
        AgentTool("read_file", "Read a text file.", ReadFile, read_file),
    ]


def _walk(folder: Folder, start: PurePosixPath) -> Iterator[str]:
    """Breadth first, so that a listing that is cut short still shows the top of the tree."""
    queue = deque([(start, folder.entries(str(start)))])
    while queue:
        parent, entries = queue.popleft()
        for name, status in entries:
            shown = str(parent / name).encode(errors="replace").decode()
            if stat.S_ISDIR(status.st_mode):
                yield f"{shown}/"
                with suppress(Refused):  # One unreadable folder does not spoil the listing.
                    queue.append((parent / name, folder.entries(str(parent / name))))
            elif stat.S_ISREG(status.st_mode):
                yield f"{shown} ({status.st_size} bytes)"
            else:
                yield f"{shown} (a link or special file)"
