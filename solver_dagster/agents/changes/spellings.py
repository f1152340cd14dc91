"""Names that look the same and are stored differently, because macOS stores accents apart.

The file tools find either spelling. A command goes by the bytes, so it is told them.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping

from solver_dagster.agents.tools.folder import composed
from solver_dagster.core.text import short_line

_MOST_HINTS = 5


class Spellings:
    def __init__(self, paths: Iterable[str]) -> None:
        """`paths` are those of the original folder."""
        self._paths = {path for path in paths if not path.isascii()}
        self._names = {path.rpartition("/")[2] for path in self._paths}

    def twins_among(self, changed: Mapping[str, object | None]) -> set[str]:
        """The new paths that look like another one. In `changed`, None is a deletion."""
        if not (new := {it for it in changed if changed[it] and not it.isascii()} - self._paths):
            return set()
        alike = defaultdict(list)
        for path in (*new, *(it for it in self._paths if changed.get(it, True))):
            alike[composed(path)].append(path)
        return {path for path in new if len(alike[composed(path)]) > 1}

    def hints_for(self, command: str) -> list[str]:
        """How to write each name that the command spells otherwise than the folder does."""
        meant = composed(command)
        names = sorted(it for it in self._names if it not in command and composed(it) in meant)
        return [_hint(name) for name in names[:_MOST_HINTS]]


def _hint(name: str) -> str:
    octal = "".join(
        chr(byte)
        if chr(byte).isascii() and (chr(byte).isalnum() or byte in b" ._")
        else f"\\{byte:03o}"
        for byte in os.fsencode(name)
    )
    return (
        f"The name {short_line(name)} stores its accents in another way than you typed them. In "
        f"the shell it is \"$(printf '{octal}')\", and in Python {name!a}."
    )
