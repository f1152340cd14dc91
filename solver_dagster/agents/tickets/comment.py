"""The one comment that each revision of a ticket gets. It outlives the ledger."""

import re
from typing import Literal, Self

from pydantic import BaseModel

from solver_dagster.core.text import short_line

_SIGNED = re.compile(
    r"(?P<detail>.*)\n(?:(?P<link>https?://\S+)|.*)\n"
    r"solver-dagster: (?P<outcome>proposed|handed_off) \((?P<reason>\w+)\), "
    r"revision (?P<revision>[0-9a-f]{16})"
)
_HOW_TO_GO_ON = (
    "Edit this ticket or comment on it to have it tried again. Internal and restricted comments "
    "are not read."
)


class Comment(BaseModel, frozen=True):
    revision: str
    outcome: Literal["proposed", "handed_off"]
    reason: str
    detail: str
    link: str | None = None

    @classmethod
    def read(cls, text: str) -> Self | None:
        found = _SIGNED.fullmatch(text)
        return cls.model_validate(found.groupdict()) if found else None

    @property
    def lines(self) -> list[str]:
        return [
            short_line(self.detail, 2000),
            self.link or _HOW_TO_GO_ON,
            f"solver-dagster: {self.outcome} ({self.reason}), revision {self.revision}",
        ]
