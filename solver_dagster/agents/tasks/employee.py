"""An employee's schedule, written out as paused manifests."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

import tomlkit
from pydantic import BaseModel, ConfigDict, Field

from solver_dagster.agents.routines.ids import check_id, visible_entries
from solver_dagster.agents.routines.recurrence import parse_recurrence
from solver_dagster.agents.tasks.manifest import MANIFEST_NAME, PAUSED
from solver_dagster.core.config.files import read_text, read_toml, replace_file, validate
from solver_dagster.core.config.section import Text
from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import decode, plain

MAX_TASKS = 1000

Change = Literal["written", "unchanged", "kept", "left_over"]


class _Table(BaseModel):
    """Other keys, such as an employee's role, are not the schedule's business."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class ScheduleEntry(_Table):
    name: Text
    prompt: Text
    rrule: Text


class Employee(_Table):
    id: Text
    name: str | None = None
    model: str | None = None
    schedule: list[ScheduleEntry] = Field(max_length=MAX_TASKS)


@dataclass(frozen=True)
class Written:
    path: Path
    change: Change


def read_employee(path: Path) -> Employee:
    is_json = path.suffix.lower() == ".json" or read_text(path).lstrip().startswith("{")
    employee = validate(Employee, _read_json(path) if is_json else read_toml(path), origin=path)
    check_id(employee.id)
    for index, task in enumerate(employee.schedule):
        check_id(_task_id(employee, index))
        try:
            parse_recurrence(task.rrule, ZoneInfo("UTC"))
        except ValueError as error:
            raise BadInput(f"{path}: `schedule.{index}.rrule`: {error}") from error
    return employee


def write_schedule(employee: Employee, out: Path, *, force: bool = False) -> list[Written]:
    """Only `force` replaces a manifest that was edited. Nothing is ever deleted."""
    written = []
    for index in range(len(employee.schedule)):
        path = out / _task_id(employee, index) / MANIFEST_NAME
        try:
            written.append(Written(path, _write(path, _render(employee, index), force=force)))
        except OSError as error:
            raise BadInput(f"cannot write {path}: {error.strerror}") from error
    dropped = {_task_id(employee, index) for index in range(len(written), MAX_TASKS)}
    left_over = (folder for folder in visible_entries(out) if folder.name in dropped)
    return written + [Written(folder / MANIFEST_NAME, "left_over") for folder in left_over]


def _read_json(path: Path) -> object:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON: {error}") from error


def _task_id(employee: Employee, index: int) -> str:
    return f"emp-{employee.id}-{index}"


def _render(employee: Employee, index: int) -> str:
    task = employee.schedule[index]
    table = {
        "version": 1,
        "id": _task_id(employee, index),
        "kind": "cron",
        "name": task.name,
        "prompt": task.prompt,
        "status": PAUSED,
        "rrule": task.rrule,
        "model": employee.model,
        "execution_environment": "local",
        "employee_id": employee.id,
        "employee_name": employee.name,
    }
    return _sealed(tomlkit.dumps({key: value for key, value in table.items() if value}))


def _sealed(body: str) -> str:
    """The checksum tells a manifest that a person edited from one that an older schedule wrote."""
    checksum = sha256(body.encode()).hexdigest()[:16]
    return f"# Written by `solver employee schedule` (checksum {checksum})\n{body}"


def _write(path: Path, text: str, *, force: bool) -> Change:
    if path.exists():
        present = plain(decode(path.read_bytes()))
        if present == text:
            return "unchanged"
        if not force and present != _sealed(present.partition("\n")[2]):
            return "kept"
    replace_file(path, text)
    return "written"
