"""How many requests each model has left today, and what all of them have cost."""

from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from solver_dagster.core import clock
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.requests import Meter, Totals
from solver_dagster.core.models.messages import Usage
from solver_dagster.core.models.providers import Provider, configured_providers


@dataclass(frozen=True)
class ModelBudget:
    """One model in its provider's current quota day."""

    provider: str
    model: str
    used: int
    limit: int | None
    reserved: int
    """The part of the limit that only the scheduled run may use."""
    refusal: str | None
    """`quota_spent`, `no_quota` or `model_retired`, if that was the provider's last word today."""
    resets_at: datetime

    def ceiling(self, *, may_use_reserve: bool) -> int | None:
        if self.limit is None or may_use_reserve:
            return self.limit
        return self.limit - self.reserved

    def left(self, *, may_use_reserve: bool = True) -> int | None:
        """None if there is no limit."""
        if self.refusal:
            return 0
        ceiling = self.ceiling(may_use_reserve=may_use_reserve)
        return None if ceiling is None else max(0, ceiling - self.used)


@dataclass(frozen=True)
class Spending:
    """One model over the ledger's whole life, whether or not the work succeeded."""

    provider: str
    model: str
    requests: int
    unanswered: int
    tokens: Usage
    cost: float | None
    """At the prices configured now; None if there are none for this model."""


def meter(provider: Provider, model: str, moment: datetime) -> Meter:
    return Meter(provider.name, model, provider.quota_day(moment))


def budget_of(settings: Settings, ledger: Ledger, provider: Provider, model: str) -> ModelBudget:
    now, limit = clock.now(), provider.daily_limit(model)
    used, refusal = ledger.requests.read(meter(provider, model, now))
    # Kept on every fallback too: the first model may turn out to be down when the day comes.
    reserved = min(settings.model.reserve, limit or 0) if model in settings.model.chain else 0
    resets_at = provider.next_reset(now)
    return ModelBudget(provider.name, model, used, limit, reserved, refusal, resets_at)


def total_spending(settings: Settings, ledger: Ledger) -> list[Spending]:
    prices = {each.name: each.settings.prices for each in configured_providers(settings)}
    spending = []
    for (provider, model), group in groupby(
        ledger.requests.totals(), lambda totals: (totals.provider, totals.model)
    ):
        parts = list(group)
        cost = None
        if price := prices.get(provider, {}).get(model):
            cost = sum(
                price.cost(
                    part.input_tokens,
                    part.output_tokens + part.thinking_tokens,
                    off_peak=part.off_peak,
                )
                for part in parts
            )
        requests = sum(part.requests for part in parts)
        unanswered = requests - sum(part.answered for part in parts)
        tokens = sum(map(_tokens, parts), Usage())
        spending.append(Spending(provider, model, requests, unanswered, tokens, cost))
    return spending


def _tokens(totals: Totals) -> Usage:
    read, written, thought = totals.input_tokens, totals.output_tokens, totals.thinking_tokens
    return Usage(input=read, output=written, thinking=thought, total=read + written + thought)
