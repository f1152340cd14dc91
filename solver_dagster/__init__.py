"""Scheduled AI work whose completion can be verified.

`docs/python.md` and `docs/dagster.md` show these names in use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = {
    "SolverComponent": "defs.component",
    "build_definitions": "defs.pipeline",
    "duty_asset": "defs.user_assets.duty_asset",
    "model_asset": "defs.user_assets.model_asset",
    "resume_waiting_assets": "defs.user_assets.resuming",
}

if TYPE_CHECKING:
    from solver_dagster.api import (
        DayRecord,
        Judgement,
        SolverError,
        judge_solution,
        read_status,
        run_day,
    )
    from solver_dagster.defs.component import SolverComponent
    from solver_dagster.defs.pipeline import build_definitions
    from solver_dagster.defs.user_assets.duty_asset import duty_asset
    from solver_dagster.defs.user_assets.model_asset import model_asset
    from solver_dagster.defs.user_assets.resuming import resume_waiting_assets
else:

    def __getattr__(name: str) -> object:
        """Imported on first use, so that each command loads only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        """`dg list components` looks through these."""
        return __all__


__all__ = [
    "DayRecord",
    "Judgement",
    "SolverComponent",
    "SolverError",
    "build_definitions",
    "duty_asset",
    "judge_solution",
    "model_asset",
    "read_status",
    "resume_waiting_assets",
    "run_day",
]
