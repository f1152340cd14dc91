"""The whole of `solver.toml`."""

from datetime import date, timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from solver_dagster.core.config.checks import (
    LEETCODE_RUST,
    JudgeSettings,
    QualitySettings,
    RustVersion,
    SandboxSettings,
    SonarSettings,
)
from solver_dagster.core.config.cron import check_cron
from solver_dagster.core.config.duration import Period
from solver_dagster.core.config.models import (
    JevSettings,
    MaintenanceSettings,
    ModelSettings,
    ProviderSettings,
)
from solver_dagster.core.config.off_peak import Flexible
from solver_dagster.core.config.repository import GitHubSettings, RepositorySettings
from solver_dagster.core.config.routines import AutomationSettings, DutySettings
from solver_dagster.core.config.section import Address, Choice, Section, VariableName, ZoneName
from solver_dagster.core.config.tickets import JiraSettings, TicketSettings


class ScheduleSettings(Section):
    start: date = Field(default=date(2026, 12, 1), ge=date(2000, 1, 1))
    cron: Annotated[str, AfterValidator(check_cron)] = "17 4 * * *"
    days: bool = True
    look_back_days: int = Field(default=30, ge=0, le=3660)
    timezone: ZoneName = "UTC"
    sensor_seconds: int = Field(default=30, ge=1)
    flexible: Flexible | None = None
    keep_runs: Period = timedelta(days=90)


class LeetCodeSettings(Section):
    url: Address = "https://leetcode.com/graphql"
    source: Choice[Literal["sequence", "daily", "queue"]] = "sequence"
    timeout_seconds: float = Field(default=30, gt=0)
    retries: int = Field(default=2, ge=0, le=10)
    retry_seconds: float = Field(default=1, ge=0)
    rust_version: RustVersion = LEETCODE_RUST


class LedgerSettings(Section):
    url_env: VariableName | None = None
    lease_seconds: int = Field(default=120, ge=5, le=3600)


class WebhookSettings(Section):
    url: Address | None = None
    url_env: VariableName | None = None
    summaries: bool = False
    format: Choice[Literal["json", "text"]] | None = None

    @property
    def configured(self) -> bool:
        return bool(self.url or self.url_env)


class Settings(Section):
    schedule: ScheduleSettings = ScheduleSettings()
    leetcode: LeetCodeSettings = LeetCodeSettings()
    model: ModelSettings = ModelSettings()
    providers: dict[str, ProviderSettings] = Field(default_factory=dict)
    jev: JevSettings = JevSettings()
    judge: JudgeSettings = JudgeSettings()
    sandbox: SandboxSettings = SandboxSettings()
    quality: QualitySettings = QualitySettings()
    sonar: SonarSettings = SonarSettings()
    repository: RepositorySettings = RepositorySettings()
    github: GitHubSettings = GitHubSettings()
    ledger: LedgerSettings = LedgerSettings()
    webhook: WebhookSettings = WebhookSettings()
    duties: DutySettings = DutySettings()
    automations: AutomationSettings = AutomationSettings()
    maintenance: MaintenanceSettings = MaintenanceSettings()
    jira: JiraSettings = JiraSettings()
    tickets: TicketSettings = TicketSettings()

    @model_validator(mode="after")
    def _sonar_can_scan(self) -> Self:
        if self.sonar.configured and (language := self.repository.language) != "rust":
            raise ValueError(
                f"Sonar checks only Rust, and `language` is {language}; remove [sonar]"
            )
        return self
