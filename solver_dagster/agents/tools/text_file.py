"""A text file as the model reads it, and how to change it without changing its form."""

import codecs
import re
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Self
from unicodedata import is_normalized, normalize

from solver_dagster.agents.tools.tool import Refused
from solver_dagster.core.text import BYTE_ORDER_MARK, short_line, split_mark

_LINE_END = re.compile(r"\r\n|\r|\n")
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
# The mark of little-endian UTF-32 begins with that of UTF-16, so it is looked for first.
_MARKED_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


@dataclass(frozen=True)
class TextFile:
    name: str
    content: bytes
    encoding: str
    stored: str
    """The text with its own line ends, and without a byte-order mark."""
    is_assumed: bool = False
    """Whether nothing in the file shows that `encoding` is the right one."""

    @classmethod
    def decode(cls, name: str, content: bytes, legacy_encoding: str) -> Self:
        """Reads it as its byte-order mark says, else as UTF-8, else in `legacy_encoding`."""
        marked = next((it for it in _MARKED_ENCODINGS if content.startswith(_mark_in(it))), None)
        for encoding in [marked] if marked else ["utf-8", legacy_encoding]:
            with suppress(UnicodeDecodeError):
                if "\0" not in (stored := split_mark(content.decode(encoding))[1]):
                    return cls(name, content, encoding, stored, encoding not in (marked, "utf-8"))
        if "\0" in content.decode(marked or "utf-8", "replace"):
            raise Refused(f"{name} is not text, or is UTF-16 with no byte-order mark")
        if marked:
            raise Refused(f"{name} is marked as {marked}, and holds other bytes too")
        raise Refused(f"{name} is neither UTF-8 nor {legacy_encoding} (`legacy_encoding`)")

    @property
    def text(self) -> str:
        return _LINE_END.sub("\n", self.stored)

    @property
    def assumption(self) -> str:
        """What the model and the run's record are told. Empty unless `is_assumed`."""
        return self.is_assumed * (
            f"{short_line(self.name)} is not valid UTF-8, so its encoding was assumed to be "
            f"{self.encoding}. If that garbles it, a person has to set `legacy_encoding`, or save "
            "it as UTF-8."
        )

    def rewritten(self, text: str) -> bytes:
        """A line that stays keeps its bytes and its own end, as a break inside a cell must."""
        _, text = split_mark(text)
        usual, is_apart = self._usual_line_end, _stores_accents_apart(self.stored)
        present: dict[str, deque[tuple[str, str]]] = defaultdict(deque)
        for line, end in _LINE.findall(self.stored):
            present[_comparable(line)].append((line, end))
        lines = []
        for line, end in _LINE.findall(text):
            same = present.get(comparable := _comparable(line))
            line, own_end = same.popleft() if same else (comparable if is_apart else line, "")
            lines.append(line + (end and (own_end or usual or end)))
        return self._encode("".join(lines))

    def edited(self, old: str, new: str) -> bytes:
        """Every byte outside the one place that reads `old` stays as it is."""
        text, old = _comparable(self.stored), _comparable(old)
        places = list(islice(_places(text, old), 2))
        if not places:
            raise Refused(f"{self.name} does not hold `old`; copy it exactly from the file")
        if len(places) > 1:
            raise Refused(
                f"{self.name} holds `old` more than once; give more of the text around it"
            )
        begin, end = self._stored_position(places[0]), self._stored_position(places[0] + len(old))
        replaced = self.stored[begin:end]
        if _stores_accents_apart(self.stored if replaced.isascii() else replaced):
            new = normalize("NFD", new)
        ends, usual = iter(_LINE_END.findall(replaced)), self._usual_line_end or "\n"
        new = _LINE_END.sub(lambda _: next(ends, usual), new)
        return self._encode(self.stored[:begin] + new + self.stored[end:])

    @property
    def _usual_line_end(self) -> str:
        ends = Counter(_LINE_END.findall(self.stored))
        return str(max(ends, key=ends.__getitem__, default=""))

    def _stored_position(self, position: int) -> int:
        """Of a position in the `_comparable` text."""
        lengths = range(len(self.stored) + 1)
        return bisect_right(lengths, position, key=lambda n: len(_comparable(self.stored[:n]))) - 1

    def _encode(self, text: str) -> bytes:
        mark = _mark_in(self.encoding)
        mark = mark if self.content.startswith(mark) else b""
        if mark + self.stored.encode(self.encoding, errors="replace") != self.content:
            raise Refused(f"{self.name} holds bytes that would not survive being written as text")
        try:
            return mark + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise Refused(
                f"{self.name} is in the encoding {codecs.lookup(self.encoding).name}, which has no "
                f"{text[error.start]!r}; use another character"
            ) from None


def _comparable(text: str) -> str:
    """The same for all texts that differ only in their line ends, or in how accents are stored."""
    return normalize("NFD", text).replace("\r\n", "\n").replace("\r", "\n")


def _stores_accents_apart(text: str) -> bool:
    """As macOS does: `ç` is a `c` and a cedilla."""
    return is_normalized("NFD", text) and not is_normalized("NFC", text)


def _places(text: str, piece: str) -> Iterator[int]:
    """Where `piece` starts, if neither of its ends parts a letter from its accent."""

    def is_between_letters(at: int) -> bool:
        before, after = text[max(0, at - 4) : at], text[at : at + 4]
        return normalize("NFC", before + after) == normalize("NFC", before) + normalize(
            "NFC", after
        )

    start = -1
    while (start := text.find(piece, start + 1)) >= 0:
        if is_between_letters(start) and is_between_letters(start + len(piece)):
            yield start


def _mark_in(encoding: str) -> bytes:
    """The byte-order mark's bytes, of which a legacy encoding has none."""
    return BYTE_ORDER_MARK.encode(encoding, errors="ignore")
