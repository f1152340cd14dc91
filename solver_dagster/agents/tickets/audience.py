"""Who may read a comment. What the model reads can reach a pull request, which others see."""

from typing import Any

from pydantic import BaseModel, Field

INTERNAL = {"key": "sd.public.comment", "value": {"internal": True}}
"""Hides a comment from a service desk's customers. Other projects only store it."""

# What each of a service desk's properties says on a comment that its customers see.
_WHEN_PUBLIC = {
    "sd.public.comment": ("internal", "false"),
    "sd.allow.public.comment": ("allow", "true"),
}


class _Property(BaseModel):
    key: str
    value: Any = None

    @property
    def restricts(self) -> bool:
        if self.key not in _WHEN_PUBLIC:
            return False
        name, public = _WHEN_PUBLIC[self.key]
        # Some clients store the text "true" in place of the value.
        return not isinstance(self.value, dict) or str(self.value.get(name)).lower() != public


class Audience(BaseModel):
    """The fields of a comment that can restrict it. Jira sends `properties` only if asked to."""

    visibility: Any = None
    is_shown_to_customers: Any = Field(default=True, alias="jsdPublic")
    properties: list[_Property] | None = None

    @property
    def is_restricted(self) -> bool:
        """A mark that is not understood restricts."""
        is_marked = any(each.restricts for each in self.properties or ())
        return is_marked or bool(self.visibility) or self.is_shown_to_customers is not True
