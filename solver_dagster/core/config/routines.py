"""Duties and scheduled tasks, and the limits of the tool loop that runs them."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, field_validator

from solver_dagster.core.config.duration import Duration, Period
from solver_dagster.core.config.section import Section, Text

LEGACY_ENCODING = "windows-1252"


def _check_pattern(pattern: str) -> str:
    from pathspec import GitIgnoreSpec  # Every command loads the settings, and few have a pattern.

    try:
        GitIgnoreSpec.from_lines([pattern])
    except ValueError:
        raise ValueError("must be a pattern as in .gitignore, such as src/ or docs/*.md") from None
    return pattern


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("must be an encoding, such as windows-1250 or shift_jis") from None
    return name


def _as_it_is_meant(pattern: object) -> object:
    """In a .gitignore, `./a.csv` and Windows' `in\\a.csv` would match nothing."""
    if not isinstance(pattern, str):
        return pattern
    return re.sub(r"^\s*(!?)\./", r"\1/", re.sub(r"\\(?=[\w*])", "/", pattern))


def one_is_a_list(given: object) -> object:
    return [given] if isinstance(given, str) else given


Pattern = Annotated[Text, AfterValidator(_check_pattern)]
Patterns = Annotated[
    tuple[Annotated[Pattern, BeforeValidator(_as_it_is_meant)], ...], BeforeValidator(one_is_a_list)
]
Command = Annotated[Text, StringConstraints(pattern=r"^[^\x00]+$")]


class AgentLimits(Section):
    """Of one conversation. A step is one model request and the tool calls in its reply."""

    max_steps: int = Field(default=12, ge=1, le=1000)
    max_time: Duration = timedelta(minutes=15)
    max_command_time: Duration = timedelta(minutes=1)
    max_result_characters: int = Field(default=20_000, ge=500)
    max_output_characters: int = Field(default=300_000, ge=500)
    legacy_encoding: Annotated[str, AfterValidator(_check_encoding)] = LEGACY_ENCODING
    """Of the files that are not UTF-8 and have no byte-order mark."""


class RoutineSettings(AgentLimits):
    failures_before_inbox: int = Field(default=3, ge=1)
    kept_runs: int = Field(default=1000, ge=1)


class DutySettings(RoutineSettings):
    max_notes: int = Field(default=100, ge=1)
    max_note_characters: int = Field(default=1000, ge=1)
    remembered_answers: int = Field(default=20, ge=1)
    max_folder_files: int = Field(default=100_000, ge=1)
    max_folder_bytes: int = Field(default=20_000_000_000, ge=1)
    max_changed_bytes: int = Field(default=2_000_000_000, ge=1)
    keep_changes: Period = timedelta(days=30)


class AutomationSettings(RoutineSettings):
    enabled: bool = False
    folder: Text = "automations"
    models: dict[str, Text] = Field(default_factory=dict)
    reveal: Patterns = ()

    @field_validator("models", mode="before")
    @classmethod
    def _rejoin_dotted_names(cls, table: object) -> object:
        """TOML reads an unquoted `gpt-5.5` as the key `5` in a table `gpt-5`."""
        if not isinstance(table, dict) or not any(isinstance(v, dict) for v in table.values()):
            return table
        joined = {}
        for name, value in table.items():
            if isinstance(value, dict):
                joined.update({f"{name}.{rest}": model for rest, model in value.items()})
            else:
                joined[name] = value
        return cls._rejoin_dotted_names(joined)

    def model_for(self, name: str) -> str:
        """The model that answers for a manifest that names `name`."""
        return self.models.get(name, name)
