"""What a fork server imports, so that none of its processes has to."""

import gc
from importlib import import_module

from solver_dagster.cli.app import COMMANDS
from tests import gate_results

_OWN = ("definitions", "host.launch", "host.serve", "core.models.gemini")
_IMPORTED_ON_FIRST_USE = ("httpcore", "typesafe_sdk", "upath")

for name in (*_OWN, *(f"cli.{module}" for module in COMMANDS)):
    import_module(f"solver_dagster.{name}")
for name in _IMPORTED_ON_FIRST_USE:
    import_module(name)

gate_results.reuse()
gc.freeze()
