import gzip
import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL

from solver_dagster.core.ledger import Ledger, WorkKey, schema
from solver_dagster.core.ledger.database import Database
from solver_dagster.core.ledger.tables import metadata
from tests.cli_runner import configure, solver

NEXT_REVISION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "next", {last!r}

def upgrade():
    op.add_column("records", sa.Column("added", sa.Text))
    {then}
"""


def database(folder):
    return Database(URL.create("sqlite", database=str(folder / "ledger.db")))


@pytest.fixture
def later_release(tmp_path, monkeypatch):
    def install(then="pass"):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
        text = NEXT_REVISION.format(last=schema.REVISIONS[-1], then=then)
        (folder / "versions" / "next.py").write_text(text)
        monkeypatch.setattr(schema, "MIGRATIONS", folder)
        monkeypatch.setattr(schema, "REVISIONS", (*schema.REVISIONS, "next"))

    return install


def test_the_migrations_build_exactly_todays_tables(tmp_path):
    with database(tmp_path).atomic() as connection:
        schema.migrate(connection)
        options = {"version_table": schema.version_table.name}
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        )
    revisions = ScriptDirectory(str(schema.MIGRATIONS)).walk_revisions()
    assert tuple(script.revision for script in revisions)[::-1] == schema.REVISIONS


def test_an_older_ledger_is_migrated_with_what_it_holds(tmp_path, later_release):
    Ledger(database(tmp_path)).records.put(WorkKey("duty", "a"), "note", "kept")
    later_release()
    assert Ledger(database(tmp_path)).records.get(WorkKey("duty", "a"), "note") == "kept"
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as raw:
        assert raw.execute("select version_num from ledger_version").fetchall() == [("next",)]
    [backup] = database(tmp_path).backups.all()
    (tmp_path / "before.db").write_bytes(gzip.decompress(backup.read_bytes()))
    with closing(sqlite3.connect(tmp_path / "before.db")) as raw:
        assert raw.execute("select version_num from ledger_version").fetchall() == [("0001",)]


def test_a_migration_that_breaks_off_changes_nothing(tmp_path, later_release):
    Ledger(database(tmp_path))
    later_release(then="raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        Ledger(database(tmp_path))
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as raw:
        assert "added" not in [column[1] for column in raw.execute("pragma table_info(records)")]


def test_a_newer_ledger_is_refused(tmp_path, later_release, monkeypatch):
    configure(tmp_path)
    (tmp_path / ".solver").mkdir()
    later_release()
    Ledger(database(tmp_path / ".solver"))
    monkeypatch.undo()
    result = solver("status", workspace=tmp_path)
    assert result.status == 2
    assert "schema version next" in result.stderr
    assert "upgrade solver-dagster" in result.stderr


def test_a_file_that_is_no_ledger_is_named_and_left_alone(tmp_path):
    configure(tmp_path)
    path = tmp_path / ".solver" / "ledger.db"
    path.parent.mkdir()
    path.write_text("not a database " * 100)
    result = solver("status", workspace=tmp_path)
    assert (result.status, str(path) in result.stderr) == (3, True)
    assert path.read_text() == "not a database " * 100
