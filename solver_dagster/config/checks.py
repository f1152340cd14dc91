"""The sandbox and the quality gates."""

from pydantic import Field

from solver_dagster.config.section import Section


class SandboxSettings(Section):
    enabled: bool = True


class QualitySettings(Section):
    min_coverage: float = Field(default=80, ge=0, le=100)


class SonarSettings(Section):
    organization: str | None = None
    project_key: str | None = None
