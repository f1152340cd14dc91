"""One `automation.toml`. Errors start with `toml:` for syntax and `manifest:` for the contract."""

import math
import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, field_validator

from solver_dagster.agents.routines.ids import check_id
from solver_dagster.agents.routines.recurrence import Recurrence, parse_recurrence
from solver_dagster.core.config.files import read_text, validate
from solver_dagster.core.config.off_peak import Flexible
from solver_dagster.core.config.section import Text
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import WorkKey

KIND = "automation"
MANIFEST_NAME = "automation.toml"
ACTIVE, PAUSED = "ACTIVE", "PAUSED"

_STATUSES = (ACTIVE, PAUSED, "INACTIVE", "DISABLED", "ARCHIVED", "DELETED")
_YEAR_3000_IN_SECONDS = 32_503_680_000


class Manifest(BaseModel):
    """Codex adds keys over time, so unknown ones are no error."""

    model_config = ConfigDict(extra="allow", frozen=True, coerce_numbers_to_str=True)

    version: int = Field(default=1, ge=1, le=1)
    id: Text
    kind: str = "cron"
    name: str = ""
    prompt: str
    status: str = PAUSED
    rrule: str
    model: str = ""
    reasoning_effort: str = ""
    execution_environment: str = "local"
    created_at: int | None = Field(default=None, ge=0, lt=_YEAR_3000_IN_SECONDS * 1000)
    updated_at: int | None = None
    cwds: tuple[str, ...] = ()
    employee_id: str = ""
    flexible: Flexible | None = None

    @field_validator("prompt", "rrule")
    @classmethod
    def _not_blank(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("is empty")
        return text

    @field_validator("id", "status", "model", "reasoning_effort")
    @classmethod
    def _trimmed(cls, word: str) -> str:
        return word.strip()

    @field_validator("status")
    @classmethod
    def _known(cls, status: str) -> str:
        """A misspelt ACTIVE would otherwise never fire, and never say why."""
        if status.upper() not in _STATUSES:
            raise ValueError(f"must be {ACTIVE} to fire or {PAUSED} to rest, not {status[:40]!r}")
        return status

    @field_validator("created_at", "updated_at", mode="before")
    @classmethod
    def _as_a_whole_number(cls, moment: object) -> object:
        if isinstance(moment, float) and math.isfinite(moment):
            return int(moment)
        return int(moment.timestamp() * 1000) if isinstance(moment, datetime) else moment

    @property
    def is_active(self) -> bool:
        return self.status.upper() == ACTIVE

    @property
    def created(self) -> datetime | None:
        if not self.created_at:
            return None
        # Codex writes milliseconds. Too few of them for any date after 1971 are seconds.
        per_second = 1 if self.created_at < _YEAR_3000_IN_SECONDS else 1000
        return datetime.fromtimestamp(self.created_at // per_second, UTC)


@dataclass(frozen=True)
class Task:
    path: Path
    manifest: Manifest
    recurrence: Recurrence

    @property
    def id(self) -> str:
        """The folder's name, which is unique where the manifest's `id` need not be."""
        return self.path.parent.name

    @property
    def work(self) -> WorkKey:
        return WorkKey(KIND, self.id)


def read_task(path: Path, zone: ZoneInfo) -> Task:
    table = read_table(path)
    try:
        manifest = validate(Manifest, table, origin=path)
        check_id(manifest.id)
        check_id(path.parent.name)
    except BadInput as error:
        raise manifest_error(str(error)) from error
    try:
        return Task(path, manifest, parse_recurrence(manifest.rrule, zone, manifest.created))
    except ValueError as error:
        raise manifest_error(f"{path}: `rrule`: {error}") from error


def read_table(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except BadInput as error:
        raise BadInput(f"toml: {error}", reason="bad_toml") from error
    except (ValueError, RecursionError) as error:
        raise BadInput(f"toml: {path}: {error}", reason="bad_toml") from error


def manifest_error(message: str, reason: str = "bad_manifest") -> BadInput:
    return BadInput(f"manifest: {message}", reason=reason)
