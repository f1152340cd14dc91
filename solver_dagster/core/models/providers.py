"""The configured providers, and which of them serves a model."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from solver_dagster.core.config.models import EVERY_MODEL, Endpoint, is_model_name
from solver_dagster.core.config.secrets import read_secret
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.errors import BadKey

_GEMINI_URL = "https://generativelanguage.googleapis.com/"
_OPENAI_URL = "https://api.openai.com/v1"
_DEEPSEEK_HOST = "api.deepseek.com"
_FREE_REQUESTS = 20
_FREE_LITE_REQUESTS = 500


@dataclass(frozen=True)
class Provider:
    name: str
    kind: Literal["gemini", "openai_compatible", "replay"]
    models: tuple[str, ...]
    settings: Endpoint

    @property
    def base_url(self) -> str:
        return self.settings.base_url or (_GEMINI_URL if self.kind == "gemini" else _OPENAI_URL)

    @property
    def key_variable(self) -> str:
        if self.settings.key_env:
            return self.settings.key_env
        if self.kind == "gemini":
            return "GEMINI_API_KEY"
        if urlsplit(self.base_url).hostname == _DEEPSEEK_HOST:
            return "DEEPSEEK_API_KEY"
        owner = "openai" if self.name == self.kind else self.name
        return re.sub(r"[^A-Z0-9]", "_", owner.upper()) + "_API_KEY"

    @property
    def needs_key(self) -> bool:
        """A chat server on plain HTTP is a local one, which may want none."""
        if self.kind == "openai_compatible":
            return urlsplit(self.base_url).scheme == "https"
        return self.kind == "gemini"

    def key(self) -> str | None:
        key = read_secret(self.key_variable)
        if key is None and self.needs_key:
            raise BadKey(f"{self.key_variable} is not set; set it to your key for {self.name}")
        return key

    def daily_limit(self, model: str) -> int | None:
        """Requests in a quota day; None for no limit."""
        if self.kind == "replay":
            return None
        for name in (model, EVERY_MODEL):
            if name in self.settings.daily_requests:
                return self.settings.daily_requests[name]
        if self.kind != "gemini":
            return None
        return _FREE_LITE_REQUESTS if "flash-lite" in model else _FREE_REQUESTS

    def quota_day(self, moment: datetime) -> date:
        return moment.astimezone(self._quota_zone).date()

    def next_reset(self, moment: datetime) -> datetime:
        tomorrow = self.quota_day(moment) + timedelta(days=1)
        return datetime.combine(tomorrow, time(), self._quota_zone).astimezone(UTC)

    @property
    def _quota_zone(self) -> ZoneInfo:
        return ZoneInfo("America/Los_Angeles" if self.kind == "gemini" else "UTC")


def configured_providers(settings: Settings) -> list[Provider]:
    """The main provider, then the others. A model that another one lists is not the main one's."""
    others = [
        Provider(name, section.provider, section.models, section)
        for name, section in settings.providers.items()
    ]
    elsewhere = {model for provider in others for model in provider.models}
    main = settings.model
    own = tuple(model for model in main.chain if model not in elsewhere)
    return [Provider(main.provider, main.provider, own, main), *others]


def find_provider(settings: Settings, model: str) -> Provider | None:
    """The provider that is configured with `model`, else the first with one of its family."""
    if not is_model_name(model):
        return None
    providers = configured_providers(settings)
    for provider in providers:
        if model in provider.models:
            return provider
    for provider in providers:
        if provider.kind == "replay" or family(model) in map(family, provider.models):
            return provider
    return None


def family(model: str) -> str:
    """`gemini` for `gemini-3.8-flash`."""
    return model.partition("-")[0]
