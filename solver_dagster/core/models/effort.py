"""How hard a model is asked to think: what was wanted, as far as that model takes it."""

import re

from solver_dagster.core.models.client import REJECTED, ModelRefused

_GPT_VERSION = re.compile(r"gpt-(\d)(?!\d)(?:\.(\d+))?")
_THINKS_LEAST_BY_DEFAULT = re.compile(r"gemini-(?![12]\b).*flash-lite")
_ABOUT_EFFORT = re.compile(
    r"(?i)reasoning.?effort|reasoning is mandatory|thinking( is not|.level)|not support thinking"
)


class EffortRefused(ModelRefused):
    """The model may take the request with the effort `instead`, where None is its own default."""

    def __init__(self, message: str, instead: str | None) -> None:
        super().__init__(message, reason=REJECTED)
        self.instead = instead


def effort_for(model: str, wanted: str | None, *, tools: bool) -> str | None:
    """What is known to work, so that no request is spent on finding it out."""
    if _THINKS_LEAST_BY_DEFAULT.search(model):  # A router puts the maker's name first.
        return wanted or "high"
    if tools and (named := _GPT_VERSION.match(model)):
        # OpenAI's chat completions take tools or an effort. From 5.6 on, its default counts as one.
        version = int(named[1]), int(named[2] or 0)
        if version >= (5, 6):
            return "none"
        if version >= (5, 4) and wanted != "none":
            return None
    return wanted


def rejection(said: str) -> ModelRefused:
    """For a request that the provider found fault with, in these words."""
    message = f"the request was rejected ({said})"
    if _ABOUT_EFFORT.search(said):
        return EffortRefused(message, "none" if "to 'none'" in said else None)
    return ModelRefused(message, reason=REJECTED)
