"""What every HTTP client here shares: one retry policy, a deadline and a limit on replies."""

import ssl
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from typing import Any, TypeVar

import httpx
import tenacity

from solver_dagster.core import clock
from solver_dagster.core.errors import Unavailable
from solver_dagster.core.text import short_line

MAX_BODY_BYTES = 20_000_000
LONGEST_PAUSE_SECONDS = 60
_CONNECT_SECONDS = 30
_LONGEST_DEFERRAL_SECONDS = 24 * 3600

Result = TypeVar("Result")


class Transient(Unavailable):
    """A failure that may be over in a moment. `wait_seconds` is the pause the service asked for."""

    def __init__(
        self, message: str, *, reason: str | None = None, wait_seconds: float | None = None
    ) -> None:
        self.wait_seconds = max(0.0, wait_seconds or 0.0)
        super().__init__(message, reason=reason, not_before=_after(self.wait_seconds))


class NotSent(Transient):
    """No connection was made, so the service never saw the request."""


class TimedOut(Transient):
    """The service has the request, and may still be working on it."""


def with_retries(call: Callable[[], Result], *, retries: int, pause_seconds: float) -> Result:
    """Call again after a `Transient` failure, at most `retries` times, then raise the last one.

    The pause doubles each time and is never shorter than the service asked for. A service that asks
    for more than a minute is not waited for: the failure's `not_before` says when to come back.
    """
    doubling = tenacity.wait_exponential(multiplier=pause_seconds, max=LONGEST_PAUSE_SECONDS)

    def pause(state: tenacity.RetryCallState) -> float:
        failure = state.outcome.exception() if state.outcome else None
        return max(doubling(state), failure.wait_seconds if isinstance(failure, Transient) else 0)

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(_worth_waiting_for),
        stop=tenacity.stop_after_attempt(retries + 1),
        wait=pause,
        reraise=True,
    )(call)


class BoundedClient(httpx.Client):
    """An httpx client that gives up on a reply that is too slow or too large.

    httpx's own timeout starts again with every byte, so a trickle would never trip it. Network
    faults are raised as `Transient`; any HTTP status is returned for the caller to judge.
    """

    def __init__(
        self,
        service: str,
        *,
        timeout_seconds: float,
        max_body_bytes: int = MAX_BODY_BYTES,
        **options: Any,
    ) -> None:
        super().__init__(timeout=timeout_seconds, verify=trust_store(), **options)
        self._service = service
        self._timeout_seconds = timeout_seconds
        self._max_body_bytes = max_body_bytes

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        deadline, options["stream"] = time.monotonic() + self._timeout_seconds, True
        # A model may think for minutes, but a host that is there accepts a connection at once.
        to_connect = min(self._timeout_seconds, _CONNECT_SECONDS)
        timeouts = httpx.Timeout(self._timeout_seconds, connect=to_connect)
        request.extensions["timeout"] = timeouts.as_dict()
        try:
            response = super().send(request, **options)
            try:
                body = self._read(response, deadline)
            finally:
                response.close()
        except httpx.ConnectTimeout as error:
            raise NotSent(
                f"cannot reach {self._service} at {request.url.host} in {to_connect:g} seconds",
                reason="timeout",
            ) from error
        except httpx.TimeoutException as error:
            raise TimedOut(
                f"{self._service} did not answer within {self._timeout_seconds:g} seconds",
                reason="timeout",
            ) from error
        except httpx.RequestError as error:
            failure = NotSent if isinstance(error, httpx.ConnectError) else Transient
            raise failure(
                f"cannot reach {self._service} at {request.url.host}: {short_line(str(error))}",
                reason="unreachable",
            ) from error
        response.headers.pop("Content-Encoding", None)  # `body` is already decoded.
        return httpx.Response(
            response.status_code, headers=response.headers, content=body, request=request
        )

    def _read(self, response: httpx.Response, deadline: float) -> bytes:
        body = bytearray()
        for piece in response.iter_bytes():
            body += piece
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("the deadline passed")
            if len(body) > self._max_body_bytes:
                raise Unavailable(
                    f"{self._service} sent more than the limit of {self._max_body_bytes:,} bytes",
                    reason="reply_too_large",
                )
        return bytes(body)


@cache
def trust_store() -> ssl.SSLContext:
    """Shared, because loading the certificates costs more than most requests do."""
    return httpx.create_ssl_context()


def retry_after(response: httpx.Response) -> float | None:
    """The seconds in a `Retry-After` header, if it holds a number."""
    value = response.headers.get("Retry-After", "").strip()
    return float(value) if value.isascii() and value.replace(".", "", 1).isdigit() else None


def _worth_waiting_for(failure: BaseException) -> bool:
    return isinstance(failure, Transient) and failure.wait_seconds <= LONGEST_PAUSE_SECONDS


def _after(seconds: float) -> datetime | None:
    if not seconds:
        return None
    return clock.now() + timedelta(seconds=min(seconds, _LONGEST_DEFERRAL_SECONDS))
