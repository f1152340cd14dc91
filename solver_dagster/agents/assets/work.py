"""One materialisation of a user's asset, as a kind of work."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

from pydantic import BaseModel

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import Busy, SolverError
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.state import Intent, Policy, cause_of
from solver_dagster.core.work.status import FAILED, Conclusion

KIND = "asset"
CHECKED, MATERIALIZED = "checked", "materialized"

Result = TypeVar("Result")


class Target(BaseModel, frozen=True):
    """What is to be materialised, and for which run. The work's row holds it."""

    asset: tuple[str, ...]
    partition: str | None = None
    run_id: str
    duty: str | None = None

    @property
    def name(self) -> str:
        return "/".join(self.asset) + (f"[{self.partition}]" if self.partition else "")


class AssetWork(WorkItem):
    """Its records, such as replies, last until it is materialised or its checks reject it.

    So a rerun after a crash or a wait pays for nothing twice, and any other run starts afresh.
    """

    def __init__(self, workspace: Workspace, target: Target) -> None:
        super().__init__(
            Ledger.open(workspace),
            WorkKey(KIND, target.name),
            Policy(wait_for_lease=timedelta(hours=1)),
            depends_on=(workspace.settings.model, workspace.settings.providers),
            data=target.model_dump(mode="json"),
        )
        self.workspace, self.target = workspace, target

    def make(self, intent: Intent, perform: Callable[[], Result]) -> Result:
        """Runs `perform` as this work. The caller stores the result and calls `materialized`."""
        results = []

        def conclude() -> Conclusion:
            results.append(perform())
            return Conclusion(CHECKED)

        self.drive(intent, conclude)
        return results[0]

    def materialized(self) -> None:
        with suppress(Busy), self.leased():  # Another run has taken the work over.
            self.finish(Conclusion(MATERIALIZED, record_effects=self.forget))

    def forget(self) -> None:
        with self.ledger.atomic():
            for name in self.ledger.records.under(self.key):
                self.ledger.records.delete(self.key, name)

    def is_wait(self, error: SolverError) -> bool:
        # The partitions of a backfill run side by side, so they meet the limit per minute.
        return cause_of(error) == "wait" or error.reason == "rate_limited"

    def stop(self, error: SolverError) -> None:
        """All but a wait fails the run, whose retries and alerts are the user's to set."""
        if self.is_wait(error):
            self.wait(error)
        else:
            effects = self.forget if cause_of(error) == "failure" else lambda: None
            self.finish(Conclusion(FAILED, error.reason, str(error), record_effects=effects))

    def wait(self, error: SolverError) -> None:
        super().stop(error)
