"""What the fork server of `forks.py` imports, so that none of its processes has to."""

import gc
from importlib import import_module

import pytest  # noqa: F401 (multiprocessing runs the main program's imports again in each process)
import typesafe_sdk  # noqa: F401

import solver_dagster.core.models.gemini
import solver_dagster.definitions  # noqa: F401
from solver_dagster.cli.app import COMMANDS
from tests import gate_results

for module in ("host.launch", "host.serve", *(f"cli.{name}" for name in COMMANDS)):
    import_module(f"solver_dagster.{module}")

gate_results.reuse()
gc.freeze()
