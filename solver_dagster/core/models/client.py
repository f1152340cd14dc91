"""What the gateway needs of a provider's client, and how a client says that a model will not do."""

import re
from dataclasses import dataclass
from typing import Protocol

from solver_dagster.core.errors import BadKey, Unavailable
from solver_dagster.core.models.messages import Finish, Reply, Request, Usage
from solver_dagster.core.models.providers import Provider
from solver_dagster.core.network import Transient

RETIRED = "model_retired"
NO_QUOTA = "no_quota"
NO_BALANCE = "no_balance"
QUOTA_SPENT = "quota_spent"
REJECTED = "request_rejected"
NOT_SERVED = "account_not_served"
CONTEXT_TOO_SMALL = "context_too_small"

NEEDS_THE_OWNER = (NO_BALANCE, NOT_SERVED, CONTEXT_TOO_SMALL)
"""Reasons that no retry mends, and that a fallback would only hide."""

NO_REPLY = "(no reply)"
"""Stands for an empty turn in a conversation, which providers do not accept."""

# How a reply ended, in the words of Gemini and of chat servers. Some of the latter use none.
_WHOLE = re.compile(r"(?i)|stop(_sequence)?|tool_(calls?|use)|function_call|eos(_token)?|end_turn")
_CUT_SHORT = re.compile(r"(?i)length|max_.*tokens|continuation|malformed")


class ModelRefused(Unavailable):
    """This model will not answer this request however often it is asked, but another may."""


class Interrupted(Transient):
    """The provider broke off a reply, and charges for the tokens it had used."""

    def __init__(self, message: str, usage: Usage) -> None:
        super().__init__(message, reason="interrupted")
        self.usage = usage


@dataclass(frozen=True)
class Listing:
    """A provider's catalogue. Being listed says nothing about quota or price."""

    provider: Provider
    models: tuple[str, ...]


class Client(Protocol):
    def send(self, model: str, request: Request) -> Reply:
        """Makes no retry. Raises `Transient`, `ModelRefused` or another `SolverError`."""

    def list_models(self) -> list[str]:
        """The names of the models that can write text."""

    def close(self) -> None: ...


def key_refused(provider: Provider, said: str) -> BadKey:
    return BadKey(f"{provider.name} refused the key ({said}); check {provider.key_variable}")


def finish_of(ending: str, *, has_content: bool) -> Finish:
    """An unknown ending is not taken for a whole reply."""
    if _WHOLE.fullmatch(ending):
        return "complete" if has_content else "empty"
    return "cut_short" if _CUT_SHORT.search(ending) else "blocked"


def unreadable(provider: Provider, cause: Exception | None = None) -> Transient:
    what = "something that is not a reply; if this lasts, check `base_url`"
    if re.search("surrogate|hex escape", str(cause)):
        what = "a reply that is not valid Unicode: it has a lone surrogate"
    return Transient(f"{provider.name} sent {what}", reason="unreadable_reply")
