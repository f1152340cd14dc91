"""One run of one day: it holds the day's lease, and turns what goes wrong into an outcome."""

import datetime
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from solver_dagster.config.workspace import Workspace
from solver_dagster.daily import claims, endings, recovery, setbacks
from solver_dagster.daily.days import DayRecord, key_of
from solver_dagster.daily.dossier import Dossier
from solver_dagster.daily.proof import NotReady
from solver_dagster.daily.services import Services
from solver_dagster.errors import Busy, SolverError, Unavailable, WorkFailed
from solver_dagster.solving.asking import Asker

WAIT_FOR_RIVAL_SECONDS = 1800

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Day:
    services: Services
    date: datetime.date
    dry_run: bool
    retry: bool

    @classmethod
    @contextmanager
    def open(
        cls, workspace: Workspace, day: datetime.date, *, dry_run: bool = False, retry: bool = False
    ) -> Iterator["Day"]:
        """If the day is running elsewhere, this waits and goes on from that run's outcome."""
        services = Services(workspace)
        work, before = services.ledger.work, services.days.get(day).outcome
        dry_run = dry_run or workspace.settings.repository.delivery == "dry_run"
        if work.is_leased(key_of(day)):
            logger.info("%s is running in another process; waiting for it", day)
        with work.lease(key_of(day), wait_seconds=WAIT_FOR_RIVAL_SECONDS):
            # Nobody has seen a failure that came during the wait, so nobody asked to retry it.
            yield cls(services, day, dry_run, retry and services.days.get(day).outcome == before)

    @property
    def record(self) -> DayRecord:
        return self.services.days.get(self.date)

    @property
    def stored(self) -> Dossier | None:
        """What the day has to show, whatever its outcome."""
        name = self.record.dossier
        return Dossier(self.services.ledger, name) if name else None

    def claimed(self) -> Dossier:
        if dossier := claims.held_by(self.services, self.date):
            return dossier
        state = "has failed" if self.record.outcome == "failed" else "has no problem yet"
        raise NotReady(f"{self.date} {state}; materialise all its assets, from `problem` on")

    def asker(self, dossier: Dossier) -> Asker:
        reserve = self.services.may_use_reserve(self.date)
        return Asker(self.services.gateway, dossier.work, dossier.problem, may_use_reserve=reserve)

    @contextmanager
    def recording_setbacks(self) -> Iterator[None]:
        try:
            yield
        except (NotReady, Busy):
            raise
        except WorkFailed as error:
            self._fail(error)
            raise
        except SolverError as error:
            self._defer(error)
            raise
        except OSError as error:
            fault = Unavailable(f"this machine refused: {error}", reason="system_error")
            self._defer(fault)
            raise fault from error
        except Exception as error:
            self._defer(SolverError(f"{type(error).__name__}: {error}", reason="internal_error"))
            raise

    def _fail(self, error: WorkFailed) -> None:
        # With daily challenges every later day has its own, so none is left for a second try.
        is_last_try = self.services.settings.leetcode.source == "daily"
        endings.failed(
            self.services.ledger,
            self.date,
            error,
            tell_remote=not self.dry_run,
            failures=setbacks.DAYS_PER_PROBLEM if is_last_try else 1,
        )
        if not self.dry_run:
            recovery.report_failures(self.services)

    def _defer(self, error: SolverError) -> None:
        with suppress(Unavailable):  # A full disk may refuse this record too.
            # The sensor publishes deferred days, which a repeated dry run must not bring about.
            unsettled = (None, "deferred") if self.dry_run else (None, "deferred", "verified")
            if self.record.outcome in unsettled:
                endings.deferred(self.services.ledger, self.date, error)
