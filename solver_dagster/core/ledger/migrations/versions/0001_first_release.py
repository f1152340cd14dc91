"""The ledger as first released. Never edit a released revision: add another."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_work_tables()
    _create_inbox_tables()
    op.create_table(
        "problems",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, index=True),
        sa.Column("slug", sa.Text, index=True),
        sa.Column("document", sa.Text),
        sa.Column("queue_position", sa.Integer, index=True),
        sa.Column("claimed_by", sa.Date, unique=True),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("failed_days", sa.Text),
        sa.Column("skipped", sa.Text, index=True),
        sa.Column("published_at", sa.DateTime),
    )
    counters = ("requests", "answered", "input_tokens", "output_tokens", "thinking_tokens")
    op.create_table(
        "model_requests",
        *_keys("provider", "model"),
        sa.Column("quota_day", sa.Date, primary_key=True),
        sa.Column("off_peak", sa.Boolean, primary_key=True),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in counters),
        sa.Column("refusal", sa.Text),
    )


def _keys(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in names]


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _create_work_tables() -> None:
    op.create_table(
        "work",
        *_keys("kind", "key"),
        sa.Column("outcome", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("not_before", sa.DateTime),
        *_texts("detail", "data"),
        sa.Column("updated_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "leases",
        *_keys("kind", "key"),
        *_texts("token", "host"),
        sa.Column("pid", sa.Integer, nullable=False),
        sa.Column("process_start", sa.Float, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
    )
    op.create_table("records", *_keys("kind", "key", "name"), sa.Column("value", sa.Text))


def _create_inbox_tables() -> None:
    op.create_table(
        "inbox",
        sa.Column("id", sa.Integer, primary_key=True),
        *_texts("source", "key", "group", "question"),
        sa.Column("takes_answer", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("answer", sa.Text),
        sa.Column("closed_at", sa.DateTime),
        sa.UniqueConstraint("source", "key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "notices",
        *_keys("key"),
        *_texts("body"),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("sent_at", sa.DateTime, index=True),
    )
    op.create_table("allowed_folders", *_keys("path"))
