"""The ledger's schema version: a new ledger is created, an older one migrated, a newer refused."""

from contextlib import closing
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Column, Connection, MetaData, String, Table, inspect, select

from solver_dagster.core.config.privacy import make_private
from solver_dagster.core.errors import ConfigError
from solver_dagster.core.ledger import lineage
from solver_dagster.core.ledger.backup import set_aside
from solver_dagster.core.ledger.database import LOCK_WAIT_SECONDS, Database
from solver_dagster.core.ledger.tables import metadata

REVISIONS = ("0001",)
MIGRATIONS = Path(__file__).with_name("migrations")

# Not Alembic's default name, which Dagster uses and may share a database with.
version_table = Table(
    "ledger_version", MetaData(), Column("version_num", String(32), primary_key=True)
)


def prepare(database: Database) -> None:
    backups = database.backups
    if backups and not backups.ledger.exists():
        _create_file(backups.ledger)
    # Asked before SQLite opens the file, since it would take an empty one for a new database.
    if backups and backups.ledger.stat().st_size == 0:
        raise backups.damaged("the file is empty")
    with database.connect() as connection:
        version = _version(connection)
    if version == REVISIONS[-1]:
        return
    if backups and version is None:
        raise backups.damaged("its tables are gone")
    if backups and version in REVISIONS:
        backups.make(f"schema-{version}")
    _bring_up_to_date(database)


def _create_file(path: Path) -> None:
    """It appears whole, so a ledger without its tables is always a damaged one."""
    draft = path.with_name(f"{path.name}.new")
    with FileLock(f"{path}.lock", LOCK_WAIT_SECONDS):
        if path.exists():
            return
        for leftover in path.parent.glob(f"{draft.name}*"):
            leftover.unlink()
        with closing(Database(URL.create("sqlite", database=str(draft)))) as database:
            _bring_up_to_date(database)
            with database.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        lineage.write(draft, [])
        make_private(draft)
        set_aside(path)  # SQLite would replay the log of a deleted ledger into the new one.
        draft.rename(path)


def _bring_up_to_date(database: Database) -> None:
    with database.atomic() as connection:
        version = _version(connection)
        if version is None:
            metadata.create_all(connection)
            version_table.create(connection)
            connection.execute(version_table.insert().values(version_num=REVISIONS[-1]))
        elif version in REVISIONS:
            migrate(connection)
        else:
            raise ConfigError(
                f"the ledger at {database.name} has schema version {version}, and this "
                f"solver-dagster knows versions up to {REVISIONS[-1]}; upgrade solver-dagster",
                reason="ledger_too_new",
            )


def migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table(version_table.name):
        return None
    version: str | None = connection.scalar(select(version_table.c.version_num))
    return version
