"""The folders that the user has allowed by name."""

from pathlib import Path

from sqlalchemy import select

from solver_dagster.core.ledger.database import Database
from solver_dagster.core.ledger.tables import allowed_folders


class AllowedFolders:
    """Paths are resolved first, so a link that is later pointed elsewhere is no longer allowed."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def allow(self, folder: Path) -> None:
        self._database.upsert(allowed_folders, {"path": str(folder.resolve())})

    def revoke(self, folder: Path) -> bool:
        named = allowed_folders.c.path == str(folder.resolve())
        return bool(self._database.write(allowed_folders.delete().where(named)))

    def allows(self, folder: Path) -> bool:
        named = allowed_folders.c.path == str(folder.resolve())
        return self._database.row(select(allowed_folders).where(named)) is not None
