"""`duties/<id>.toml`."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo

import tomlkit
from pydantic import AfterValidator, field_validator, model_validator

from solver_dagster.agents.routines.ids import (
    Broken,
    check_id,
    find_id,
    misnamed,
    real_folder,
    visible_entries,
)
from solver_dagster.agents.routines.recurrence import Recurrence, next_time, parse_recurrence
from solver_dagster.agents.tools.hidden import IS_HIDDEN, Hidden
from solver_dagster.core import clock
from solver_dagster.core.config.duration import Period, format_duration
from solver_dagster.core.config.files import read_toml, replace_file, validate
from solver_dagster.core.config.models import ModelName
from solver_dagster.core.config.off_peak import Flexible
from solver_dagster.core.config.routines import Command, Patterns, one_is_a_list
from solver_dagster.core.config.section import Section, Text
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.sandbox.packages import check_requirement

KIND = "duty"

_ONCE_A = {"hourly": "hour", "daily": "day", "weekly": "week"}


def _check_department(name: str) -> str:
    try:
        return check_id(name)
    except BadInput:
        raise ValueError("must be a plain name; `directory` points a duty elsewhere") from None


def _check_product(path: str) -> str:
    path = posixpath.normpath(path) + "/" * path.endswith("/")
    if path.partition("/")[0] in ("", ".", "..") or path.endswith("/") or not path.isprintable():
        raise ValueError("must name a file in the duty's folder, such as report.md or out/*.csv")
    return path


class DutyFile(Section):
    bot: Text
    department: Annotated[str, AfterValidator(_check_department)]
    directory: Text | None = None
    what: Text
    rules: str = ""
    escalate_when: str = ""
    every: Period | None = None
    rrule: Text | None = None
    model: ModelName | None = None
    flexible: Flexible | None = None
    produces: tuple[Annotated[Text, AfterValidator(_check_product)], ...] = ()
    may_change: Patterns = ()
    protect: Patterns = ()
    checks: tuple[Command, ...] = ()
    reveal: Patterns = ()
    formulas: bool = False
    approve: bool = False
    packages: tuple[Annotated[Text, AfterValidator(check_requirement)], ...] = ()
    may_replace: Patterns = ()
    """The workbooks that it may write anew, whatever that loses."""

    @property
    def has_criteria(self) -> bool:
        return bool(self.produces or self.protect or self.is_confined)

    @property
    def is_confined(self) -> bool:
        """Whether it may change only what `produces` and `may_change` name."""
        return bool(self.checks) or "may_change" in self.model_fields_set

    @property
    def can_be_verified(self) -> bool:
        """A run that does nothing meets `protect` and `may_change`, so those show nothing."""
        return bool(self.produces or self.checks)

    @property
    def schedule(self) -> str:
        """When it runs, in words."""
        return (
            f"every {format_duration(self.every)}" if self.every else f"every time of {self.rrule}"
        )

    _one_is_a_list = field_validator("produces", "checks", "packages", mode="before")(one_is_a_list)

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if (self.every is None) == (self.rrule is None):
            raise ValueError('give one of `every`, such as "24h", and `rrule`, and not both')
        if self.checks and not (self.produces or "may_change" in self.model_fields_set):
            raise ValueError(
                "a duty with `checks` may change only what `produces` and `may_change` name, so "
                'add one of them, such as produces = ["report.md"] or may_change = ["done/"]'
            )
        if both := set(self.produces) & set(self.protect):
            raise ValueError(f"{min(both)} is in both `produces` and `protect`")
        if hidden := next(filter(Hidden(self.reveal).is_credential, self.produces), None):
            raise ValueError(f"`produces` has {hidden}, which {IS_HIDDEN}; list it in `reveal` too")
        return self

    @field_validator("every", mode="before")
    @classmethod
    def _as_a_length_of_time(cls, every: object) -> object:
        """People also say how often as `day`, `daily` and `every 2 hours`."""
        if not isinstance(every, str):
            return every
        words = re.sub(r"(?i)^\s*every", "", every).strip()
        return f"1 {_ONCE_A.get(words.lower(), words)}" if words.isalpha() else words

    @field_validator("every")
    @classmethod
    def _at_least_a_minute(cls, every: timedelta) -> timedelta:
        if every < timedelta(minutes=1):
            raise ValueError("must be at least a minute")
        return every

    @field_validator("bot", "directory")
    @classmethod
    def _one_line(cls, text: str) -> str:
        if not text.isprintable():
            raise ValueError("must be one line of printable characters")
        return text


@dataclass(frozen=True)
class Duty:
    id: str
    file: DutyFile
    folder: Path
    """Where it works, with links resolved."""
    at_home: bool
    """Whether that is in its department's folder. A link that leads out of it is not."""
    path: Path | None = None
    """Its own file."""
    recurrence: Recurrence | None = field(default=None, repr=False)
    saved_at: datetime | None = field(default=None, repr=False)

    @property
    def work(self) -> WorkKey:
        return WorkKey(KIND, self.id)

    def turn_after(self, moment: datetime) -> datetime | None:
        """None once an `rrule` has run out."""
        if self.file.every:
            return moment + self.file.every
        return next_time(self.recurrence, moment) if self.recurrence else None


def duty_ids(workspace: Workspace) -> list[str]:
    """As they are spelt on disk, whether or not the file loads."""
    return list(_paths(workspace))


def read_duty(workspace: Workspace, duty_id: str) -> Duty:
    paths = _paths(workspace)
    return _read(workspace, paths[find_id(duty_id, paths, KIND)])


def read_duties(workspace: Workspace) -> list[Duty | Broken]:
    """In the order of their ids. One broken file stops nothing else."""
    found: list[Duty | Broken] = []
    for name, path in _paths(workspace).items():
        try:
            found.append(_read(workspace, path))
        except BadInput as error:
            found.append(Broken.of(name, error))
    taken = {each.id for each in found}
    for path in visible_entries(workspace.root / "duties"):
        if (meant := misnamed(path)) is not None and meant not in taken:
            found.append(Broken.stray(path.name, path, path.with_name(f"{meant}.toml")))
    return found


def write_duty(workspace: Workspace, duty_id: str, keys: Mapping[str, object]) -> tuple[Path, Duty]:
    """Also makes its folder, for its files to be put in, unless that needs `solver allow`."""
    path = workspace.root / "duties" / f"{check_id(duty_id)}.toml"
    _recurrence(workspace, validate(DutyFile, keys, origin="the new duty"), "the new duty")
    if path.exists():
        raise BadInput(f"{path} already exists; edit it, or choose another id")
    replace_file(path, tomlkit.dumps(keys))
    if (duty := _read(workspace, path)).at_home:
        duty.folder.mkdir(parents=True, exist_ok=True)
    return path, duty


def _paths(workspace: Workspace) -> dict[str, Path]:
    entries = visible_entries(workspace.root / "duties")
    return {
        path.stem: path for path in entries if path.suffix.lower() == ".toml" and path.is_file()
    }


def _read(workspace: Workspace, path: Path) -> Duty:
    file = validate(DutyFile, read_toml(path), origin=path)
    home = workspace.root.resolve() / "departments" / file.department
    folder = real_folder(workspace, file.directory or str(home))
    saved_at = min(datetime.fromtimestamp(path.stat().st_mtime, UTC), clock.now())
    recurrence = _recurrence(workspace, file, path, saved_at)
    at_home = folder.is_relative_to(home)
    return Duty(check_id(path.stem), file, folder, at_home, path, recurrence, saved_at)


def _recurrence(
    workspace: Workspace, file: DutyFile, origin: object, saved_at: datetime | None = None
) -> Recurrence | None:
    if file.rrule is None:
        return None
    try:
        recurrence = parse_recurrence(file.rrule, ZoneInfo(workspace.settings.schedule.timezone))
    except ValueError as error:
        raise BadInput(f"{origin}: `rrule`: {error}") from None
    if next_time(recurrence, saved_at or clock.now()) is None:
        raise BadInput(f"{origin}: `rrule` names no time that is still to come")
    return recurrence
