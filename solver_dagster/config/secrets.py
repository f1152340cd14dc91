"""Secrets are read from the environment when they are needed, and kept out of all text."""

import os

from solver_dagster.errors import BadKey

_SECRET_ENDINGS = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")
_SHORTEST_REDACTED = 8  # Replacing anything shorter would mangle ordinary words.
_derived: set[str] = set()


def read_secret(variable: str) -> str | None:
    value = os.environ.get(variable, "").strip()
    if not value:
        return None
    if not (value.isascii() and value.isprintable()):
        raise BadKey(f"{variable} holds characters that no key has; copy it again")
    return keep_secret(value)


def keep_secret(value: str) -> str:
    """Have `redact` hide a value too, such as a token's base64 form."""
    _derived.add(value)
    return value


def redact(text: str) -> str:
    """Hide secrets in text from a service or a program, before it is shown or stored."""
    named = {value.strip() for name, value in os.environ.items() if name.endswith(_SECRET_ENDINGS)}
    for secret in sorted(named | _derived, key=len, reverse=True):
        if len(secret) >= _SHORTEST_REDACTED:
            text = text.replace(secret, "[secret]")
    return text
