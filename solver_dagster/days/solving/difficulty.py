"""Jev's opinion of how hard a problem is. It is recorded, and decides nothing."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from solver_dagster.core import clock
from solver_dagster.core.config.models import JevSettings
from solver_dagster.core.errors import SolverError
from solver_dagster.core.models.messages import Usage
from solver_dagster.problems.problem import Problem


class Level(NamedTuple):
    name: str
    band: str
    description: str


LEVELS = (
    Level("very-easy", "easy", "The statement can be followed step by step, with no insight."),
    Level("easy", "easy", "One common technique or data structure, with few edge cases."),
    Level("moderate", "medium", "A standard algorithm that has to be recognised and adapted."),
    Level("hard", "hard", "Several techniques combined, or an invariant that is not obvious."),
    Level("very-hard", "hard", "A rare algorithm or a deep insight, and intricate to get right."),
)

_QUESTION = "algorithmic_difficulty"
_INSTRUCTIONS = (
    "How hard is it to find and write a correct solution that is fast enough for the stated "
    "constraints? Judge the reasoning that it takes, not the length of the statement."
)
_LONGEST_STATEMENT = 30_000  # Characters, so within Jev's 32k tokens in any script.


class Assessment(BaseModel, frozen=True):
    """Either `why_not` or the score with its confidence and probabilities."""

    problem_id: str
    leetcode_difficulty: str
    requested_model: str
    assessed_at: str
    why_not: str | None = None
    model: str | None = None
    score: float | None = None
    confidence: float | None = None
    probabilities: list[float] = []
    usage: Usage = Usage()
    seconds: float = 0

    @property
    def available(self) -> bool:
        return self.why_not is None

    @property
    def level(self) -> Level | None:
        """The likeliest one."""
        if not self.available:
            return None
        return LEVELS[self.probabilities.index(max(self.probabilities))]

    @property
    def band(self) -> str | None:
        return self.level.band if self.level else None

    def document(self) -> dict[str, Any]:
        """As in `state/assessments/<id>.json`. With no opinion, `ai_difficulty` is null."""
        levels = [
            {"index": index, "name": level.name, "description": level.description}
            for index, level in enumerate(LEVELS)
        ]
        question = {"id": _QUESTION, "type": "score", "instructions": _INSTRUCTIONS}
        document = {
            "schema_version": 1,
            "problem_id": self.problem_id,
            "leetcode_difficulty": self.leetcode_difficulty,
            "provider": "TypeSafe",
            "requested_model": self.requested_model,
            "model": self.model,
            "question": question | {"levels": levels},
            "ai_difficulty": self._opinion(),
            "usage": {"input_tokens": self.usage.input, "output_tokens": self.usage.output},
            "elapsed_seconds": self.seconds,
            "assessed_at": self.assessed_at,
        }
        return document if self.available else document | {"unavailable": self.why_not}

    def _opinion(self) -> dict[str, Any] | None:
        if self.level is None:
            return None
        return {
            "score": self.score,
            "scale_max": len(LEVELS) - 1,
            "dominant_level": self.level.name,
            "dominant_band": self.level.band,
            "confidence": self.confidence,
            "probabilities": {str(index): share for index, share in enumerate(self.probabilities)},
            "legend": {str(index): level.description for index, level in enumerate(LEVELS)},
        }


def assess(problem: Problem, settings: JevSettings) -> Assessment:
    """Never raises: with no key, or Jev down, the assessment says so."""
    # Imported here so that reading a stored assessment does not load the SDK.
    from solver_dagster.core.models.jev import Jev, ScoreQuestion

    blank = Assessment(
        problem_id=problem.id,
        leetcode_difficulty=problem.difficulty,
        requested_model=settings.model,
        assessed_at=clock.stamp(clock.now()),
    )
    # LeetCode's own label is left out, so that the two opinions are independent.
    state = {"title": problem.title, "statement": problem.statement[:_LONGEST_STATEMENT]}
    question = ScoreQuestion(_INSTRUCTIONS, [level.description for level in LEVELS])
    try:
        answers = Jev(settings).ask(state, {_QUESTION: question})
    except SolverError as error:
        return blank.model_copy(update={"why_not": str(error)})
    found = {"model": answers.model, "usage": answers.usage, "seconds": answers.seconds}
    return blank.model_copy(update=found | answers.scores[_QUESTION].model_dump())
