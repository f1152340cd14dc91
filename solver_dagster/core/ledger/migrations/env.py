"""Alembic's entry point. The caller owns the connection and its transaction."""

from alembic import context

from solver_dagster.core.ledger.schema import version_table

context.configure(
    connection=context.config.attributes["connection"],
    version_table=version_table.name,
    render_as_batch=True,
)
context.run_migrations()
