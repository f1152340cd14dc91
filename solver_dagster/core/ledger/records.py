"""Named JSON values that belong to a piece of work: asset values, evidence, notes, transcripts."""

from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import ColumnElement, func, select

from solver_dagster.core.ledger.database import Database
from solver_dagster.core.ledger.leases import WorkKey
from solver_dagster.core.ledger.tables import records

Model = TypeVar("Model", bound=BaseModel)


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, owner: WorkKey, name: str, value: Any) -> None:
        """`value` is JSON data or a pydantic model."""
        data = value.model_dump(mode="json") if isinstance(value, BaseModel) else value
        self._database.upsert(records, {**owner._asdict(), "name": name, "value": data})

    def get(self, owner: WorkKey, name: str) -> Any:
        """None if there is no such record."""
        query = select(records.c.value).where(*_of(owner), records.c.name == name)
        row = self._database.row(query)
        return row["value"] if row else None

    def load(self, owner: WorkKey, name: str, model: type[Model]) -> Model | None:
        data = self.get(owner, name)
        return None if data is None else model.model_validate(data)

    def under(self, owner: WorkKey, prefix: str = "") -> dict[str, Any]:
        """The records whose names start with `prefix`, by the rest of the name, in that order."""
        starts = func.substr(records.c.name, 1, len(prefix)) == prefix
        query = select(records.c.name, records.c.value).where(*_of(owner), starts)
        rows = sorted(self._database.rows(query), key=lambda row: row["name"])
        return {row["name"].removeprefix(prefix): row["value"] for row in rows}

    def delete(self, owner: WorkKey, name: str) -> None:
        self._database.write(records.delete().where(*_of(owner), records.c.name == name))


def _of(owner: WorkKey) -> tuple[ColumnElement[bool], ...]:
    return records.c.kind == owner.kind, records.c.key == owner.key
