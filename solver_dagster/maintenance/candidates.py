"""Which models in a catalogue could stand in for another. Their names are all there is to go by."""

import re

from solver_dagster.config.models import is_model_name
from solver_dagster.models.client import Listing
from solver_dagster.models.providers import family

_NOT_FOR_CODE = {
    *("audio", "computer", "embedding", "image", "live", "realtime"),
    *("robotics", "search", "transcribe", "tts"),
}
_UNSTABLE = {"exp", "experimental", "latest", "preview"}
_VERSION = re.compile(r"v?([0-9]+(?:\.[0-9]+)*)")


def candidates_for(model: str, listing: Listing) -> list[str]:
    """Best first: stable before preview, the same tier before another, newer before older."""
    usable = {
        name
        for name in listing.models
        if is_model_name(name)
        and family(name) == family(model)
        and name not in listing.provider.models
        and not _words(name) & _NOT_FOR_CODE
    }
    tier = _words(model) - _UNSTABLE

    def merit(name: str) -> tuple[bool, int, list[int]]:
        words = _words(name)
        return not words & _UNSTABLE, -len((words - _UNSTABLE) ^ tier), _version(name)

    return sorted(sorted(usable), key=merit, reverse=True)


def _words(name: str) -> set[str]:
    return {part for part in name.lower().split("-") if not _VERSION.fullmatch(part)}


def _version(name: str) -> list[int]:
    found = next(filter(None, map(_VERSION.fullmatch, name.split("-"))), None)
    return [int(number) for number in found[1].split(".")] if found else []
