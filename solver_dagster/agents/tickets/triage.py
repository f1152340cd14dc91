"""Two narrow questions for Jev. Its answers can stop an attempt, and allow nothing."""

import json
from typing import Any

from pydantic import BaseModel

from solver_dagster.agents.tickets.rules import HandOff
from solver_dagster.agents.tickets.ticket import Ticket
from solver_dagster.core.config.secrets import read_secret, redact
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.tickets import OTHER_CATEGORY, TicketSettings

_INFORMATION = {
    "enough": "It says what is wrong or wanted, so that one could tell when it is done.",
    "not_enough": "A programmer would have to ask its author before starting.",
}


class Answer(BaseModel, frozen=True):
    choice: str
    confidence: float
    probabilities: dict[str, float]


class Triage(BaseModel, frozen=True):
    """Either `skipped` says why Jev was not asked, or the other fields are set."""

    skipped: str | None = None
    model: str | None = None
    information: Answer | None = None
    category: Answer | None = None

    def __str__(self) -> str:
        if self.information is None or self.category is None:
            return f"skipped ({self.skipped})"
        answers = (self.information, self.category)
        return ", ".join(f"{answer.choice} ({answer.confidence:.2f})" for answer in answers)


def ask_jev(ticket: Ticket, settings: Settings) -> Triage:
    """With no key, triage is skipped. With one, a Jev that cannot answer defers the ticket."""
    from solver_dagster.core.models.jev import KEY_VARIABLE, ChoiceQuestion, Jev  # Slow to import.

    if read_secret(KEY_VARIABLE) is None:
        return Triage(skipped=f"{KEY_VARIABLE} is not set")
    categories = settings.tickets.categories | {OTHER_CATEGORY: "None of the others."}
    state: dict[str, Any] = json.loads(redact(json.dumps(ticket.content)))
    answers = Jev(settings.jev).ask(
        state,
        {
            "information": ChoiceQuestion(
                "Does this ticket hold enough information for a programmer with the code at hand?",
                _INFORMATION,
            ),
            "category": ChoiceQuestion("Which kind of work does this ticket ask for?", categories),
        },
    )
    choices = {name: choice.model_dump() for name, choice in answers.choices.items()}
    return Triage.model_validate({"model": answers.model, **choices})


def heed(triage: Triage, settings: TicketSettings) -> None:
    information, category = triage.information, triage.category
    if information is None or category is None:
        return
    if information.choice != "enough" or information.confidence < settings.min_confidence:
        raise HandOff(
            "The ticket does not seem to say enough. Please state what happens now, what should "
            "happen, and where.",
            reason="unclear",
        )
    if category.choice not in settings.categories or category.confidence < settings.min_confidence:
        raise HandOff(
            f"The ticket does not seem to be one of: {', '.join(settings.categories)}.",
            reason="unsupported_category",
        )
