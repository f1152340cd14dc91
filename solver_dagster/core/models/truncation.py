"""Noticing that a server cut the prompt to fit its context, which Ollama does without a word.

A model that never saw the start of its task answers all the same. The one sign is the number of
tokens that the server says it read.
"""

import re
from collections.abc import Iterator

from solver_dagster.core.models.messages import Reply, Request, UserMessage

_SMALLEST_CONTEXT = 2048
# Tokenizers split text about like this first, and make one or more tokens of each piece.
_PIECE = re.compile(r"[^\w\n]?[^\W\d]+|\d{1,3}|[^\w\s]+")
_MARGIN = 0.9


def shortfall(request: Request, reply: Reply) -> str | None:
    """What shows that the prompt was cut, if anything does. A slight cut can go unnoticed."""
    read = reply.usage.input
    if not read:  # The server does not count.
        return None
    pieces = sum(1 for text in _texts(request) for _ in _PIECE.finditer(text))
    least = int(pieces * _MARGIN)
    if least > read and least > _SMALLEST_CONTEXT:
        return f"read {read:,} tokens of a prompt that has at least {least:,}"
    before = max(_earlier_counts(request, reply), default=0)
    if before > read and before > _SMALLEST_CONTEXT // 2:
        return f"read {read:,} tokens of a conversation that already had {before:,}"
    return None


def _texts(request: Request) -> Iterator[str]:
    """Without the tools and their calls, which a chat template may leave out."""
    yield request.system
    for message in request.messages:
        if isinstance(message, UserMessage | Reply):
            yield message.text
        else:
            yield from (result.content for result in message.results)


def _earlier_counts(request: Request, reply: Reply) -> Iterator[int]:
    for message in request.messages:
        if isinstance(message, Reply) and message.sent_to == reply.sent_to:
            yield message.usage.input
