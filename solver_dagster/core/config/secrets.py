"""Secrets are read from the environment when they are needed, and kept out of all text."""

import os
import re

from solver_dagster.core.errors import BadKey

PLACEHOLDER = "[secret]"
LEETCODE_COOKIES = {"LEETCODE_SESSION": "LEETCODE_SESSION", "csrftoken": "LEETCODE_CSRF_TOKEN"}
"""The variable that holds each cookie of a person's session."""

_SECRET_ENDINGS = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")
_SHORTEST_REDACTED = 8  # Replacing anything shorter would mangle ordinary words.
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{,14}")
_own_variables = {
    *("GEMINI_API_KEY", "TYPESAFE_API_KEY", "GITHUB_TOKEN", "SONAR_TOKEN"),
    *("JIRA_API_TOKEN", "JIRA_WEBHOOK_SECRET", *LEETCODE_COOKIES.values()),
}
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


def keep_variable_secret(variable: str) -> str:
    """For a variable that the settings name, whose value is hidden even before it is read."""
    _own_variables.add(variable)
    return variable


def redact(text: str) -> str:
    """Hide anyone's secrets in text from a service or a program, before it is shown or stored."""
    return _hide(text, _SECRET_ENDINGS)


def hide_own_secrets(text: str) -> str:
    """For what a model works on, which has to stay as it is in all else."""
    return _hide(text, ("_API_KEY",))  # Any provider's, in the variable that is named after it.


def _hide(text: str, endings: tuple[str, ...]) -> str:
    """A variable that only looks secret, such as `POSTGRES_PASSWORD=postgres`, hides no word."""
    named = {
        value.strip()
        for name, value in os.environ.items()
        if name in _own_variables
        or (name.endswith(endings) and not _PLAIN_WORD.fullmatch(value.strip()))
    }
    for secret in sorted(named | _derived, key=len, reverse=True):
        if len(secret) >= _SHORTEST_REDACTED:
            text = text.replace(secret, PLACEHOLDER)
    return text
