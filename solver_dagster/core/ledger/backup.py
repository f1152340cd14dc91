"""Backups of a ledger on SQLite, and what to do with a damaged database file."""

import gzip
import logging
import os
import shlex
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from filelock import FileLock

from solver_dagster.core import clock
from solver_dagster.core.config.privacy import make_private, private_folder
from solver_dagster.core.errors import BadInput, Busy, Unavailable
from solver_dagster.core.ledger import lineage
from solver_dagster.core.ledger.backup_name import STAMP, BackupName
from solver_dagster.core.ledger.lineage import Contents, Line
from solver_dagster.core.retention import NEVER, ClockReadings

KEPT_DAYS = 7
KEPT_LATEST = 3
_WAIT_SECONDS = 60
_COMPANIONS = ("-wal", "-shm", "-journal")

logger = logging.getLogger(__name__)


class Backups:
    """Compressed copies in `backups/`, beside the ledger."""

    def __init__(self, ledger: Path) -> None:
        self.ledger = ledger
        self.folder = ledger.with_name("backups")

    def all(self) -> list[Path]:
        """Each line of backups, newest first, and then those that cannot be read."""
        lines, faults = self._survey()
        names = [name for line in lines for name in reversed(line.names)]
        there = self._names()
        return [self.folder / name for name in dict.fromkeys([*names, *faults]) if name in there]

    def latest(self) -> BackupName | None:
        """The last backup that was made of the present ledger."""
        try:
            there, own = self._names(), self._own()
        except sqlite3.Error as error:
            self.check()
            raise Unavailable(
                f"the ledger at {self.ledger} cannot be used: {error}", reason="ledger_unavailable"
            ) from error
        return next((there[name] for name in reversed(own) if name in there), None)

    def make_daily(self) -> None:
        latest = self.latest()
        if latest is None or latest.made_at.date() != clock.today():
            self.make()

    def make(self, label: str = "") -> Path:
        """Safe while others write. One with a `label` is never rotated away."""
        self.check()
        path = self.folder / BackupName.new(label).name
        with self._draft() as draft:
            # Listed first, so that no kill leaves a backup which its own ledger does not know.
            lineage.write(self.ledger, own := [*self._own(), path.name])
            _copy(self.ledger, draft)
            packed = draft.with_suffix(".gz")
            with draft.open("rb") as plain, gzip.open(packed, "wb", compresslevel=3) as target:
                shutil.copyfileobj(plain, target)
            _put_in_place(packed, path)
            if not label:
                self._rotate(own)
        return path

    def restore(self, backup: Path | None = None) -> tuple[Path, Contents, Path | None]:
        """Returns the backup used, what it holds, and where the ledger went."""
        if users := _users_of(self.ledger):
            raise Busy(f"the ledger is open in {', '.join(users)}; stop that first")
        source = backup or self._only_choice()
        with self._draft() as draft:
            if isinstance(contents := _unpack(source, draft), str):
                raise BadInput(f"{source} cannot be restored: {contents}")
            if contents.lineage is None:
                known = self._read(draft.with_name("other.db"))[0]
                lineage.write(draft, lineage.of_backup(source.name, known))
            replaced = set_aside(self.ledger)
            _put_in_place(draft, self.ledger)
        return source, contents, replaced

    def advice(self) -> str | None:
        """What a person can restore, if anything."""
        try:
            lines = self._survey()[0]
        except (OSError, Unavailable) as error:
            return f"Its backups cannot be read now ({error}); `solver restore` tries again."
        match lines:
            case []:
                return None
            case [line]:
                return f"This brings back the notes, answers and queue: {self._offer(line)}"
            case _:
                return f"The {self._choices(lines)}"

    def check(self) -> None:
        """Reads the whole ledger."""
        if damage := find_damage(self.ledger):
            raise self.damaged(damage)

    def damaged(self, damage: str) -> Unavailable:
        if self._names():
            mend = "`solver restore` puts back its last sound backup, or lists the choices"
        else:
            mend = "there is no backup, so move it away; a new ledger is then built from the remote"
        return Unavailable(
            f"the ledger at {self.ledger} is damaged ({damage}); {mend}",
            reason="ledger_unavailable",
        )

    def _only_choice(self) -> Path:
        lines, faults = self._survey()
        said = [f"{self.folder / name} cannot be restored: {why}" for name, why in faults.items()]
        if not lines:
            raise BadInput("; ".join(said) or f"there is no backup in {self.folder}")
        if len(lines) > 1:
            raise BadInput("\n".join([f"the {self._choices(lines)}", *said]), reason="which_backup")
        for fault in said:
            logger.warning("%s", fault)
        return self.folder / lines[0].last

    def _choices(self, lines: list[Line]) -> str:
        offers = "".join(f"\n  {self._offer(line)}" for line in lines)
        end = "Once the backups that you do not want are deleted, there is no need to choose."
        return f"backups hold different work, and none holds all of it. Choose one:{offers}\n{end}"

    def _offer(self, line: Line) -> str:
        made = clock.stamp(self._names()[line.last].made_at)
        command = f"solver restore {shlex.quote(str(self.folder / line.last))}"
        return f"`{command}` (dated {made}; {line.contents})"

    def _names(self) -> dict[str, BackupName]:
        found = (BackupName.read(path.name) for path in self.folder.glob("ledger-*"))
        return {each.name: each for each in found if each}

    def _own(self) -> list[str]:
        """Only a ledger that is older than the lists has to be compared with the backups."""
        if (listed := lineage.read(self.ledger)) is not None:
            return listed
        with TemporaryDirectory(dir=self.ledger.parent) as folder:
            known = self._read(Path(folder, "ledger.db"))[0]
        return lineage.of_unlisted(Contents.of(self.ledger), known)

    def _survey(self) -> tuple[list[Line], dict[str, str]]:
        if not self._names():
            return [], {}
        with self._draft() as draft:
            known, faults = self._read(draft)
        return lineage.lines(known), faults

    def _read(self, draft: Path) -> tuple[dict[BackupName, Contents], dict[str, str]]:
        """What the sound backups hold, and why the others are not sound."""
        known, faults = {}, {}
        for name, backup in self._names().items():
            if isinstance(contents := _unpack(self.folder / name, draft), str):
                faults[name] = contents
            else:
                known[backup] = contents
        return known, faults

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        drafts = private_folder(self.folder) / "draft"
        with FileLock(self.folder / ".lock", _WAIT_SECONDS):
            shutil.rmtree(drafts, ignore_errors=True)  # What a kill left.
            drafts.mkdir()
            try:
                yield drafts / "ledger.db"
            except sqlite3.Error as error:
                raise Unavailable(
                    f"cannot write to {self.folder}: {error}", reason="storage_unavailable"
                ) from error
            finally:
                shutil.rmtree(drafts)

    def _rotate(self, own: list[str]) -> None:
        """A ledger deletes only backups of itself, since only their work is in the later ones."""
        there = self._names()
        by_day: dict[date, list[BackupName]] = {}
        for backup in (there[name] for name in reversed(own) if name in there):
            if not backup.label:
                by_day.setdefault(backup.made_at.date(), []).append(backup)
        cutoff = ClockReadings.take(self.ledger.parent).cutoff(timedelta(days=KEPT_DAYS))
        for days_back, of_day in enumerate(by_day.values()):
            # One dated in the future is old once the clock has run for that long without it.
            is_old = cutoff != NEVER and not cutoff <= of_day[0].made_at <= clock.now()
            for backup in of_day[0 if is_old and days_back >= KEPT_DAYS else KEPT_LATEST :]:
                (self.folder / backup.name).unlink()


def is_damage(error: BaseException | None) -> bool:
    """As opposed to a lock, a full disk or a missing permission."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def find_damage(database: Path) -> str | None:
    """What is wrong with the content of an SQLite file that exists."""
    if database.stat().st_size == 0:
        return "the file is empty"
    try:
        with closing(sqlite3.connect(database, timeout=_WAIT_SECONDS)) as connection:
            [verdict] = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        return str(error) if is_damage(error) else None
    return None if verdict == "ok" else str(verdict).splitlines()[-1]


def set_aside(database: Path) -> Path | None:
    """Renames an SQLite file, with the files that SQLite keeps beside it."""
    stem = f"{database.name}.set-aside-{clock.now():{STAMP}}"
    earlier = len(list(database.parent.glob(f"{stem}*")))
    target = database.with_name(f"{stem}-{earlier}" if earlier else stem)
    for suffix in (*_COMPANIONS, ""):
        with suppress(FileNotFoundError):
            Path(f"{database}{suffix}").rename(f"{target}{suffix}")
    return target if target.exists() else None


def _unpack(backup: Path, draft: Path) -> Contents | str:
    """What the backup holds, or what is wrong with it."""
    if not (backup.is_file() and os.access(backup, os.R_OK)):
        return "it is no file that this account can read"
    for suffix in (*_COMPANIONS, ""):
        Path(f"{draft}{suffix}").unlink(missing_ok=True)
    try:
        if backup.suffix == ".gz":
            with gzip.open(backup) as packed, draft.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        else:
            _copy(backup, draft)
        if damage := find_damage(draft):
            return damage
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.execute("SELECT version_num FROM ledger_version")
            connection.execute("DELETE FROM leases")
            connection.execute("PRAGMA journal_mode=WAL")
        return Contents.of(draft)
    except (gzip.BadGzipFile, EOFError, zlib.error, sqlite3.DatabaseError) as error:
        return str(error)


def _copy(database: Path, target: Path) -> None:
    address = f"{database.absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS)) as connection:
        connection.execute("VACUUM INTO ?", [str(target)])


def _put_in_place(draft: Path, target: Path) -> None:
    make_private(draft)  # So is a copy that is then made of it elsewhere.
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(target)


def _users_of(database: Path) -> list[str]:
    """They would go on writing to the file that was set aside."""
    path = str(database.resolve())
    return [
        f"process {process.pid} ({process.info['name']})"
        for process in psutil.process_iter(["name", "open_files"])
        if process.pid != os.getpid()
        and any(file.path == path for file in process.info["open_files"] or ())
    ]
