"""The name of a backup's file. No two backups get the same, whatever the clock says."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from secrets import token_hex
from typing import Self

from solver_dagster.core import clock

STAMP = "%Y-%m-%dT%H%M%SZ"
_NAME = re.compile(r"ledger-(?P<stamp>[\dT-]{17}Z)(-[0-9a-f]{8}\b)?(?P<label>.*)\.db\.gz")


@dataclass(frozen=True, order=True)
class BackupName:
    made_at: datetime
    name: str
    label: str

    @classmethod
    def new(cls, label: str) -> Self:
        now = clock.now()
        return cls(now, f"ledger-{now:{STAMP}}-{token_hex(4)}{label and '-'}{label}.db.gz", label)

    @classmethod
    def read(cls, name: str) -> Self | None:
        if (found := _NAME.fullmatch(name)) is None:
            return None
        try:
            made_at = datetime.strptime(found["stamp"], STAMP).replace(tzinfo=UTC)
        except ValueError:
            return None
        return cls(made_at, name, found["label"].removeprefix("-"))
