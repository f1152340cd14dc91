"""One run of one day: it holds the day's lease, and turns what goes wrong into an outcome."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from solver_dagster import clock
from solver_dagster.config.workspace import Workspace
from solver_dagster.daily import claims, endings, recovery
from solver_dagster.daily.days import DayRecord, key_of
from solver_dagster.daily.dossier import Dossier
from solver_dagster.daily.proof import NotReady
from solver_dagster.daily.services import Services
from solver_dagster.errors import Busy, SolverError, Unavailable, WorkFailed
from solver_dagster.solving.asking import Asker

WAIT_FOR_RIVAL_SECONDS = 1800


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
        retry = retry and services.days.get(day).outcome == "failed"
        dry_run = dry_run or workspace.settings.repository.delivery == "dry_run"
        with services.ledger.work.lease(key_of(day), wait_seconds=WAIT_FOR_RIVAL_SECONDS):
            yield cls(services, day, dry_run, retry)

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
        is_today = self.date >= clock.today()
        return Asker(self.services.gateway, dossier.work, dossier.problem, None, is_today)

    @contextmanager
    def recording_setbacks(self) -> Iterator[None]:
        try:
            yield
        except (NotReady, Busy):
            raise
        except WorkFailed as error:
            endings.failed(self.services.ledger, self.date, error, tell_remote=not self.dry_run)
            if not self.dry_run:
                recovery.report_failures(self.services)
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

    def _defer(self, error: SolverError) -> None:
        with suppress(Unavailable):  # A full disk may refuse this record too.
            record = self.record
            if not record.is_delivered and record.outcome != "failed":
                endings.deferred(self.services.ledger, self.date, error)
