"""From a model that has gone to a change that a person reviews. The live settings never change."""

from datetime import date, timedelta
from typing import Literal

from pydantic import BaseModel

from solver_dagster import clock
from solver_dagster.config.files import read_text
from solver_dagster.config.workspace import CONFIG_NAME, Workspace
from solver_dagster.delivery.github import PullRequest
from solver_dagster.errors import SolverError, Unavailable, WorkFailed
from solver_dagster.ledger import Ledger, WorkKey
from solver_dagster.maintenance.change import diff, replace_models
from solver_dagster.maintenance.config_repository import ConfigRepository, NoRepository
from solver_dagster.maintenance.findings import Findings
from solver_dagster.maintenance.health import PROBES, Fault, find_faults
from solver_dagster.maintenance.regression import Regression
from solver_dagster.maintenance.search import find_replacements
from solver_dagster.models.client import Listing
from solver_dagster.models.gateway import Gateway

WORK = WorkKey("maintenance", "models")
INBOX_SOURCE = "maintenance"

_RETRY_AFTER = timedelta(hours=6)
_RESULTS_LAST = timedelta(days=6)
_FAILURE_KEY = "failure"


class Report(BaseModel, frozen=True):
    outcome: Literal["healthy", "proposed"]
    detail: str
    url: str | None = None
    findings: Findings = Findings()


class Maintenance:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._ledger = Ledger.open(workspace)
        self._gateway = Gateway(workspace, self._ledger)

    def run(self) -> Report:
        """Raises `WorkFailed` when it hands over to the inbox, and `Unavailable` to go on later."""
        work = self._ledger.work
        with work.lease(WORK):
            round_name = self._round()
            work.record(WORK, None, data={"round": round_name})
            try:
                report = self._maintain(round_name)
            except Unavailable as failure:
                later = failure.not_before or clock.now() + _RETRY_AFTER
                said = str(failure)
                work.record(WORK, "deferred", reason=failure.reason, detail=said, not_before=later)
                raise
            except SolverError as failure:
                if isinstance(failure, _HandedOver):
                    self._ledger.inbox.close(INBOX_SOURCE, _FAILURE_KEY)
                else:
                    self._file(_FAILURE_KEY, f"Model maintenance cannot go on: {failure}")
                self._conclude("failed", str(failure), failure.reason)
                raise
            self._ledger.inbox.close(INBOX_SOURCE, _FAILURE_KEY)
            self._ledger.records.put(WORK, "report", report)
            self._conclude(report.outcome, report.detail)
            return report

    def _round(self) -> str:
        """Trials are not paid for again within the week, or while their run is unfinished."""
        if last := self._ledger.work.get(WORK):
            began = date.fromisoformat(last.data["round"])
            if last.outcome in (None, "deferred") or clock.today() - began < _RESULTS_LAST:
                return str(began)
        return str(clock.today())

    def _conclude(self, outcome: str, detail: str, reason: str | None = None) -> None:
        with self._ledger.atomic():
            for name in self._ledger.records.under(PROBES):
                self._ledger.records.delete(PROBES, name)
            self._ledger.work.record(WORK, outcome, reason=reason, detail=detail)

    def _maintain(self, round_name: str) -> Report:
        regression = Regression(self._workspace, self._ledger, round_name)
        listings = self._gateway.listed_models()
        faults = find_faults(self._gateway, listings)
        self._withdraw_items_not_about(faults)
        if not faults:
            return Report(outcome="healthy", detail="No configured model needs replacing.")
        try:
            repository = ConfigRepository.of(self._workspace)
        except NoRepository as why:
            return self._propose_in_inbox(faults, listings, regression, str(why))
        if pull := repository.earlier_proposal(faults):
            return self._follow_up(faults, pull)
        findings = self._search(faults, listings, regression)
        pull = repository.propose(findings)
        self._ledger.inbox.close(INBOX_SOURCE, _key("diff", faults))
        detail = f"{findings.title}: {pull.url}"
        return Report(outcome="proposed", detail=detail, url=pull.url, findings=findings)

    def _search(
        self, faults: list[Fault], listings: list[Listing], regression: Regression
    ) -> Findings:
        """Findings with at least one replacement. Models that have none go to the inbox."""
        most = self._workspace.settings.maintenance.candidates
        findings = find_replacements(faults, listings, regression, candidates=most)
        key = _key("unmended", faults)
        if not findings.unmended:
            self._ledger.inbox.close(INBOX_SOURCE, key)
            return findings
        names = ", ".join(fault.model for fault in findings.unmended)
        plea = f"No replacement for {names} passed; choose one in {CONFIG_NAME}."
        self._file(key, f"{plea}\n\n{findings.markdown()}")
        if not findings.replacements:
            raise _HandedOver(f"{plea}\n\n{findings.markdown()}", reason="no_replacement")
        return findings

    def _propose_in_inbox(
        self, faults: list[Fault], listings: list[Listing], regression: Regression, why: str
    ) -> Report:
        key, findings = _key("diff", faults), Findings(faults=faults)
        if (item := self._ledger.inbox.find(INBOX_SOURCE, key)) is None:
            findings = self._search(faults, listings, regression)
            old = read_text(self._workspace.config_path)
            change = diff(old, replace_models(old, findings.replacements, origin=CONFIG_NAME))
            plea = f"{findings.title} in {CONFIG_NAME}. There is no pull request, as {why}."
            question = f"{plea}\n\n{findings.markdown()}\n\n{change}\n"
            item = self._ledger.inbox.add(INBOX_SOURCE, key, question)
        detail = f"Inbox item {item.id}: {item.question}"
        return Report(outcome="proposed", detail=detail, findings=findings)

    def _follow_up(self, faults: list[Fault], pull: PullRequest) -> Report:
        if pull.state == "open":
            detail = f"A change is already waiting for review: {pull.url}"
            findings = Findings(faults=faults)
            return Report(outcome="proposed", detail=detail, url=pull.url, findings=findings)
        state = "; ".join(f"{fault.model} {fault.why}" for fault in faults)
        mend = "pull it into the workspace" if pull.state == "merged" else "choose another model"
        plea = f"{state}. The change in {pull.url} was {pull.state}: {mend}."
        self._file(_key(pull.state, faults), plea)
        raise _HandedOver(plea, reason=f"pull_request_{pull.state}")

    def _file(self, key: str, question: str) -> None:
        self._ledger.inbox.add(INBOX_SOURCE, key, question)

    def _withdraw_items_not_about(self, faults: list[Fault]) -> None:
        for item in self._ledger.inbox.of_source(INBOX_SOURCE):
            if item.key not in (_FAILURE_KEY, _key(item.key.partition(" ")[0], faults)):
                self._ledger.inbox.close(INBOX_SOURCE, item.key)


class _HandedOver(WorkFailed):
    """The inbox already has it."""


def _key(subject: str, faults: list[Fault]) -> str:
    return " ".join([subject, *sorted(fault.model for fault in faults)])


def latest_report(ledger: Ledger) -> Report:
    return Report.model_validate(ledger.records.get(WORK, "report"))


def unfinished_since(ledger: Ledger) -> str | None:
    """When a run was deferred or killed, if it is now time to go on with it."""
    last = ledger.work.get(WORK)
    if last is None or last.outcome not in (None, "deferred") or ledger.work.is_leased(WORK):
        return None
    due = last.not_before or last.updated_at + _RETRY_AFTER
    return last.updated_at.isoformat() if due <= clock.now() else None
