"""The ledger's schema version: a new ledger is created, an older one migrated, a newer refused."""

from pathlib import Path

from filelock import FileLock
from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from solver_dagster.errors import ConfigError
from solver_dagster.ledger.database import LOCK_WAIT_SECONDS, Database
from solver_dagster.ledger.tables import metadata

REVISIONS = ("0001",)
MIGRATIONS = Path(__file__).with_name("migrations")

# Not Alembic's default name, which Dagster uses and may share a database with.
version_table = Table(
    "ledger_version", MetaData(), Column("version_num", String(32), primary_key=True)
)


def prepare(database: Database) -> None:
    with database.connect() as connection:
        if _version(connection) == REVISIONS[-1]:
            return
    if database.is_sqlite:
        # Changing the journal mode does not wait for a rival as other statements do.
        with FileLock(f"{database.name}.lock", LOCK_WAIT_SECONDS), database.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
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
