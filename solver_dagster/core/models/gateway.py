"""The one way to a model: within the budget, with retries and fallbacks, and never paid twice."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial

from solver_dagster.core import clock
from solver_dagster.core.config.off_peak import is_off_peak
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, BadKey, QuotaSpent, SolverError, Unavailable
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.requests import Meter
from solver_dagster.core.models.budget import (
    ModelBudget,
    Spending,
    budget_of,
    meter,
    total_spending,
)
from solver_dagster.core.models.chat_form import Form
from solver_dagster.core.models.client import (
    NEEDS_THE_OWNER,
    NO_QUOTA,
    QUOTA_SPENT,
    REJECTED,
    RETIRED,
    Client,
    Interrupted,
    Listing,
    ModelRefused,
)
from solver_dagster.core.models.effort import EffortRefused, effort_for
from solver_dagster.core.models.messages import Reply, Request, Usage
from solver_dagster.core.models.providers import Provider, configured_providers, find_provider
from solver_dagster.core.models.replay import replay
from solver_dagster.core.network import NotSent, TimedOut, Transient, with_retries

REPLY_PREFIX = "reply/"
REPORT_EVERY_SECONDS = 15

logger = logging.getLogger(__name__)


class Gateway:
    def __init__(
        self,
        workspace: Workspace,
        ledger: Ledger,
        before_request: Callable[[], None] = lambda: None,
    ) -> None:
        """`before_request` may raise to stop one, also a retry or a fallback."""
        self._before_request = before_request
        self._workspace = workspace
        self._settings = workspace.settings
        self._ledger = ledger
        self._efforts: dict[tuple[str, str | None, bool], str | None] = {}
        self._forms: dict[str, Form] = {}

    def ask(
        self, request: Request, work: WorkKey, step: str, *, may_use_reserve: bool = False
    ) -> Reply:
        """The reply stored under `work` and `step`, else a new one, stored before it is returned.

        Raises `BadKey`, `QuotaSpent` or `Unavailable` when no model answers.
        """
        if stored := self.stored(work, step):
            return stored
        reply = self.ask_afresh(request, step, may_use_reserve=may_use_reserve)
        self._ledger.records.put(work, REPLY_PREFIX + step, reply)
        return reply

    def ask_afresh(self, request: Request, step: str, *, may_use_reserve: bool = False) -> Reply:
        """Counted like any other request, but neither looked up nor stored."""
        request = request.as_unicode()
        wanted = (request.model,) if request.model else self._settings.model.chain
        failures: dict[str, Unavailable] = {}
        reply = None
        for model in self._in_order(wanted, request):
            provider = self._provider(model)
            if provider.kind == "replay":
                return replay(self._workspace.resolve(self._settings.model.replies), request, step)
            try:
                reply = self._ask_model(provider, model, request, may_use_reserve)
            except (ModelRefused, Transient) as failure:
                logger.info("%s: %s", model, failure)
                failures[model] = failure
                continue
            # A model that knows a text by heart recites it again; another may have its own words.
            if "RECITATION" not in reply.finish_detail:
                break
            logger.info("%s: its reply was withheld as a recitation", model)
        if reply is None:
            raise _no_reply(failures)
        return reply.model_copy(update={"requested_model": wanted[0]})

    def stored(self, work: WorkKey, step: str) -> Reply | None:
        return self._ledger.records.load(work, REPLY_PREFIX + step, Reply)

    def forget(self, work: WorkKey, step: str) -> None:
        self._ledger.records.delete(work, REPLY_PREFIX + step)

    def serves(self, model: str) -> bool:
        return find_provider(self._settings, model) is not None

    def budget(self) -> list[ModelBudget]:
        """Every configured model that is live, the day's first."""
        return [
            self.budget_of(model)
            for provider in configured_providers(self._settings)
            if provider.kind != "replay"
            for model in provider.models
        ]

    def budget_of(self, model: str) -> ModelBudget:
        return budget_of(self._settings, self._ledger, self._provider(model), model)

    def has_room(self, requests: int, *, may_use_reserve: bool = False) -> bool:
        """Whether the day's models together have that many requests left."""
        budgets = map(self.budget_of, self._settings.model.chain)
        left = [budget.left(may_use_reserve=may_use_reserve) for budget in budgets]
        return None in left or sum(filter(None, left)) >= requests

    def next_reset(self) -> datetime:
        return min(self.budget_of(model).resets_at for model in self._settings.model.chain)

    def spending(self) -> list[Spending]:
        return total_spending(self._settings, self._ledger)

    def listed_models(self) -> list[Listing]:
        """Asks each live provider for its catalogue, which uses no quota."""
        live = (each for each in configured_providers(self._settings) if each.kind != "replay")
        return [_listing(provider) for provider in live if provider.models]

    def _provider(self, model: str) -> Provider:
        if provider := find_provider(self._settings, model):
            return provider
        raise BadInput(
            f"no provider serves the model {model!r}; list it in the `models` of a "
            "[providers.<name>] table in solver.toml",
            reason="unknown_model",
        )

    def _in_order(self, models: tuple[str, ...], request: Request) -> list[str]:
        """A model that took over a conversation with tools keeps it.

        One that was turned down today comes last rather than not at all, because a new key or a
        paid plan mends that at once.
        """
        replies = [message for message in request.messages if isinstance(message, Reply)]
        speaker = replies[-1].sent_to if replies and replies[-1].tool_calls else None

        def rank(model: str) -> tuple[bool, ...]:
            is_refused = bool(self.budget_of(model).refusal)
            return is_refused, model == request.rather_not, model != speaker

        return sorted(models, key=rank)

    def _ask_model(
        self, provider: Provider, model: str, request: Request, may_use_reserve: bool
    ) -> Reply:
        settings, tools = provider.settings, bool(request.tools)
        wanted = request.effort or settings.effort
        case = model, wanted, tools

        def ask() -> Reply:
            sent = replace(request, effort=self._efforts[case])
            return with_retries(
                partial(self._send, client, provider, model, sent, may_use_reserve),
                retries=settings.retries,
                pause_seconds=settings.retry_pause_seconds,
            )

        def settle_on(effort: str | None) -> None:
            self._efforts[case] = effort
            if wanted and effort != wanted:
                when, instead = " with tools" * tools, effort or "its default"
                logger.warning("%s refuses the effort %s%s; using %s", model, wanted, when, instead)

        if case not in self._efforts:
            settle_on(effort_for(model, wanted, tools=tools))
        with closing(_connect(provider, self._forms)) as client:
            try:
                return ask()
            except EffortRefused as refusal:
                if refusal.instead == self._efforts[case]:
                    raise
                settle_on(refusal.instead)
                return ask()

    def _send(
        self,
        client: Client,
        provider: Provider,
        model: str,
        request: Request,
        may_use_reserve: bool,
    ) -> Reply:
        self._before_request()
        now, budget, requests = clock.now(), self.budget_of(model), self._ledger.requests
        counted = meter(provider, model, now)
        off_peak = is_off_peak(provider.settings.off_peak, now)
        ceiling = budget.ceiling(may_use_reserve=may_use_reserve)
        if not requests.take(counted, off_peak=off_peak, limit=ceiling):
            raise _over_budget(budget, may_use_reserve)
        started = time.monotonic()
        try:
            with _reporting_the_wait(model, provider.settings.timeout_seconds):
                reply = client.send(model, request)
        except SolverError as error:
            # Whether a failed request counts is the provider's to say, with its own 429.
            was_sent = not (isinstance(error, NotSent | BadKey) or error.reason in NEEDS_THE_OWNER)
            requests.give_back(counted, off_peak=off_peak, was_sent=was_sent)
            if isinstance(
                error, TimedOut
            ):  # Asked again, it would think as long, and charge again.
                mend = "if it needs longer to think, raise `timeout_seconds`"
                raise ModelRefused(f"{error} ({mend})", reason=error.reason) from error
            if isinstance(error, Interrupted):
                self._charge(counted, off_peak, error.usage, answered=0)
            elif isinstance(error, ModelRefused) and error.reason != REJECTED:
                requests.set_refusal(counted, error.reason)
                error.not_before = budget.resets_at
            raise
        self._charge(counted, off_peak, reply.usage, answered=1)
        if budget.refusal:
            requests.set_refusal(counted, None)
        seconds, limit = round(time.monotonic() - started, 3), provider.settings.max_output_tokens
        return reply.model_copy(update={"seconds": seconds, "max_output_tokens": limit})

    def _charge(self, counted: Meter, off_peak: bool, usage: Usage, *, answered: int) -> None:
        self._ledger.requests.add(
            counted,
            off_peak=off_peak,
            answered=answered,
            input_tokens=usage.input,
            output_tokens=usage.output,
            thinking_tokens=usage.thinking,
        )


@contextmanager
def _reporting_the_wait(model: str, limit: float) -> Iterator[None]:
    answered, started = threading.Event(), time.monotonic()

    def report() -> None:
        while not answered.wait(REPORT_EVERY_SECONDS):
            waited = time.monotonic() - started
            logger.info("Waiting for %s: %.0f seconds of at most %g", model, waited, limit)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        answered.set()


def _listing(provider: Provider) -> Listing:
    with closing(_connect(provider, {})) as client:
        models = with_retries(
            client.list_models,
            retries=provider.settings.retries,
            pause_seconds=provider.settings.retry_pause_seconds,
        )
    return Listing(provider, tuple(models))


def _over_budget(budget: ModelBudget, may_use_reserve: bool) -> ModelRefused:
    message = f"{budget.used} of its {budget.limit} daily requests are used"
    if budget.reserved and not may_use_reserve:
        message += f", and the last {budget.reserved} are kept for the scheduled run"
    return ModelRefused(message, reason=QUOTA_SPENT, not_before=budget.resets_at)


def _no_reply(failures: dict[str, Unavailable]) -> Unavailable:
    """Named after the failure that will be over soonest."""
    told = "no model answered. " + "; ".join(f"{name}: {why}" for name, why in failures.items())
    lasting = (NO_QUOTA, RETIRED)
    soonest = min(
        failures.values(),
        key=lambda failure: (failure.not_before or clock.now(), failure.reason in lasting),
    )
    if soonest.reason == QUOTA_SPENT and soonest.not_before:
        mend = f"The quota resets at {clock.stamp(soonest.not_before)}; on a paid plan, raise"
        return QuotaSpent(f"{told}. {mend} `daily_requests`", not_before=soonest.not_before)
    if soonest.reason in lasting:
        told += ". `solver maintain-models` looks for a replacement"
    return Unavailable(told, reason=soonest.reason, not_before=soonest.not_before)


def _connect(provider: Provider, forms: dict[str, Form]) -> Client:
    # Imported here because google-genai alone takes longer to load than `solver status` may.
    if provider.kind == "gemini":
        from solver_dagster.core.models.gemini import GeminiClient

        return GeminiClient(provider)
    from solver_dagster.core.models.chat import ChatClient

    return ChatClient(provider, forms)
