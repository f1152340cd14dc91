"""What a provider's error means for the next step.

One reading serves both protocols, since Gemini sends its own errors over chat completions too.
"""

import re

from pydantic import AliasPath, BaseModel, Field, JsonValue, ValidationError

from solver_dagster.core.errors import SolverError, Unavailable
from solver_dagster.core.models.client import (
    NO_BALANCE,
    NO_QUOTA,
    NOT_SERVED,
    QUOTA_SPENT,
    REJECTED,
    RETIRED,
    ModelRefused,
    key_refused,
)
from solver_dagster.core.models.effort import rejection
from solver_dagster.core.models.providers import Provider
from solver_dagster.core.network import TimedOut, Transient
from solver_dagster.core.text import short_line

# The status does not tell: these come as 400, 402, 403 and 429. A plain rate limit speaks of
# "billing" and "quota" too.
_NO_BALANCE = re.compile(
    r"(?i)credits are depleted|spend(ing)? (cap|limit)|enable billing|(key|budget) limit exceeded"
    r"|insufficient[_ ](quota|balance|credits)|balance is too low|billing[_ ]hard[_ ]limit"
    r"|reached your specified (workspace )?API usage limit"
)
# As OpenAI, DeepSeek and OpenRouter put it.
_UNKNOWN_MODEL = re.compile(r"(?i)model_not_found|model not exist|not a valid model id")
_MODERATION = re.compile(r"(?i)moderation|flagged|content.policy|guardrail|request blocked")
_NOT_FOR_THIS_REQUEST = re.compile(r"(?i)no endpoints (found|available) (that|matching)")
_NOT_SERVED = ("FAILED_PRECONDITION", "unsupported_country_region_territory")
_NO_QUOTA_AT_ALL = re.compile(r"\blimit: 0\b")
_PER_DAY = re.compile(r"(?i)\bper.day\b")
_DELAY = re.compile(r"([0-9]+(?:\.[0-9]+)?)s")
_NOTHING_HERE = (301, 302, 307, 308, 404, 405)


class _Violation(BaseModel):
    quota_id: str = Field(default="", alias="quotaId")


class _Detail(BaseModel):
    """Google's `ErrorInfo`, `QuotaFailure` and `RetryInfo` in one: they have no field in common."""

    reason: str = ""
    violations: list[_Violation] = []
    retry_delay: str = Field(default="", alias="retryDelay")


class ProviderError(BaseModel):
    message: str = ""
    code: int | str | None = None
    type: str | None = None
    status: int | str | None = None
    details: list[_Detail] = []
    upstream: JsonValue = Field(default=None, validation_alias=AliasPath("metadata", "raw"))
    """OpenRouter's own message may be no more than "Provider returned error"."""
    flagged_for: JsonValue = Field(default=None, validation_alias=AliasPath("metadata", "reasons"))

    @property
    def words(self) -> str:
        return ": ".join(str(part) for part in (self.message, self.upstream) if part)


def failure_in(
    status: int, body: object, provider: Provider, wait_seconds: float | None = None
) -> SolverError:
    """`body` is the reply's JSON, or its text if it has none."""
    if isinstance(body, list) and body:  # From Gemini's chat completions.
        body = body[0]
    if not (isinstance(body, dict) and body.get("error")):
        advice = "; check `base_url`" * (status in _NOTHING_HERE)
        error = ProviderError(message=short_line(str(body or "no error message"), 200) + advice)
    else:
        try:
            error = ProviderError.model_validate(body["error"])
        except ValidationError:
            error = ProviderError(message=str(body["error"]))
    if status == 200:  # The reply had already begun.
        status = int(str(error.code)) if re.fullmatch(r"[45]\d\d", str(error.code)) else 502
    return _explain(status, error, provider, wait_seconds)


def _explain(
    status: int, error: ProviderError, provider: Provider, wait_seconds: float | None
) -> SolverError:
    said = f"{status} {short_line(error.words or str(error.status or error.code or ''))}".strip()
    signs = f"{error.words} {error.code} {error.type}"
    if status == 403 and (error.flagged_for or _MODERATION.search(signs)):
        return ModelRefused(f"its moderation refused the request ({said})", reason=REJECTED)
    if status == 402 or _NO_BALANCE.search(signs):
        return Unavailable(
            f"the account at {provider.name} has no balance to spend ({said}); top it up, or raise "
            "its spending limit",
            reason=NO_BALANCE,
        )
    if error.status in _NOT_SERVED or error.code in _NOT_SERVED:
        return Unavailable(
            f"{provider.name} does not serve this account ({said})", reason=NOT_SERVED
        )
    if _NOT_FOR_THIS_REQUEST.search(signs):  # OpenRouter's 404 for a model without tools.
        return rejection(said)
    if status == 404 or _UNKNOWN_MODEL.search(signs):
        return ModelRefused(f"retired or unknown ({said})", reason=RETIRED)
    if status in (401, 403) or any(each.reason.startswith("API_KEY_") for each in error.details):
        return key_refused(provider, said)
    if status == 429:
        return _explain_limit(error, said, wait_seconds)
    if error.status == "DEADLINE_EXCEEDED":  # Gemini is told the timeout, and may reach it first.
        return TimedOut(f"{provider.name} did not answer in time ({said})", reason="timeout")
    if status == 408 or status >= 500:
        return Transient(
            f"{provider.name} is unavailable ({said})",
            reason="model_unavailable",
            wait_seconds=wait_seconds,
        )
    return rejection(said)


def _explain_limit(error: ProviderError, said: str, wait_seconds: float | None) -> SolverError:
    """Gemini's delay tells nothing of the kind: with no quota at all, it asks for a few seconds."""
    if _NO_QUOTA_AT_ALL.search(error.message):
        return ModelRefused("this project has no quota for it", reason=NO_QUOTA)
    quotas = (broken.quota_id for detail in error.details for broken in detail.violations)
    # A daily limit that comes with `Retry-After` is a rolling one, and over sooner.
    is_daily = wait_seconds is None and _PER_DAY.search(error.message)
    if is_daily or any("PerDay" in quota for quota in quotas):
        return ModelRefused("the provider says that its daily quota is spent", reason=QUOTA_SPENT)
    delays = (_DELAY.match(detail.retry_delay) for detail in error.details)
    return Transient(
        f"too many requests in a short time ({said})",
        reason="rate_limited",
        wait_seconds=max((float(delay[1]) for delay in delays if delay), default=wait_seconds),
    )
