"""Submitting to LeetCode's own judge, with a person's session.

Only `solver send` may import this, which the import contract holds: nothing that starts by itself
can submit. LeetCode documents none of it, so it follows what working clients do.
"""

import json
import logging
import re
import time
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import httpx
from pydantic import BaseModel, Field

from solver_dagster.core.config.files import validate
from solver_dagster.core.config.secrets import LEETCODE_COOKIES, read_secret, redact
from solver_dagster.core.config.settings import LeetCodeSettings
from solver_dagster.core.errors import BadInput, BadKey, SolverError, Unavailable
from solver_dagster.core.network import BoundedClient, Transient, with_retries
from solver_dagster.core.text import short_line, shorten
from solver_dagster.judge.results import Counterexample, Judgement, Verdict
from solver_dagster.problems.examples import Shown, read_example
from solver_dagster.problems.leetcode import LeetCode, browser_headers
from solver_dagster.problems.notation import Unreadable
from solver_dagster.problems.problem import Example, Problem, interface_of

_VERDICTS: dict[int, Verdict] = {
    10: "accepted",
    11: "wrong_answer",
    12: "memory_limit",
    13: "runtime_error",  # It printed too much.
    14: "time_limit",
    15: "runtime_error",
    20: "compile_error",
}
_HOSTS = ("leetcode.com", "leetcode.cn")
_COOKIE_VALUE = re.compile(r"[\w.:+/=%~-]+", re.ASCII)
_NEW_COOKIES = (
    "sign in to LeetCode in a browser, and copy the values of the cookies LEETCODE_SESSION and "
    "csrftoken into LEETCODE_SESSION and LEETCODE_CSRF_TOKEN"
)
_TIMEOUTS_FOR_A_RESULT = 4
_SHORTEST_PAUSE_SECONDS = 0.05
_LONGEST_SHOWN = 1000

Shape = TypeVar("Shape", bound=BaseModel)

logger = logging.getLogger(__name__)


class _Receipt(BaseModel):
    submission_id: int


class _Check(BaseModel, frozen=True):
    """Until the submission is judged, it has only its `state`."""

    state: str
    status_code: int | None = None
    status_msg: str | None = None
    total_correct: int | None = None
    total_testcases: int | None = None
    status_runtime: str | None = None
    runtime_percentile: float | None = None
    status_memory: str | None = None
    last_testcase: str | None = None
    expected_output: str | None = None
    code_output: str | None = None
    full_compile_error: str | None = None
    full_runtime_error: str | None = None


class Sent(BaseModel, frozen=True):
    """LeetCode's result. `example` is its failing input, if that and its answer can be read."""

    verdict: Verdict
    status: str
    url: str
    passed_cases: int | None
    total_cases: int | None
    runtime: str | None
    runtime_percentile: float | None
    memory: str | None
    diagnostics: str
    example: Example | None
    got: Any = Field(default=None, exclude=True)

    @property
    def judgement(self) -> Judgement:
        """As the judge here would report it."""
        found = self.example
        case = found and Counterexample(
            args=found.args, expected=found.expected, got=self.got, kind="example"
        )
        return Judgement(
            verdict=self.verdict,
            counterexample=case,
            failed_on=None if self.verdict == "accepted" else "examples",
            diagnostics=self.diagnostics,
        )


def send(settings: LeetCodeSettings, problem: Problem, lang_slug: str, snippet: str) -> Sent:
    """Submits once, whatever happens, and waits for the result."""
    if not problem.from_leetcode:
        raise BadInput(f"{problem.id} is not one of LeetCode's problems, so it cannot be sent")
    page = urljoin(settings.url, f"/problems/{problem.slug}/")
    with _signed_in(settings, page) as http:
        asking_once = LeetCode(settings.model_copy(update={"retries": 0}))  # A 429 is not retried.
        question = str(asking_once.internal_id(problem.slug))
        body = {"lang": lang_slug, "question_id": question, "typed_code": snippet}
        logger.info("Sending it to LeetCode")
        receipt = _read(_Receipt, http.post(f"{page}submit/", json=body))
        url = urljoin(page, f"/submissions/detail/{receipt.submission_id}/")
        try:
            return _result(problem, _wait(settings, http, f"{url}check/"), url)
        except SolverError as error:
            message = f"the solution was sent, and its result will be at {url}, but {error}"
            raise Unavailable(message, reason=error.reason) from error


def may_have_cookies(url: str) -> bool:
    """A workspace's settings may come from anyone, and must not lead the cookies elsewhere."""
    site = urlsplit(url)
    is_leetcode = site.scheme == "https" and site.hostname in _HOSTS
    return is_leetcode or _is_loopback(site.hostname or "")


def _signed_in(settings: LeetCodeSettings, page: str) -> BoundedClient:
    site = urlsplit(page)
    if not may_have_cookies(page):
        raise BadInput(
            f"your session goes only to LeetCode, over HTTPS, and `[leetcode] url` leads to "
            f"{site.scheme}://{site.hostname}",
            reason="not_leetcode",
        )
    cookies = {name: _cookie(variable) for name, variable in LEETCODE_COOKIES.items()}
    headers = browser_headers(page) | {
        "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
        "x-csrftoken": cookies["csrftoken"],
        "x-requested-with": "XMLHttpRequest",
    }
    return BoundedClient(
        "LeetCode",
        timeout_seconds=settings.timeout_seconds,
        headers=headers,
        follow_redirects=False,
        trust_env=site.scheme == "https",  # A proxy could read what goes without TLS.
    )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _cookie(variable: str) -> str:
    if not (value := read_secret(variable)):
        raise BadKey(f"{variable} is not set; {_NEW_COOKIES}")
    if not _COOKIE_VALUE.fullmatch(value) or value.partition("=")[0] in LEETCODE_COOKIES:
        raise BadKey(f"{variable} must hold one cookie's value, without its name or quotes")
    return value


def _wait(settings: LeetCodeSettings, http: httpx.Client, address: str) -> _Check:
    seconds = settings.timeout_seconds * _TIMEOUTS_FOR_A_RESULT
    deadline = time.monotonic() + seconds
    logger.info("Waiting for LeetCode's judge")
    while time.monotonic() < deadline:
        time.sleep(max(settings.retry_seconds, _SHORTEST_PAUSE_SECONDS))
        check = with_retries(
            lambda: _read(_Check, http.get(address)),
            retries=settings.retries,
            pause_seconds=settings.retry_seconds,
        )
        if check.state in ("SUCCESS", "FAILURE"):
            return check
    raise Unavailable(f"LeetCode had not judged it after {seconds:g} seconds", reason="timeout")


def _read(shape: type[Shape], response: httpx.Response) -> Shape:
    if response.status_code == 200:
        with suppress(ValueError, RecursionError, BadInput):
            return validate(shape, json.loads(redact(response.text)), origin="LeetCode")
    raise _refusal(response)


def _refusal(response: httpx.Response) -> SolverError:
    status, text = response.status_code, response.text
    if status == 429:
        return Unavailable(
            "LeetCode says that this is too soon after your last request (HTTP 429); "
            "wait ten seconds or more",
            reason="rate_limited",
        )
    if status == 403 and ("cf-mitigated" in response.headers or "Just a moment" in text):
        return Unavailable(
            "Cloudflare, which guards LeetCode, took this for a robot (HTTP 403), as it may with "
            "good cookies too; try later, or paste what `solver send --dry-run` prints",
            reason="leetcode_blocked",
        )
    if status == 403 and "CSRF" in text:
        return BadKey(f"LeetCode refused LEETCODE_CSRF_TOKEN; {_NEW_COOKIES}", reason="bad_csrf")
    # LeetCode also answers an expired session with 499, or leads to the page for signing in.
    to_login = "login" in response.headers.get("Location", "")
    if status in (401, 403, 499) or to_login or "not authenticated" in text[:200]:
        return BadKey(
            f"your LeetCode session has expired; {_NEW_COOKIES}", reason="session_expired"
        )
    if status >= 500:
        return Transient(f"LeetCode answered with HTTP {status}", reason="leetcode_down")
    said = "a redirect, which is not followed" if response.is_redirect else short_line(text)
    return Unavailable(
        f"LeetCode did not answer as expected (HTTP {status}: {said})", reason="leetcode_changed"
    )


def _result(problem: Problem, check: _Check, url: str) -> Sent:
    status = short_line(check.status_msg or check.state)
    if (verdict := _VERDICTS.get(check.status_code or 0)) is None:
        raise Unavailable(f"LeetCode gave no verdict ({status})", reason="leetcode_down")
    is_accepted = verdict == "accepted"
    given = "" if is_accepted else check.last_testcase or ""
    got = _example(problem, given, check.code_output) if verdict == "wrong_answer" else None
    lines = [f"On one of LeetCode's own tests: {status}."] if given else []
    lines += [shorten(check.full_compile_error or check.full_runtime_error or "", 6000).strip()]
    shown = {"Input:": given, "Expected:": check.expected_output, "Got:": check.code_output}
    lines += [
        f"{label:10}{shorten(value.strip().replace(chr(10), ', '), _LONGEST_SHOWN)}"
        for label, value in shown.items()
        if given and value
    ]
    return Sent(
        verdict=verdict,
        status=status,
        url=url,
        passed_cases=check.total_correct,
        total_cases=check.total_testcases,
        runtime=check.status_runtime if is_accepted else None,
        runtime_percentile=check.runtime_percentile,
        memory=check.status_memory if is_accepted else None,
        diagnostics="\n".join(filter(None, lines)),
        example=_example(problem, given, check.expected_output),
        got=got and got.expected,
    )


def _example(problem: Problem, given: str, answer: str | None) -> Example | None:
    try:
        return (
            read_example(Shown(given, answer), interface_of(problem)) if given and answer else None
        )
    except Unreadable:
        return None
