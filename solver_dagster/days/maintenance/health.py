"""Which of the configured models still exist and may be used, and which could replace one."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel

from solver_dagster.core.config.models import is_model_name
from solver_dagster.core.errors import QuotaSpent, Unavailable
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.models.client import NO_QUOTA, REJECTED, RETIRED, Listing
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.messages import Request, UserMessage
from solver_dagster.core.models.providers import family

LISTING_CAVEAT = "Being listed does not prove that a model is free to use: check its price."
PROBES = WorkKey("maintenance", "probes")
REFUSALS = {RETIRED: "is retired", NO_QUOTA: "has no quota", REJECTED: "rejects the request"}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Presence:
    provider: str
    model: str
    listed: bool


class Fault(BaseModel, frozen=True):
    """A configured model that cannot be relied on. `why` goes on from its name."""

    provider: str
    model: str
    why: str


def presences(listings: Iterable[Listing]) -> list[Presence]:
    return [
        Presence(listing.provider.name, model, model in listing.models)
        for listing in listings
        for model in listing.provider.models
    ]


def find_faults(gateway: Gateway, listings: Iterable[Listing]) -> list[Fault]:
    return [
        Fault(provider=presence.provider, model=presence.model, why=why)
        for presence in presences(listings)
        if (why := _probe(presence, partial(gateway.ask, work=PROBES)))
    ]


def is_gone(gateway: Gateway, presence: Presence) -> bool:
    """Spends a request only on a model that is not listed."""
    return not presence.listed and _probe(presence, gateway.ask_afresh) is not None


def _probe(presence: Presence, ask: Callable[..., object]) -> str | None:
    """Why the model cannot be used. Only a request tells.

    A catalogue lists models that are closed to this project, and leaves out names that work, such
    as Azure's deployments and Ollama's names without `:latest`.
    """
    logger.info("Trying %s", presence.model)
    request = Request("", [UserMessage("Reply with the word: ready")], model=presence.model)
    try:
        ask(request, step=presence.model)
    except QuotaSpent:
        return None  # A quota that can be spent is there again tomorrow.
    except Unavailable as failure:
        if not presence.listed and failure.reason in (RETIRED, REJECTED):
            return "is no longer listed"
        if failure.reason not in (RETIRED, NO_QUOTA):
            raise
        return REFUSALS[failure.reason]
    return None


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
