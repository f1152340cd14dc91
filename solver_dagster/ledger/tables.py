"""The ledger's tables. A change here needs a new revision in `migrations/versions`."""

from sqlalchemy import (
    Boolean,
    Column,
    Date,
    Float,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

from solver_dagster.ledger.columns import Json, Moment, Prose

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
