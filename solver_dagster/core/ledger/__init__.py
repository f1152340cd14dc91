"""The record of work, claims, replies and the inbox."""

from solver_dagster.core.ledger.leases import WorkKey
from solver_dagster.core.ledger.ledger import Ledger

__all__ = ["Ledger", "WorkKey"]
