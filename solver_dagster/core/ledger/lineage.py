"""Which backup continues which, told without the clock.

A ledger lists the backups that were made of it, in order. So each backup lists itself and those
whose work it continues, and a ledger that was begun anew lists none of the lost one's.
"""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from solver_dagster.core import clock
from solver_dagster.core.ledger.backup_name import BackupName

_WAIT_SECONDS = 60
_RECORD = ("ledger", "backups", "lineage")
_LAST_BEFORE_A_LOSS = "before-loss"
# None of these ever shrinks in one ledger.
_COUNTS = {
    "days, tasks and other work": "SELECT count(*) FROM work",
    "model requests": "SELECT sum(requests) FROM model_requests",
    "problems": "SELECT count(*) FROM problems",
    "inbox items filed": "SELECT max(seq) FROM sqlite_sequence WHERE name = 'inbox'",
}


@dataclass(frozen=True)
class Contents:
    """`lineage` is None in a file that is older than the lists."""

    lineage: list[str] | None
    counts: tuple[int, ...]
    records: int

    @classmethod
    def of(cls, database: Path) -> Self:
        records = "SELECT count(*) FROM records WHERE kind != 'ledger'"
        with _connect(database) as connection:
            numbers = [
                connection.execute(q).fetchone()[0] or 0 for q in (*_COUNTS.values(), records)
            ]
        return cls(read(database), tuple(numbers[:-1]), numbers[-1])

    def covers(self, other: "Contents") -> bool:
        return all(own >= theirs for own, theirs in zip(self.counts, other.counts, strict=True))

    def __str__(self) -> str:
        counts = [*zip(_COUNTS, self.counts, strict=True), ("notes and replies", self.records)]
        return "; ".join(f"{what}: {count:,}" for what, count in counts)


@dataclass(frozen=True)
class Line:
    """A backup that no other continues, which is `last`, after those that it continues."""

    names: list[str]
    contents: Contents

    @property
    def last(self) -> str:
        return self.names[-1]


Known = Mapping[BackupName, Contents]


def read(database: Path) -> list[str] | None:
    query = "SELECT value FROM records WHERE kind = ? AND key = ? AND name = ?"
    with _connect(database) as connection:
        row = connection.execute(query, _RECORD).fetchone()
    return json.loads(row[0]) if row else None


def write(database: Path, names: Sequence[str]) -> None:
    statement = "INSERT OR REPLACE INTO records (kind, key, name, value) VALUES (?, ?, ?, ?)"
    with _connect(database) as connection, connection:
        connection.execute(statement, (*_RECORD, json.dumps(names)))


def lines(known: Known) -> list[Line]:
    """The fullest first. Where there is only one, its last backup holds all the work."""
    every = [Line(of_backup(backup.name, known), contents) for backup, contents in known.items()]
    continued = {name for line in every for name in line.names[:-1]}
    found = (line for line in every if line.last not in continued)
    return sorted(found, key=lambda line: (sum(line.contents.counts), line.last), reverse=True)


def of_backup(name: str, known: Known) -> list[str]:
    """Ends with `name`, also if the file was renamed since."""
    backup = next((each for each in known if each.name == name), None)
    if backup is None:
        return []
    contents = known[backup]
    earlier = contents.lineage
    if earlier is None:
        is_dated_rightly = backup.made_at <= clock.now()
        before = {each: known[each] for each in known if each < backup and is_dated_rightly}
        earlier = of_unlisted(contents, before)
    return [*(each for each in earlier if each != name), name]


def of_unlisted(contents: Contents, earlier: Known) -> list[str]:
    """For a file with no list: the backups since the last loss that hold no more than it does."""
    names: list[str] = []
    for backup in sorted(earlier):
        if backup.label == _LAST_BEFORE_A_LOSS:
            names.clear()
        elif earlier[backup].lineage is None and contents.covers(earlier[backup]):
            names.append(backup.name)
    return names


def _connect(database: Path) -> "closing[sqlite3.Connection]":
    """A missing file is not made, since an empty one would pass for a damaged ledger."""
    address = f"{database.absolute().as_uri()}?mode=rw"
    return closing(sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS))
