"""Which models answer, where, and within what budget."""

from typing import Literal

from solver_dagster.config.section import Address, Choice, Section, Text


class ModelSettings(Section):
    provider: Choice[Literal["gemini", "openai_compatible", "replay"]] = "gemini"
    name: Text = "gemini-3.8-flash"
    fallbacks: tuple[Text, ...] = ("gemini-3.6-flash", "gemini-3.5-flash-lite")
    base_url: Address | None = None


class ProviderSettings(Section):
    """A further provider, for work that names one of its models."""


class JevSettings(Section):
    base_url: Address | None = None


class Flexible(Section):
    """Lets work wait for its provider's off-peak hours."""
