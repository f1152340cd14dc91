"""The ledger's tables. A change here needs a new revision in `migrations/versions`."""

import json
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.text import well_formed


class Moment(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Prose(TypeDecorator[str]):
    """Text for people, without secrets or the characters that a database refuses."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and well_formed(redact(value).replace("\0", "\ufffd"))


class Json(TypeDecorator[Any]):
    """Kept as text, because PostgreSQL's own type refuses NaN, which a wrong answer can hold."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


metadata = MetaData()

work = Table(
    "work",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("outcome", Text),
    Column("reason", Text),
    Column("detail", Prose, nullable=False),
    Column("not_before", Moment),
    Column("data", Json, nullable=False),
    Column("updated_at", Moment, nullable=False),
)

leases = Table(
    "leases",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("token", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("pid", Integer, nullable=False),
    Column("process_start", Float, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

records = Table(
    "records",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", Json),
)

problems = Table(
    "problems",
    metadata,
    Column("id", Text, primary_key=True),
    Column("number", Integer, index=True),
    Column("slug", Text, index=True),
    Column("document", Json),
    Column("queue_position", Integer, index=True),
    Column("claimed_by", Date, unique=True),
    Column("tries", Integer, nullable=False),
    Column("failed_days", Json),
    Column("skipped", Text, index=True),
    Column("published_at", Moment),
)

inbox = Table(
    "inbox",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("source", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("group", Text, nullable=False),
    Column("question", Prose, nullable=False),
    Column("takes_answer", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("answer", Prose),
    Column("closed_at", Moment),
    UniqueConstraint("source", "key"),
    sqlite_autoincrement=True,
)

notices = Table(
    "notices",
    metadata,
    Column("key", Text, primary_key=True),
    Column("body", Json, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("sent_at", Moment, index=True),
)

allowed_folders = Table("allowed_folders", metadata, Column("path", Text, primary_key=True))
