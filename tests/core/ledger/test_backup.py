import gzip
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import Unavailable
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.backup import KEPT_DAYS, KEPT_LATEST, Backups
from solver_dagster.days.checkup import workspace_tests
from tests.cli_runner import configure, solver

DUTY = WorkKey("duty", "reconcile")


@pytest.fixture
def root(tmp_path):
    """A backed-up workspace whose ledger no process has open."""
    first = tmp_path / "first"
    configure(first)
    ledger = open_ledger(first)
    ledger.records.put(DUTY, "note", "kept")
    ledger.records.put(DUTY, "bulk", "x" * 50_000)
    ledger.inbox.add("pipeline", "q", "May I?", takes_answer=True)
    assert solver("backup", workspace=first).status == 0
    with closing(sqlite3.connect(file_of(first))) as raw:
        raw.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return shutil.copytree(
        first, tmp_path / "copy", ignore=shutil.ignore_patterns("*-wal", "*-shm")
    )


def file_of(root):
    return root / ".solver" / "ledger.db"


def open_ledger(root):
    return Ledger.open(Workspace.open(root))


def note_in(root):
    return open_ledger(root).records.get(DUTY, "note")


def back_up(root, note):
    open_ledger(root).records.put(DUTY, "note", note)
    return Path(solver("backup", workspace=root).stdout.strip())


def lose_the_ledger(root):
    for path in root.glob(".solver/ledger.db*"):
        path.unlink()


def offered(text):
    return [Path(path) for path in re.findall(r"`solver restore (\S+)`", text)]


def as_the_first_release_wrote(root, name, *, days=0):
    """A backup with no list of backups in it, and a ledger with none."""
    for day in range(days):
        open_ledger(root).work.record(WorkKey("day", str(day)), "published")
    open_ledger(root).records.put(DUTY, "note", name)
    copy = root / "copy.db"
    with closing(sqlite3.connect(file_of(root), isolation_level=None)) as raw:
        raw.execute("DELETE FROM records WHERE kind = 'ledger'")
        raw.execute("VACUUM INTO ?", [str(copy)])
    backup = root / f".solver/backups/ledger-{name}.db.gz"
    backup.parent.mkdir(exist_ok=True)
    backup.write_bytes(gzip.compress(copy.read_bytes()))
    copy.unlink()
    return backup


def set_clock(monkeypatch, moment):
    monkeypatch.setattr(clock, "now", lambda: moment)


DAMAGE = {
    "emptied": lambda data: b"",
    "one byte": lambda data: data[:1],
    "cut in half": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: b"junk" * 5000,
    "zeroed after its first pages": lambda data: data[:8192].ljust(len(data), b"\0"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_named_and_a_restore_mends_it(root, damage):
    damaged = DAMAGE[damage](file_of(root).read_bytes())
    file_of(root).write_bytes(damaged)

    result = solver("inbox", workspace=root)
    assert result.status == 3
    assert "ledger.db is damaged" in result.stderr
    assert "`solver restore`" in result.stderr
    assert solver("backup", workspace=root).status == 3

    assert solver("restore", workspace=root).status == 0
    assert open_ledger(root).records.get(DUTY, "note") == "kept"
    assert "May I?" in solver("inbox", workspace=root).stdout
    assert damaged in [path.read_bytes() for path in root.glob(".solver/ledger.db.set-aside-*Z")]


def test_a_missing_ledger_is_begun_anew_and_its_last_backup_stays(root, monkeypatch):
    file_of(root).unlink()
    [item] = solver("inbox", "--json", workspace=root).lines
    [backup] = solver("backup", "--list", workspace=root).stdout.splitlines()
    assert f"solver restore {backup}" in item["question"]
    for _ in range(KEPT_DAYS + 1):
        set_clock(monkeypatch, clock.now() + timedelta(days=1))
        open_ledger(root).backups.make_daily()
    assert solver("restore", backup, workspace=root).status == 0
    assert open_ledger(root).records.get(DUTY, "note") == "kept"


def test_a_damaged_backup_is_passed_over_and_never_replaces_the_ledger(root, monkeypatch):
    set_clock(monkeypatch, clock.now() + timedelta(days=1))
    newest = open_ledger(root).backups.make()
    for content in (newest.read_bytes()[:200], gzip.compress(b""), gzip.compress(b"text"), b"text"):
        newest.write_bytes(content)
        refused = solver("restore", newest, workspace=root)
        assert (refused.status, "cannot be restored" in refused.stderr) == (2, True)
    assert not list(root.glob(".solver/*set-aside*"))
    assert newest.name not in solver("restore", workspace=root).stdout
    assert open_ledger(root).records.get(DUTY, "note") == "kept"


def test_a_plain_copy_of_the_ledger_restores_too(root):
    copy = shutil.copy(file_of(root), root / "my copy?.db")
    open_ledger(root).records.put(DUTY, "note", "later")
    assert solver("restore", copy, workspace=root).status == 0
    assert open_ledger(root).records.get(DUTY, "note") == "kept"


def test_no_restore_under_a_process_that_uses_the_ledger(root):
    hold = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, file_of(root)], **pipes) as user:
        user.stdout.readline()
        result = solver("restore", workspace=root)
        user.communicate(b"\n")
    assert (result.status, f"process {user.pid}" in result.stderr) == (3, True)


def test_backups_are_daily_and_rotate_also_past_a_wrong_clock(root, monkeypatch):
    backups, start = open_ledger(root).backups, clock.now().replace(hour=1)
    for days in (365, *range(1, 11)):
        for hours in (0, 5):
            set_clock(monkeypatch, start + timedelta(days=days, hours=hours))
            backups.make_daily()
    last_week = [str(clock.today() - timedelta(days=ago)) for ago in range(KEPT_DAYS)]
    assert [path.name[7:17] for path in backups.all()] == last_week
    for _ in range(10):
        set_clock(monkeypatch, clock.now() + timedelta(minutes=1))
        backups.make()
    assert len(backups.all()) == KEPT_DAYS + KEPT_LATEST - 1


def test_a_damaged_ledger_pushes_out_no_backup(root):
    data = file_of(root).read_bytes()
    file_of(root).write_bytes(data[:-8192] + bytes(8192))
    backups = Backups(file_of(root))
    before = backups.all()
    with pytest.raises(Unavailable, match="is damaged"):
        backups.make()
    assert backups.all() == before


def test_a_ledger_begun_anew_never_wins_and_rotates_no_backup_of_the_lost_one(root, monkeypatch):
    good = back_up(root, "a year of work")
    before = set(root.glob(".solver/backups/*.gz"))
    lose_the_ledger(root)
    for _ in range(2 * KEPT_DAYS):
        open_ledger(root).backups.make_daily()
        set_clock(monkeypatch, clock.now() + timedelta(days=1))
    newest = back_up(root, "little")
    assert before <= set(root.glob(".solver/backups/*.gz"))

    refused = solver("restore", workspace=root)
    assert (refused.status, set(offered(refused.stderr))) == (2, {good, newest})
    assert "notes and replies: 2" in refused.stderr
    assert note_in(root) == "little"

    lose_the_ledger(root)
    [item] = solver("inbox", "--json", workspace=root).lines
    assert set(offered(item["question"])) == {good, newest}
    assert "not backed up yet" in dict(workspace_tests(Workspace.open(root)))["ledger"]()
    assert (solver("restore", good, workspace=root).status, note_in(root)) == (0, "a year of work")


@pytest.mark.parametrize("days", [(40, 0), (0, -40), (0, 0)])
def test_the_last_backup_is_restored_whatever_the_clock_said(root, monkeypatch, days):
    now = clock.now()
    for wrong_by, note in zip(days, ("earlier", "later"), strict=True):
        set_clock(monkeypatch, now + timedelta(days=wrong_by))
        last = back_up(root, note)
    for wrong_by in (0, 100, -100):
        set_clock(monkeypatch, now + timedelta(days=wrong_by))
        lose_the_ledger(root)
        assert offered(solver("inbox", "--json", workspace=root).lines[0]["question"]) == [last]
        assert (solver("restore", workspace=root).status, note_in(root)) == (0, "later")
        listed = solver("backup", "--list", workspace=root).stdout.splitlines()
        assert (listed[0], len(listed)) == (str(last), 3)


def test_going_back_to_an_older_backup_keeps_the_newer_one(root, monkeypatch):
    older, newer = back_up(root, "older"), back_up(root, "newer")
    assert solver("restore", older, workspace=root).status == 0
    for _ in range(2 * KEPT_DAYS):
        set_clock(monkeypatch, clock.now() + timedelta(days=1))
        last = back_up(root, "since")
    assert not older.exists()
    assert set(offered(solver("restore", workspace=root).stderr)) == {newer, last}


@pytest.mark.parametrize("wrong_by", [40, -40, 3, -3])
def test_a_wrong_clock_deletes_no_backup(root, monkeypatch, wrong_by):
    backups = open_ledger(root).backups
    for _ in range(KEPT_DAYS + 2):
        set_clock(monkeypatch, clock.now() + timedelta(days=1))
        backups.make_daily()
    before, now = set(backups.all()), clock.now()
    for days in (wrong_by, 0):
        set_clock(monkeypatch, now + timedelta(days=days))
        backups.make_daily()
        assert before < set(backups.all())


def test_the_first_releases_backups_are_continued_and_rotated(tmp_path, monkeypatch):
    configure(tmp_path)
    old = [as_the_first_release_wrote(tmp_path, f"2020-01-0{n}T040000Z", days=n) for n in (1, 2)]
    assert solver("restore", workspace=tmp_path).status == 0
    assert note_in(tmp_path) == "2020-01-02T040000Z"
    old.append(as_the_first_release_wrote(tmp_path, "2020-01-03T040000Z"))
    for _ in range(KEPT_DAYS + 1):
        set_clock(monkeypatch, clock.now() + timedelta(days=1))
        last = back_up(tmp_path, "today")
        assert offered(open_ledger(tmp_path).backups.advice()) == [last]
    assert not any(path.exists() for path in old)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("2020-01-01T040000Z-before-loss", "2020-01-02T040000Z"),
        ("2020-01-01T040000Z", "2019-01-01T040000Z"),
        ("2999-01-01T040000Z", "2020-01-01T040000Z"),
    ],
)
def test_the_first_releases_backups_are_not_chosen_by_date_alone(tmp_path, first, then):
    configure(tmp_path)
    both = {
        as_the_first_release_wrote(tmp_path, first, days=1),
        as_the_first_release_wrote(tmp_path, then, days=2),
    }
    refused = solver("restore", workspace=tmp_path)
    assert (refused.status, set(offered(refused.stderr))) == (2, both)


def test_a_backup_that_cannot_be_opened_holds_up_no_other(root):
    (root / ".solver/backups/ledger-2026-01-01T000000Z.db.gz").symlink_to("nowhere")
    restored = solver("restore", workspace=root)
    assert (restored.status, open_ledger(root).records.get(DUTY, "note")) == (0, "kept")
