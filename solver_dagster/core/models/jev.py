"""TypeSafe's Jev, which answers narrow questions with probabilities instead of prose."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import typesafe_sdk as typesafe
from pydantic import BaseModel

from solver_dagster.core.config.models import JevSettings
from solver_dagster.core.config.secrets import read_secret
from solver_dagster.core.errors import BadKey, SolverError, Unavailable
from solver_dagster.core.models.messages import Usage
from solver_dagster.core.network import BoundedClient, Transient, with_retries
from solver_dagster.core.text import short_line

KEY_VARIABLE = "TYPESAFE_API_KEY"

_ROUNDING = 0.05  # Jev rounds each probability to two places.


@dataclass(frozen=True)
class ScoreQuestion:
    instructions: str
    levels: Sequence[str]
    """What each level means, from the lowest, which scores 0."""


@dataclass(frozen=True)
class ChoiceQuestion:
    instructions: str
    options: Mapping[str, str | None]
    """Each option's name, and when to pick it."""


class Score(BaseModel, frozen=True):
    score: float
    confidence: float
    probabilities: list[float]


class Choice(BaseModel, frozen=True):
    choice: str
    confidence: float
    probabilities: dict[str, float]


class Answers(BaseModel, frozen=True):
    """One checked answer for each question, under the question's name."""

    model: str
    scores: dict[str, Score]
    choices: dict[str, Choice]
    usage: Usage
    seconds: float


Questions = Mapping[str, ScoreQuestion | ChoiceQuestion]


class Jev:
    def __init__(self, settings: JevSettings) -> None:
        self._settings = settings

    def ask(self, state: Mapping[str, Any], questions: Questions) -> Answers:
        """Raises `BadKey` if the key is missing or refused, else `Unavailable` on any failure."""
        key = read_secret(KEY_VARIABLE)
        if key is None:
            raise BadKey(f"{KEY_VARIABLE} is not set")
        started = time.monotonic()
        reply = with_retries(
            lambda: self._send(key, state, questions),
            retries=self._settings.retries,
            pause_seconds=self._settings.retry_pause_seconds,
        )
        read, written = reply.usage.input_tokens or 0, reply.usage.output_tokens or 0
        return Answers(
            model=reply.model,
            scores={
                name: _score(name, question, reply.scores.get(name))
                for name, question in questions.items()
                if isinstance(question, ScoreQuestion)
            },
            choices={
                name: _choice(name, question, reply.choices.get(name))
                for name, question in questions.items()
                if isinstance(question, ChoiceQuestion)
            },
            usage=Usage(input=read, output=written, total=read + written),
            seconds=round(time.monotonic() - started, 3),
        )

    def _send(
        self, key: str, state: Mapping[str, Any], questions: Questions
    ) -> typesafe.SystemOneResponse:
        asked = {
            name: typesafe.Score(instructions=question.instructions, criteria=question.levels)
            if isinstance(question, ScoreQuestion)
            else typesafe.Choice(instructions=question.instructions, criteria=question.options)
            for name, question in questions.items()
        }
        # The SDK asks for a client of httpx2, httpx's twin; its own has no overall deadline.
        http: Any = BoundedClient("Jev", timeout_seconds=self._settings.timeout_seconds)
        try:
            with typesafe.TypeSafeClient(
                api_key=key,
                base_url=self._settings.base_url,
                model=self._settings.model,
                timeout=self._settings.timeout_seconds,
                retry=typesafe.RetryPolicy(max_retries=0),
                compression=False,
                http_client=http,
            ) as client:
                return client.system_one(dict(state), asked)
        except typesafe.TypeSafeError as error:
            raise _explain(error) from None


def _explain(error: typesafe.TypeSafeError) -> SolverError:
    said = short_line(str(error))
    match error:
        case typesafe.TypeSafeAuthenticationError() | typesafe.TypeSafePermissionDeniedError():
            return BadKey(f"Jev refused the key ({said}); check {KEY_VARIABLE}")
        case typesafe.TypeSafeRateLimitError(retry_after_ms=wait):
            message = f"Jev is limiting requests ({said})"
            return Transient(message, reason="rate_limited", wait_seconds=(wait or 0) / 1000)
        case typesafe.TypeSafeInternalServerError():
            return Transient(f"Jev is unavailable ({said})", reason="jev_unavailable")
        case typesafe.TypeSafeAPIResponseValidationError():
            return Unavailable(f"Jev's reply cannot be read ({said})", reason="jev_bad_answer")
    return Unavailable(f"Jev rejected the request ({said})", reason="jev_rejected")


def _score(name: str, question: ScoreQuestion, answer: typesafe.ScoreAnswer | None) -> Score:
    if answer is None:
        raise _bad_answer(name, "is missing")
    levels = range(len(question.levels))
    if not 0 <= answer.score <= levels[-1]:
        raise _bad_answer(name, f"has the score {answer.score}, outside 0 to {levels[-1]}")
    probabilities = _probabilities(name, answer, levels)
    return Score(score=answer.score, confidence=answer.confidence, probabilities=probabilities)


def _choice(name: str, question: ChoiceQuestion, answer: typesafe.ChoiceAnswer | None) -> Choice:
    if answer is None:
        raise _bad_answer(name, "is missing")
    if answer.choice not in question.options:
        raise _bad_answer(name, "is not one of the options")
    options = list(question.options)
    probabilities = dict(zip(options, _probabilities(name, answer, options), strict=True))
    return Choice(choice=answer.choice, confidence=answer.confidence, probabilities=probabilities)


def _probabilities(
    name: str, answer: typesafe.ScoreAnswer | typesafe.ChoiceAnswer, outcomes: Sequence[object]
) -> list[float]:
    """In the order of `outcomes`. The SDK checks only that they are numbers."""
    given: Mapping[Any, float] = answer.probabilities
    if not all(0 <= value <= 1 for value in (answer.confidence, *given.values())):
        raise _bad_answer(name, "has a confidence or probability outside 0 to 1")
    if not set(given) <= set(outcomes) or abs(sum(given.values()) - 1) > _ROUNDING:
        raise _bad_answer(name, "has probabilities that do not add up to 1 over what was asked")
    return [given.get(outcome, 0.0) for outcome in outcomes]


def _bad_answer(name: str, fault: str) -> Unavailable:
    return Unavailable(f"Jev's answer to `{name}` {fault}", reason="jev_bad_answer")
