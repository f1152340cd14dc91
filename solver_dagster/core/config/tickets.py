"""Jira tickets that become pull requests."""

from datetime import timedelta
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from solver_dagster.core.config.duration import Duration
from solver_dagster.core.config.models import ModelName, Patience
from solver_dagster.core.config.off_peak import Flexible
from solver_dagster.core.config.repository import BranchName, GitHubRepo, RemoteAddress
from solver_dagster.core.config.routines import (
    AgentLimits,
    Command,
    Pattern,
    Patterns,
    one_is_a_list,
)
from solver_dagster.core.config.section import Address, Section, Text

OTHER_CATEGORY = "other"

_CATEGORIES = {
    "bug_fix": "Existing code gives a wrong result or fails, and the right behaviour is stated.",
    "small_feature": "A small addition to existing code, with its behaviour stated.",
    "tests": "Add or correct automated tests.",
    "documentation": "Add or correct documentation or comments.",
}


ProjectKey = Annotated[str, StringConstraints(to_upper=True, pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]


class JiraSettings(Patience):
    base_url: Address | None = None
    email: Text | None = None
    jql: Text | None = None
    poll_every: Duration = timedelta(minutes=2)
    timeout_seconds: float = Field(default=15, gt=0, le=3600)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.base_url or self.email or self.jql) and not (self.base_url and self.email):
            raise ValueError("needs both `base_url` and `email`")
        return self


class ProjectSettings(Section):
    """The one repository that a Jira project's tickets may change, and how."""

    remote: RemoteAddress
    repo: GitHubRepo | None = None
    branch: BranchName | None = None
    paths: tuple[Pattern, ...] = Field(min_length=1)
    checks: tuple[Command, ...] = Field(min_length=1)
    setup: Annotated[tuple[Command, ...], BeforeValidator(one_is_a_list)] = ()
    ignore: tuple[Pattern, ...] = ("__pycache__/", ".*_cache/", "node_modules/", "/target/")
    readable: tuple[Text, ...] = ()
    reveal: Patterns = ()
    require_proof: bool = True


class TicketSettings(AgentLimits):
    projects: dict[ProjectKey, ProjectSettings] = Field(default_factory=dict)
    statuses: tuple[Text, ...] = ("To Do",)
    label: Text | None = None
    categories: dict[Text, Text] = Field(default=_CATEGORIES, min_length=1, max_length=100)
    min_confidence: float = Field(default=0.5, ge=0, le=1)
    model: ModelName | None = None
    attempts: int = Field(default=3, ge=1, le=10)
    max_steps: int = Field(default=30, ge=1, le=1000)
    max_command_time: Duration = timedelta(minutes=5)
    max_setup_time: Duration = timedelta(minutes=15)
    max_changed_files: int = Field(default=50, ge=1)
    max_changed_bytes: int = Field(default=2_000_000, ge=1)
    max_deferrals: int = Field(default=5, ge=0, le=10)
    flexible: Flexible | None = None
    flexible_label: Text | None = None

    @field_validator("categories")
    @classmethod
    def _leave_room_for_other(cls, categories: dict[str, str]) -> dict[str, str]:
        if OTHER_CATEGORY in categories:
            raise ValueError(f"must not hold `{OTHER_CATEGORY}`, which stands for none of them")
        return categories
