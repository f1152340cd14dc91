"""LeetCode's GraphQL endpoint. It has no specification, so every reply is checked."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, TypeVar
from urllib.parse import urljoin

import httpx
from pydantic import BaseModel, Field

from solver_dagster.core import clock
from solver_dagster.core.config.files import validate
from solver_dagster.core.config.section import Choice
from solver_dagster.core.config.settings import LeetCodeSettings
from solver_dagster.core.errors import BadInput, Unavailable
from solver_dagster.core.network import BoundedClient, Transient, retry_after, with_retries
from solver_dagster.core.text import short_line
from solver_dagster.problems.identity import MAX_NUMBER, Slug
from solver_dagster.problems.problem import Difficulty, Problem
from solver_dagster.problems.reply import Tag, read_reply

PAGE_ROWS = 100
MAX_PAGES = 200

_BROWSER = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/130.0 Safari/537.36"
_QUESTION = """query questionData($titleSlug: String!) {
  question(titleSlug: $titleSlug) {
    questionFrontendId title titleSlug difficulty isPaidOnly content
    codeSnippets { lang langSlug code } topicTags { name slug } hints
  }
}"""
_INTERNAL_ID = """query questionId($titleSlug: String!) {
  question(titleSlug: $titleSlug) { questionId }
}"""
_LIST = """query problemsetQuestionList(
  $categorySlug: String, $limit: Int, $skip: Int, $filters: QuestionListFilterInput
) {
  problemsetQuestionList: questionList(
    categorySlug: $categorySlug, limit: $limit, skip: $skip, filters: $filters
  ) {
    total: totalNum
    questions: data {
      questionFrontendId title titleSlug difficulty paidOnly: isPaidOnly topicTags { name slug }
    }
  }
}"""
_MONTH = """query dailyCodingQuestionRecords($year: Int!, $month: Int!) {
  dailyCodingChallengeV2(year: $year, month: $month) { challenges { date question { titleSlug } } }
}"""
_TODAY = """query questionOfToday {
  activeDailyCodingChallengeQuestion { date question { titleSlug } }
}"""

Shape = TypeVar("Shape", bound=BaseModel)


class Listed(BaseModel, frozen=True):
    number: int = Field(validation_alias="questionFrontendId", ge=1, le=MAX_NUMBER)
    slug: Slug = Field(validation_alias="titleSlug")
    title: str
    difficulty: Choice[Difficulty]
    paid: bool = Field(validation_alias="paidOnly")
    tags: tuple[Tag, ...] | None = Field(default=None, validation_alias="topicTags")


class _Matches(BaseModel):
    total: int = Field(ge=0)
    questions: list[Listed]


class _Page(_Matches):
    """Of the whole list, which cannot be empty."""

    total: int = Field(ge=1)


class _Identified(BaseModel):
    id: int = Field(validation_alias="questionId")


class _Named(BaseModel):
    slug: Slug = Field(validation_alias="titleSlug")


class _Daily(BaseModel):
    date: date
    question: _Named


class _Month(BaseModel):
    challenges: list[_Daily]


class LeetCode:
    """Raises `Unavailable` if the endpoint is blocked or has changed, never a wrong problem."""

    def __init__(self, settings: LeetCodeSettings) -> None:
        self._settings = settings

    def question(self, slug: str) -> Problem:
        reply = self._post(_QUESTION, {"titleSlug": slug})
        if _says_unknown(reply):
            raise _unknown(f"named `{short_line(slug)}`")
        _field(reply, "question")
        try:
            problem = read_reply(reply)
        except BadInput as error:
            raise _changed(str(error)) from error
        if problem.slug != slug:
            raise _changed(f"asked for `{slug}`, it sent `{problem.slug}`")
        is_paid = problem.unsupported is not None and problem.unsupported.code == "paid-only"
        if not problem.statement and not is_paid:
            raise _changed(f"`{slug}` came with no statement")
        return problem

    def by_number(self, number: int) -> Problem:
        listed = next(self.listing(number), None) if 1 <= number <= MAX_NUMBER else None
        if listed is None or listed.number != number:
            raise _unknown(f"with the number {number}")
        return self.question(listed.slug)

    def listing(self, first_number: int) -> Iterator[Listed]:
        """Problems from this number on, ascending. Pages are fetched as they are needed."""
        skip, page = self._page_reaching(first_number)
        last = first_number - 1
        for _ in range(MAX_PAGES):
            for listed in sorted(page.questions, key=lambda listed: listed.number):
                if listed.number > last:
                    last = listed.number
                    yield listed
            skip += len(page.questions)
            if skip >= page.total:
                return
            if not page.questions:
                raise _changed(f"its list of {page.total} problems ends after {skip}")
            page = self._page(skip)
        raise _changed(f"its list did not end within {MAX_PAGES} pages")

    def search(self, keywords: str) -> list[Listed]:
        """The first page of what the site's search box finds."""
        return self._rows(_Matches, 0, {"searchKeywords": keywords}).questions

    def matching(
        self, difficulties: Sequence[Difficulty], tags: Sequence[str], *, shuffled: bool = False
    ) -> Iterator[Listed]:
        """The algorithm problems of any of these difficulties that have all of these tags' slugs.

        They come by number, unless `shuffled`. Pages are fetched as they are needed.
        """
        filters: dict[str, Any] = {"tags": list(tags)} if tags else {}
        if len(difficulties) == 1:  # LeetCode's filter takes only one.
            filters["difficulty"] = difficulties[0].upper()
        first = self._rows(_Matches, 0, filters, "algorithms")
        skips = list(range(0, first.total, len(first.questions) or PAGE_ROWS)[:MAX_PAGES])
        if shuffled:
            random.shuffle(skips)
        for skip in skips:
            page = self._rows(_Matches, skip, filters, "algorithms") if skip else first
            rows = sorted(page.questions, key=lambda listed: listed.number)
            if shuffled:
                random.shuffle(rows)
            for listed in rows:
                has_tags = set(tags) <= {tag.slug for tag in listed.tags or ()}
                if has_tags and (not difficulties or listed.difficulty in difficulties):
                    yield listed

    def internal_id(self, slug: str) -> int:
        """What a submission names its problem by. It is not the number that people see."""
        return self._ask(_Identified, "question", _INTERNAL_ID, {"titleSlug": slug}).id

    def daily(self, day: date) -> Problem:
        for daily in self._dailies_near(day):
            if daily.date == day:
                return self.question(daily.question.slug)
        raise Unavailable(f"LeetCode lists no daily challenge for {day}", reason="no_daily_problem")

    def _dailies_near(self, day: date) -> Iterator[_Daily]:
        # Today's has a query of its own, which is known to need no login.
        if day == clock.today():
            yield self._ask(_Daily, "activeDailyCodingChallengeQuestion", _TODAY, {})
        month = {"year": day.year, "month": day.month}
        yield from self._ask(_Month, "dailyCodingChallengeV2", _MONTH, month).challenges

    def _page_reaching(self, number: int) -> tuple[int, _Page]:
        """A page that starts at or before `number`. Gaps move a problem ahead of its place."""
        skip = max(number - 1, 0)
        for _ in range(MAX_PAGES):
            page = self._page(skip)
            if skip == 0 or any(listed.number <= number for listed in page.questions):
                return skip, page
            skip = max(min(skip, page.total) - PAGE_ROWS, 0)
        raise _changed(f"its list did not reach number {number} within {MAX_PAGES} pages")

    def _page(self, skip: int) -> _Page:
        return self._rows(_Page, skip, {})

    def _rows(
        self, shape: type[Shape], skip: int, filters: dict[str, Any], category: str = ""
    ) -> Shape:
        variables = {"categorySlug": category, "limit": PAGE_ROWS, "skip": skip, "filters": filters}
        return self._ask(shape, "problemsetQuestionList", _LIST, variables)

    def _ask(self, shape: type[Shape], field: str, query: str, variables: dict[str, Any]) -> Shape:
        try:
            return validate(shape, _field(self._post(query, variables), field), origin=field)
        except BadInput as error:
            raise _changed(str(error)) from error

    def _post(self, query: str, variables: dict[str, Any]) -> dict[str, Any]:
        settings = self._settings
        headers = browser_headers(urljoin(settings.url, "/"))
        body = {"query": query, "variables": variables}
        with BoundedClient("LeetCode", timeout_seconds=settings.timeout_seconds) as http:
            return with_retries(
                lambda: _decode(http.post(settings.url, json=body, headers=headers)),
                retries=settings.retries,
                pause_seconds=settings.retry_seconds,
            )


def browser_headers(page: str) -> dict[str, str]:
    """What a browser would send from this page. LeetCode refuses a request that lacks them."""
    return {"User-Agent": _BROWSER, "Referer": page, "Origin": urljoin(page, "/").rstrip("/")}


def _decode(response: httpx.Response) -> dict[str, Any]:
    status = response.status_code
    if status == 429 or status >= 500:
        raise Transient(
            f"LeetCode answered with HTTP {status}; try again later",
            reason="rate_limited" if status == 429 else "leetcode_down",
            wait_seconds=retry_after(response),
        )
    if status in (401, 403):
        is_csrf = "CSRF" in response.text
        guard = "its CSRF check" if is_csrf else "its guard against robots"
        # Cloudflare's challenge comes and goes, while the other refusals would be the same again.
        failure = Transient if status == 403 and not is_csrf else Unavailable
        raise failure(
            f"LeetCode blocked the request (HTTP {status}, {guard}); try again later, "
            "or give the problem as a file",
            reason="leetcode_blocked",
        )
    with suppress(ValueError, RecursionError):
        if status in (200, 400) and isinstance(reply := response.json(), dict):
            return reply
    raise _changed(f"HTTP {status}: {response.text}")


def _says_unknown(reply: dict[str, Any]) -> bool:
    """A null question with any other error is the service's fault, not a wrong slug."""
    complaint = _complaint(reply).lower()
    if not complaint:
        return reply.get("data") == {"question": None}
    about_question = "question" in complaint and "field" not in complaint
    return about_question and any(words in complaint for words in ("not exist", "not found"))


def _field(reply: dict[str, Any], name: str) -> Any:
    data = reply.get("data")
    if reply.get("errors") or not isinstance(data, dict) or data.get(name) is None:
        raise _changed(_complaint(reply) or f"its reply has no `{name}`")
    return data[name]


def _complaint(reply: dict[str, Any]) -> str:
    errors = reply.get("errors") or []
    return "; ".join(
        str(error.get("message", error) if isinstance(error, dict) else error)
        for error in (errors if isinstance(errors, list) else [errors])
    )


def _changed(detail: str) -> Unavailable:
    return Unavailable(
        f"LeetCode did not answer as expected ({short_line(detail)}); check `[leetcode] url`, "
        "or give the problem as a file",
        reason="leetcode_changed",
    )


def _unknown(description: str) -> BadInput:
    return BadInput(
        f"LeetCode has no problem {description}; give a number, a slug, a URL or a file",
        reason="unknown_problem",
    )
