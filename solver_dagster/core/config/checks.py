"""The sandbox, the judge's limits and the quality gates."""

import re
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from solver_dagster.core.config.section import Address, Section, Text

CpuSeconds = Annotated[float, Field(gt=0, le=600)]
"""On the reference machine. A slower one gets proportionally more."""

SONAR_US_HOST = "https://sonarqube.us"


class SandboxSettings(Section):
    enabled: bool = True


class QualitySettings(Section):
    min_coverage: float = Field(default=80, ge=0, le=100)
    test_seconds: float = Field(default=20, gt=0, le=3600)


class SonarSettings(Section):
    organization: Text | None = None
    project_key: Text | None = None
    host_url: Address = "https://sonarcloud.io"
    scanner: tuple[Text, ...] = Field(default=("sonar-scanner",), min_length=1)
    scan_timeout_seconds: float = Field(default=600, gt=0, le=86400)
    gate_timeout_seconds: float = Field(default=300, gt=0, le=86400)
    poll_seconds: float = Field(default=5, gt=0, le=60)

    @property
    def configured(self) -> bool:
        return self.project_key is not None

    @model_validator(mode="after")
    def _names_a_project(self) -> Self:
        if self.organization and not self.project_key:
            raise ValueError("needs project_key as well as organization, or Sonar would be skipped")
        return self


def _rust_version(written: object) -> str:
    """Not a bare number: TOML reads 1.90 as 1.9."""
    if not isinstance(written, str) or not re.fullmatch(r"1\.\d{1,3}(\.\d{1,3})?", written.strip()):
        raise ValueError('must be a Rust version in quotes, such as "1.88"')
    return written.strip()


RustVersion = Annotated[str, BeforeValidator(_rust_version)]
LEETCODE_RUST = "1.88"


class JudgeSettings(Section):
    allow_examples_only: bool = False
    input_seconds: CpuSeconds = 2
    max_input_seconds: CpuSeconds = 0.5
    max_total_seconds: CpuSeconds = 0.6
    seconds_per_megabyte: float = Field(default=0.5, ge=0, le=60)
    memory_mb: int = Field(default=512, ge=16, le=65_536)
