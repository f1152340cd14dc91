"""Handing jobs to an exam in the sandbox, and reading what it made of them."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from solver_dagster.core.sandbox import (
    GIB,
    MIB,
    Limits,
    Sandbox,
    python,
    read_result,
    temporary_scratch,
)
from solver_dagster.core.text import plain

_HARNESS = Path(__file__).with_name("harness.py")
_RESULTS_BYTES = 48 * MIB
_LIMITS = Limits(
    cpu_seconds=180,
    wall_seconds=600,
    memory_bytes=2048 * MIB,
    file_bytes=_RESULTS_BYTES,
    stack_bytes=256 * MIB,
    processes=16,
)


@dataclass(frozen=True)
class Batch:
    """Jobs of one task. Those left when the CPU seconds or the bytes are used up are not done.

    The tasks `small` and `large` try inputs that the exam was not written for, so there
    `reference` may run only so many lines. With `long_bytes`, it is timed instead on long inputs up
    to that length, and left alone on longer ones; its last `long_spare_seconds` are for the exam's
    own inputs. `fast` answers until it has had `fast_bytes` of input, and after that while more
    than `fast_spare_seconds` of its seconds are left.
    """

    task: Literal["generate", "valid", "answer", "check", "small", "large"]
    jobs: list[dict[str, Any]]
    job_seconds: float = 5
    total_seconds: float = 20
    total_bytes: int = 8 * MIB
    with_check: bool = True
    job_steps: int | None = None
    total_steps: int = 1
    reference_seconds: float = 3
    long_bytes: int | None = None
    long_seconds: float = 0
    long_spare_seconds: float = 0
    fast_bytes: int = 0
    fast_seconds: float = 4
    fast_spare_seconds: float | None = None
    memory_bytes: int = GIB
    max_hangs: int | None = None


class JobResult(BaseModel, frozen=True):
    """How far one job got. `hung` covers every way of not coming back, not only time."""

    line: str | None = None
    repeated: bool = False
    valid: bool | None = None
    expected: Any = None
    seconds: float | None = None
    """The CPU time of `reference`, on a generated input."""
    accepted: bool | None = None
    error: str | None = None
    hung: bool = False
    fast: Any = None
    fast_error: str | None = None
    gave_up: bool = False


class _Loaded(BaseModel):
    functions: frozenset[str] = frozenset()
    error: str | None = None


@dataclass(frozen=True)
class ExamOutput:
    """`records` has one for every job: those that were not reached are `NOT_REACHED`."""

    functions: frozenset[str]
    error: str | None
    records: dict[str, list[JobResult]]


NOT_REACHED = JobResult(error="the exam had used up its time", hung=True)


@dataclass(frozen=True)
class ExamRunner:
    sandbox: Sandbox
    python_source: str
    also_valid: str = ""
    """The source of a second exam, whose `valid` has to allow an input too."""

    def run(self, batches: Mapping[str, Batch]) -> ExamOutput:
        interpreter, libraries = python()
        request = {name: vars(batch) for name, batch in batches.items()}
        with temporary_scratch() as scratch:
            shutil.copyfile(_HARNESS, scratch / _HARNESS.name)
            (scratch / "exam.py").write_text(plain(self.python_source), encoding="utf-8")
            (scratch / "second.py").write_text(plain(self.also_valid), encoding="utf-8")
            (scratch / "request.json").write_bytes(to_json(request))
            finished = self.sandbox.run(
                [interpreter, "-BPSs", _HARNESS.name],
                scratch=scratch,
                limits=_LIMITS,
                readable=libraries,
                env={"PYTHONHASHSEED": "0"},
            )
            try:
                loaded = _Loaded.model_validate_json(read_result(scratch, "loaded.json", MIB))
            except ValidationError:
                loaded = _Loaded(error=f"importing it did not finish; Python {finished.ending}")
            records = {name: _read(scratch, name, len(batches[name].jobs)) for name in batches}
        stopped = f"it {finished.ending}" if finished.limit else None
        return ExamOutput(loaded.functions, stopped or loaded.error, records)


def _read(scratch: Path, name: str, count: int) -> list[JobResult]:
    lines = read_result(scratch, f"{name}.jsonl", _RESULTS_BYTES).split(b"\n", count)[:-1]
    return [*map(_record, lines), *[NOT_REACHED] * (count - len(lines))]


def _record(line: bytes) -> JobResult:
    try:
        return JobResult.model_validate_json(line)
    except ValidationError:
        return JobResult(
            error="it gave a value that is nested too deeply or cannot be read as JSON"
        )
