"""From a model that has gone to a change that a person reviews. The live settings never change."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import Literal

from pydantic import BaseModel

from solver_dagster.core import clock
from solver_dagster.core.config.files import read_text
from solver_dagster.core.config.off_peak import WEEKDAYS
from solver_dagster.core.config.workspace import CONFIG_NAME, Workspace
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.git.github import PullRequest
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.models.client import Listing
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.providers import configured_providers
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.outlook import Need, Outlook
from solver_dagster.core.work.state import Intent, Policy, State
from solver_dagster.core.work.status import FAILED, Conclusion, Status
from solver_dagster.days.maintenance.change import diff, replace_models
from solver_dagster.days.maintenance.config_repository import ConfigRepository, NoRepository
from solver_dagster.days.maintenance.findings import Findings, find_replacements
from solver_dagster.days.maintenance.health import PROBES, Fault, find_faults
from solver_dagster.days.maintenance.regression import Regression

WORK = WorkKey("maintenance", "models")
INBOX_SOURCE = "maintenance"
SCHEDULE, SENSOR = "weekly_maintenance", "resume_maintenance"

WEEKLY_AT = time(11, 23, tzinfo=UTC)  # After Gemini's reset and DeepSeek's peak hours.
POLICY = Policy(
    first_pause=timedelta(hours=6),
    longest_pause=timedelta(hours=6),
    tell_at_once=("setup", "failure"),
    recurs=True,
)

_WEEK = timedelta(days=7)
_RESULTS_LAST = timedelta(days=6)
_FAILURE_KEY = "failure"


class MaintenanceReport(BaseModel, frozen=True):
    outcome: Literal["healthy", "proposed"]
    detail: str
    url: str | None = None
    findings: Findings = Findings()


class Maintenance(WorkItem):
    def __init__(self, workspace: Workspace) -> None:
        causes = workspace.settings.model_dump(
            include={"model", "providers", "github", "maintenance"}
        )
        data = {"title": "model maintenance"}
        super().__init__(Ledger.open(workspace), WORK, POLICY, causes, None, data, _FAILURE_KEY)
        self.hint, self.sensor = "`solver maintain-models` tries again now.", SENSOR
        self._workspace = workspace
        self._gateway = Gateway(workspace, self.ledger)

    def scheduled_at(self, work: Work | None, now: datetime) -> datetime | None:
        turn, last = self._latest_turn(now), State.of(work).last_turn(now)
        return turn if last is None or last < turn else None

    def outlook(self, work: Work | None, now: datetime) -> Outlook:
        """The schedule begins each week's turn, and the sensor only goes on with one."""
        is_begun = Status.of(work).is_unfinished
        review = self._awaited_review(work)
        if not self._workspace.settings.maintenance.enabled:
            off = Need("`enabled` is not set under [maintenance].", self.hint)
            return Outlook("off", need=off if is_begun else review)
        if is_begun or (work and self.is_mended(work) and not State.of(work).is_asked_for):
            return super().outlook(work, now)
        return replace(Outlook.starting(self._latest_turn(now) + _WEEK, now, SCHEDULE), need=review)

    def _awaited_review(self, work: Work | None) -> Need | None:
        """A pull request waits on a person for as long as the settings name what it replaces."""
        report = self.ledger.records.load(WORK, "report", MaintenanceReport)
        if not (work and work.outcome == "proposed" and report and report.url):
            return None
        providers = configured_providers(self._workspace.settings)
        configured = {model for provider in providers for model in provider.models}
        if not configured >= {fault.model for fault in report.findings.faults}:
            return None
        cause = f"A model that is gone has a replacement in {report.url}."
        return Need(cause, "Merge it, and pull it into the workspace.", is_news=True)

    def _latest_turn(self, now: datetime) -> datetime:
        weekday = WEEKDAYS.index(self._workspace.settings.maintenance.weekday)
        turn = datetime.combine(now - timedelta(days=(now.weekday() - weekday) % 7), WEEKLY_AT)
        return turn if turn <= now else turn - _WEEK

    def run(self, intent: Intent | None = None) -> MaintenanceReport:
        """Raises `WorkFailed` when it hands over to the inbox, and `Unavailable` to go on later."""
        conclusion = self.drive(intent or Intent(), self._review)
        if conclusion and conclusion.outcome == FAILED:
            raise WorkFailed(conclusion.detail, reason=conclusion.reason)
        return latest_report(self.ledger)

    def on_begin(self) -> None:
        self.note({"round": self._round()})

    def _review(self) -> Conclusion:
        try:
            report = self._maintain(self._round())
        except _HandedOver as failure:
            return Conclusion(FAILED, failure.reason, str(failure))
        keep = partial(self.ledger.records.put, WORK, "report", report)
        return Conclusion(report.outcome, detail=report.detail, record_effects=keep)

    def _round(self) -> str:
        """Names the round. Its trials are kept for a week, or for as long as it is unfinished."""
        last, today = self.work, clock.today()
        began = date.fromisoformat(last.data.get("round", str(today))) if last else today
        if Status.of(last).is_unfinished:
            return str(began)
        for name in self.ledger.records.under(PROBES):
            self.ledger.records.delete(PROBES, name)
        return str(began if timedelta() <= today - began < _RESULTS_LAST else today)

    def _maintain(self, round_name: str) -> MaintenanceReport:
        regression = Regression(self._workspace, self.ledger, round_name)
        listings = self._gateway.listed_models()
        faults = find_faults(self._gateway, listings)
        self._withdraw_items_not_about(faults)
        if not faults:
            return MaintenanceReport(
                outcome="healthy", detail="No configured model needs replacing."
            )
        try:
            repository = ConfigRepository.of(self._workspace)
        except NoRepository as why:
            return self._propose_in_inbox(faults, listings, regression, str(why))
        if pull := repository.earlier_proposal(faults):
            return self._follow_up(faults, pull)
        findings = self._search(faults, listings, regression)
        pull = repository.propose(findings)
        self.ledger.inbox.close(INBOX_SOURCE, _key("diff", faults))
        detail = f"{findings.title}: {pull.url}"
        return MaintenanceReport(outcome="proposed", detail=detail, url=pull.url, findings=findings)

    def _search(
        self, faults: list[Fault], listings: list[Listing], regression: Regression
    ) -> Findings:
        """Findings with at least one replacement. Models that have none go to the inbox."""
        most = self._workspace.settings.maintenance.candidates
        findings = find_replacements(faults, listings, regression, candidates=most)
        key = _key("unmended", faults)
        if not findings.unmended:
            self.ledger.inbox.close(INBOX_SOURCE, key)
            return findings
        names = ", ".join(fault.model for fault in findings.unmended)
        plea = f"No replacement for {names} passed; choose one in {CONFIG_NAME}."
        self._file(key, f"{plea}\n\n{findings.markdown()}")
        if not findings.replacements:
            raise _HandedOver(f"{plea}\n\n{findings.markdown()}", reason="no_replacement")
        return findings

    def _propose_in_inbox(
        self, faults: list[Fault], listings: list[Listing], regression: Regression, why: str
    ) -> MaintenanceReport:
        key, findings = _key("diff", faults), Findings(faults=faults)
        if (item := self.ledger.inbox.find(INBOX_SOURCE, key)) is None:
            findings = self._search(faults, listings, regression)
            old = read_text(self._workspace.config_path)
            change = diff(old, replace_models(old, findings.replacements, origin=CONFIG_NAME))
            plea = f"{findings.title} in {CONFIG_NAME}. There is no pull request, as {why}."
            question = f"{plea}\n\n{findings.markdown()}\n\n{change}\n"
            item = self.ledger.inbox.add(INBOX_SOURCE, key, question)
        detail = f"Inbox item {item.id}: {item.question}"
        return MaintenanceReport(outcome="proposed", detail=detail, findings=findings)

    def _follow_up(self, faults: list[Fault], pull: PullRequest) -> MaintenanceReport:
        if pull.state == "open":
            detail = f"A change is already waiting for review: {pull.url}"
            findings = Findings(faults=faults)
            return MaintenanceReport(
                outcome="proposed", detail=detail, url=pull.url, findings=findings
            )
        state = "; ".join(f"{fault.model} {fault.why}" for fault in faults)
        mend = "pull it into the workspace" if pull.state == "merged" else "choose another model"
        plea = f"{state}. The change in {pull.url} was {pull.state}: {mend}."
        self._file(_key(pull.state, faults), plea)
        raise _HandedOver(plea, reason=f"pull_request_{pull.state}")

    def _file(self, key: str, question: str) -> None:
        self.ledger.inbox.add(INBOX_SOURCE, key, question)

    def _withdraw_items_not_about(self, faults: list[Fault]) -> None:
        for item in self.ledger.inbox.of_source(INBOX_SOURCE):
            if item.key not in (_FAILURE_KEY, _key(item.key.partition(" ")[0], faults)):
                self.ledger.inbox.close(INBOX_SOURCE, item.key)


class _HandedOver(WorkFailed):
    """A failure that is already in the inbox, and so needs no notice."""


def _key(subject: str, faults: list[Fault]) -> str:
    return " ".join([subject, *sorted(fault.model for fault in faults)])


def survey_maintenance(workspace: Workspace, agenda: Agenda) -> Maintenance:
    agenda.update_inbox([item := Maintenance(workspace)], INBOX_SOURCE, _FAILURE_KEY)
    return item


def latest_report(ledger: Ledger) -> MaintenanceReport:
    return MaintenanceReport.model_validate(ledger.records.get(WORK, "report"))
