"""The ledger as a whole, in `.solver/` or on PostgreSQL."""

import logging
from contextlib import AbstractContextManager
from datetime import timedelta
from functools import lru_cache

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from solver_dagster.core.config.secrets import keep_secret, read_secret
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import ConfigError, ToolMissing
from solver_dagster.core.ledger import schema
from solver_dagster.core.ledger.backlog import Backlog
from solver_dagster.core.ledger.database import Database
from solver_dagster.core.ledger.folders import AllowedFolders
from solver_dagster.core.ledger.inbox import Inbox
from solver_dagster.core.ledger.leases import TERM, Leases
from solver_dagster.core.ledger.notices import Notices
from solver_dagster.core.ledger.records import Records
from solver_dagster.core.ledger.requests import Requests
from solver_dagster.core.ledger.work import WorkLog

FILE_NAME = "ledger.db"

logger = logging.getLogger(__name__)


class Ledger:
    def __init__(self, database: Database, lease_term: timedelta = TERM) -> None:
        schema.prepare(database)
        self._database = database
        self.name = str(database.name)
        self.backups = database.backups
        self.work = WorkLog(database, Leases(database, lease_term))
        self.records = Records(database)
        self.backlog = Backlog(database)
        self.requests = Requests(database)
        self.notices = Notices(database)
        self.inbox = Inbox(database, self.notices)
        self.folders = AllowedFolders(database)

    @classmethod
    def open(cls, workspace: Workspace) -> "Ledger":
        """Callers in one process share a ledger, and so its transactions and leases."""
        term = timedelta(seconds=workspace.settings.ledger.lease_seconds)
        if variable := workspace.settings.ledger.url_env:
            return _shared(_postgres_url(variable), term)
        path = workspace.state / FILE_NAME
        url = URL.create("sqlite", database=str(path))
        if not path.exists():
            _shared.cache_clear()
            Ledger(Database(url), term)._report_loss()
        return _shared(url, term, path.stat().st_ino)

    def atomic(self) -> AbstractContextManager[object]:
        """Everything written inside arrives together or not at all."""
        return self._database.atomic()

    def _report_loss(self) -> None:
        if self.backups and (advice := self.backups.advice()):
            message = f"The ledger at {self.name} was missing, so a new one was begun. {advice}"
            logger.warning("%s", message)
            self.inbox.add("ledger", "missing", message)


@lru_cache(maxsize=4)
def _shared(url: URL, lease_term: timedelta, _inode: int | None = None) -> Ledger:
    """By inode too, since a connection to a file that was replaced would write into the void."""
    try:
        return Ledger(Database(url), lease_term)
    except ModuleNotFoundError as error:
        raise ToolMissing(
            "a ledger on PostgreSQL needs the `cluster` extra: pip install '.[cluster]'"
        ) from error


def _postgres_url(variable: str) -> URL:
    mend = f"{variable} must hold the ledger's address, as postgresql://user:password@host/database"
    try:
        url = make_url(read_secret(variable) or "")
    except (ArgumentError, ValueError):
        raise ConfigError(mend) from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise ConfigError(mend)
    if url.password != url.username:  # In postgres:postgres, it is a common word and no secret.
        keep_secret(url.password or "")
    # The driver that dagster-postgres installs; SQLAlchemy's default is another.
    return url.set(drivername="postgresql+psycopg2")
