"""The judge's limits."""

from typing import Annotated

from pydantic import Field

from solver_dagster.config.section import Section

CpuSeconds = Annotated[float, Field(gt=0, le=600)]
"""On the reference machine. A slower one gets proportionally more."""


class JudgeSettings(Section):
    allow_examples_only: bool = False
    input_seconds: CpuSeconds = 2
    max_input_seconds: CpuSeconds = 0.5
    max_total_seconds: CpuSeconds = 0.6
    seconds_per_megabyte: float = Field(default=0.5, ge=0, le=60)
    memory_mb: int = Field(default=512, ge=16, le=65_536)
