"""The tools that only a duty has: `note`, `escalate` and `give_up`."""

import json
from typing import Any

from pydantic import Field, field_validator, model_validator

from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.notes import DoesNotFit, Notes
from solver_dagster.agents.duties.questions import ask
from solver_dagster.agents.routines.history import Run
from solver_dagster.agents.tools.tool import AgentTool, Allowance, Arguments, Refused, Stop
from solver_dagster.core.config.routines import DutySettings
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.text import shorten

ESCALATED, GAVE_UP = "escalated", "gave_up"
MAX_QUESTION_CHARACTERS = 4000
MAX_REFUSED_NOTES = 3


class Note(Arguments):
    key: str
    value: str = Field(description="Replaces the note with this key. An empty value forgets it.")

    @field_validator("value", mode="before")
    @classmethod
    def _take_any_value(cls, value: object) -> str:
        """If the same reply escalates, the model never hears that a note was refused."""
        if value is None:
            return ""
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Escalate(Arguments):
    question: str

    @model_validator(mode="before")
    @classmethod
    def _take_any_words(cls, given: dict[str, Any]) -> dict[str, str]:
        return _any_words(given, "question")


class GiveUp(Arguments):
    reason: str

    @model_validator(mode="before")
    @classmethod
    def _take_any_words(cls, given: dict[str, Any]) -> dict[str, str]:
        return _any_words(given, "reason")


def _any_words(given: dict[str, Any], key: str) -> dict[str, str]:
    """A malformed call must stop the duty too: the model saw a reason to."""
    return {key: str(given.get(key) or " ".join(str(value or "") for value in given.values()))}


def duty_tools(
    ledger: Ledger, duty: Duty, run: Run, limits: DutySettings, *, dry_run: bool = False
) -> list[AgentTool[Any]]:
    """They store at once, unless in a dry run, and calling one again changes nothing."""
    refused = 0

    def note(given: Note, _: Allowance) -> str:
        nonlocal refused
        try:
            if not dry_run:
                Notes(ledger, duty.work).write(given.key, given.value, limits)
        except DoesNotFit as fault:
            # Ending at the first would leave a duty whose notes are full no way to forget one.
            if (refused := refused + 1) < MAX_REFUSED_NOTES:
                raise Refused(str(fault)) from None
            raise Stop("notes_limit", f"{refused} notes did not fit: {fault}.") from None
        return "Noted." if given.value.strip() else "Forgotten."

    def escalate(given: Escalate, _: Allowance) -> str:
        question = given.question.strip() or f"The duty {duty.id} stopped without saying why."
        question = redact(shorten(question, MAX_QUESTION_CHARACTERS))
        raise Stop(ESCALATED, question if dry_run else ask(ledger, duty, run, question).question)

    def give_up(given: GiveUp, _: Allowance) -> str:
        raise Stop(GAVE_UP, shorten(given.reason.strip() or "It gave no reason.", 4000))

    return [
        AgentTool("note", "Remember something for later runs.", Note, note),
        AgentTool("escalate", "Stop, and ask a person one question.", Escalate, escalate),
        AgentTool("give_up", "Stop, because the work cannot be done.", GiveUp, give_up),
    ]
