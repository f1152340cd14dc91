"""One materialisation of a user's asset, as a kind of work."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TypeVar

from pydantic import BaseModel

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import Busy, SolverError
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.outlook import Need, Outlook
from solver_dagster.core.work.state import Intent, Policy, cause_of
from solver_dagster.core.work.status import CANCELLED, DEFERRED, FAILED, Conclusion

KIND = "asset"
CHECKED, MATERIALIZED = "checked", "materialized"
_SENSOR = "resume_waiting_assets"
_SEEN_WITHIN = timedelta(minutes=5)
"""A sensor that is running has seen a new wait by then."""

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
            sensor=_SENSOR,
        )
        self.workspace, self.target = workspace, target

    def outlook(self, work: Work | None, now: datetime) -> Outlook:
        """The sensor is the user's to load, so only its own word shows that it will go on."""
        is_cancelled, step = self._is_cancelled, "Materialise the asset again."
        if is_cancelled:
            return Outlook.stopped(CANCELLED, "A person stopped its run.", step)
        if is_cancelled is None and work and work.updated_at < now - _SEEN_WITHIN:
            cause = f"It had to wait, and the sensor `{_SENSOR}` has not taken it up."
            step = "Load that sensor and switch it on, or materialise the asset again."
            return Outlook("missed", need=Need(cause, step, is_news=True))
        return super().outlook(work, now)

    def note_seen(self, *, is_cancelled: bool) -> None:
        """For the sensor, which alone can tell how the run that waits has ended."""
        if is_cancelled != self._is_cancelled:
            self.ledger.records.put(self.key, _SENSOR, {self.target.run_id: is_cancelled})

    @property
    def _is_cancelled(self) -> bool | None:
        """None until the sensor has seen this run's wait."""
        seen: dict[str, bool] = self.ledger.records.get(self.key, _SENSOR) or {}
        return seen.get(self.target.run_id)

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


def waiting_assets(workspace: Workspace, ledger: Ledger) -> list[AssetWork]:
    """Those that are put off. A duty's asset waits with its duty, which is shown in its place."""
    rows = ledger.work.of_kind(KIND, outcome=DEFERRED)
    targets = (Target.model_validate(row.data) for row in rows)
    return [AssetWork(workspace, target) for target in targets if not target.duty]
