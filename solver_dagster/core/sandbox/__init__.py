"""Runs untrusted programs: no network, no environment, one writable folder, and limits."""

from solver_dagster.core.sandbox.limits import GIB, MIB, Finished, Limit, Limits
from solver_dagster.core.sandbox.programs import python
from solver_dagster.core.sandbox.runner import Sandbox
from solver_dagster.core.sandbox.scratch import read_result, temporary_scratch

__all__ = [
    "GIB",
    "MIB",
    "Finished",
    "Limit",
    "Limits",
    "Sandbox",
    "python",
    "read_result",
    "temporary_scratch",
]
