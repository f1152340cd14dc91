"""A text file as the model reads it, and how to change it without changing its form."""

import codecs
import re
from collections import Counter, defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from solver_dagster.agents.tools.tool import Refused
from solver_dagster.core.text import BYTE_ORDER_MARK, split_mark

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

    @classmethod
    def decode(cls, name: str, content: bytes, legacy_encoding: str) -> Self:
        """Reads it as its byte-order mark says, else as UTF-8, else in `legacy_encoding`."""
        marked = next((it for it in _MARKED_ENCODINGS if content.startswith(_mark_in(it))), None)
        for encoding in [marked] if marked else ["utf-8", legacy_encoding]:
            with suppress(UnicodeDecodeError):
                if "\0" not in (text := content.decode(encoding)):
                    return cls(name, content, encoding, split_mark(text)[1])
        if "\0" in content.decode(marked or "utf-8", "replace"):
            raise Refused(f"{name} is not text, or is UTF-16 with no byte-order mark")
        if marked:
            raise Refused(f"{name} is marked as {marked}, and holds other bytes too")
        raise Refused(f"{name} is neither UTF-8 nor {legacy_encoding} (`legacy_encoding`)")

    @property
    def text(self) -> str:
        return _LINE_END.sub("\n", self.stored)

    def rewritten(self, text: str) -> bytes:
        """A line that stays keeps its own end, as a break inside a spreadsheet's cell must."""
        _, text = split_mark(text)
        if not (usual := self._usual_line_end):
            return self._encode(text)
        ends: dict[str, deque[str]] = defaultdict(deque)
        for line, end in _LINE.findall(self.stored):
            ends[line].append(end or usual)
        return self._encode(
            "".join(
                line + (end and (ends[line].popleft() if ends.get(line) else usual))
                for line, end in _LINE.findall(text)
            )
        )

    def edited(self, old: str, new: str) -> bytes:
        """Every byte outside the one place that reads `old` stays as it is."""
        text, old, new = self.text, _LINE_END.sub("\n", old), _LINE_END.sub("\n", new)
        if (start := text.find(old)) < 0:
            raise Refused(f"{self.name} does not hold `old`; copy it exactly from the file")
        if text.find(old, start + 1) >= 0:
            raise Refused(
                f"{self.name} holds `old` more than once; give more of the text around it"
            )
        begin, end = self._stored_position(start), self._stored_position(start + len(old))
        ends, usual = iter(_LINE_END.findall(self.stored, begin, end)), self._usual_line_end or "\n"
        new = _LINE_END.sub(lambda _: next(ends, usual), new)
        return self._encode(self.stored[:begin] + new + self.stored[end:])

    @property
    def _usual_line_end(self) -> str:
        ends = Counter(_LINE_END.findall(self.stored))
        return str(max(ends, key=ends.__getitem__, default=""))

    def _stored_position(self, position: int) -> int:
        for pair in re.finditer("\r\n", self.stored):
            if pair.start() >= position:
                break
            position += 1
        return position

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


def _mark_in(encoding: str) -> bytes:
    """The byte-order mark's bytes, of which a legacy encoding has none."""
    return BYTE_ORDER_MARK.encode(encoding, errors="ignore")
