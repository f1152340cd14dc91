"""Jira Cloud's REST API, version 3."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, Field, ValidationError

from solver_dagster.agents.tickets import adf
from solver_dagster.agents.tickets.audience import INTERNAL, Audience
from solver_dagster.agents.tickets.comment import Comment
from solver_dagster.agents.tickets.ticket import Heading, Ticket
from solver_dagster.core import clock
from solver_dagster.core.config.secrets import keep_secret, read_secret
from solver_dagster.core.config.tickets import JiraSettings
from solver_dagster.core.errors import BadInput, BadKey, ConfigError, Unavailable
from solver_dagster.core.network import BoundedClient, Transient, retry_after, with_retries
from solver_dagster.core.text import short_line

TOKEN_VARIABLE = "JIRA_API_TOKEN"
MAX_PAGES = 20

_ONLY_CLOUD = "Only Jira Cloud is supported; Data Center and Server have no version 3 of the API."
_PAGE_SIZE = 100
_HEADING_FIELDS = ["status", "labels", "updated"]
_IN_ENGLISH = {"Accept-Language": "en", "X-Force-Accept-Language": "true"}
_JSON_ESCAPE = re.compile(rb"(?i)\\(?:ud[89ab]..\\ud[c-f]..|(?P<lone>ud[89a-f]..)|.)")

Shape = TypeVar("Shape", bound=BaseModel)
Result = TypeVar("Result")

log = logging.getLogger(__name__)


class UnknownTicket(BadInput):
    reason = "unknown_ticket"


class BadReply(Unavailable):
    reason = "jira_bad_reply"


class _Account(BaseModel):
    id: str = Field(default="", alias="accountId")
    type: str = Field(default="", alias="accountType")
    display_name: str = Field(default="", alias="displayName")
    locale: str | None = None


class _IssueStatus(BaseModel):
    id: str | None = None
    name: str
    """In the account's language."""
    untranslated: str | None = Field(default=None, alias="untranslatedName")


class _Fields(BaseModel):
    status: _IssueStatus
    labels: tuple[str, ...] | None = None
    updated: str
    summary: str = ""
    description: adf.Node | str | None = None


class _Issue(BaseModel):
    id: str = Field(pattern=r"^[0-9]{1,18}$")
    key: str = Field(pattern=r"^[A-Z][A-Z0-9_]*-[0-9]+$")
    fields: _Fields


class _SearchPage(BaseModel):
    issues: list[_Issue]
    following: str | None = Field(default=None, alias="nextPageToken")


class _JiraComment(Audience):
    author: _Account = _Account()
    body: adf.Node | str | None = None


class _CommentPage(BaseModel):
    total: int
    comments: list[_JiraComment]


class Jira:
    def __init__(self, settings: JiraSettings) -> None:
        if settings.base_url is None or settings.email is None:
            raise ConfigError("tickets are off; set `base_url` and `email` under [jira]")
        token = read_secret(TOKEN_VARIABLE)
        if token is None:
            raise BadKey(f"tickets need a Jira API token; set {TOKEN_VARIABLE}")
        self._settings, self._base_url = settings, settings.base_url
        self._sign_in = httpx.BasicAuth(settings.email, token)
        self._english_statuses: dict[str | None, _IssueStatus] = {}

    @property
    def account_name(self) -> str:
        return self._account.display_name or self._account.id

    def search(self, jql: str) -> list[Heading]:
        _ = self._account  # A search with a bad token succeeds, and finds nothing.
        found: dict[str, Heading] = {}
        query = {"jql": jql, "fields": _HEADING_FIELDS, "maxResults": _PAGE_SIZE}
        tokens: list[str] = []
        while len(tokens) < MAX_PAGES:
            position = {"nextPageToken": tokens[-1]} if tokens else {}
            page = self._call(_SearchPage, "POST", "search/jql", json=query | position)
            found |= {issue.id: self._heading(issue) for issue in page.issues}
            if page.following in tokens:
                log.warning("Jira sent the same page token twice; some tickets may be missing")
            if not page.following or page.following in tokens:
                return list(found.values())
            tokens.append(page.following)
        raise ConfigError(f"[jira] jql finds more than {MAX_PAGES} pages of tickets; narrow it")

    def ticket(self, key_or_id: str) -> Ticket:
        """Read directly, because search lags behind edits. No restricted text is handed on."""
        account = self._account
        fields = ",".join([*_HEADING_FIELDS, "summary", "description"])
        issue = self._call(_Issue, "GET", f"issue/{key_or_id}", params={"fields": fields})
        heading = self._heading(issue)

        def reading(comments: list[_JiraComment], to_text: Callable[[Any], str]) -> Ticket:
            return Ticket(
                **vars(heading),
                summary=issue.fields.summary.strip(),
                description=to_text(issue.fields.description),
                comments=tuple(to_text(comment.body) for comment in comments),
                own_comments=(),
            )

        own: list[tuple[Comment, int]] = []  # Each with the number of people's comments before it.
        by_people: list[_JiraComment] = []
        for comment in self._comments(issue.id):
            # The token may be a person's, so the author alone does not make a comment ours.
            is_ours = comment.author.id == account.id
            if is_ours and (signed := Comment.read(adf.to_text(comment.body))):
                own.append((signed, len(by_people)))
            elif comment.author.type != "app":
                by_people.append(comment)
        readable = [comment for comment in by_people if not comment.is_restricted]
        ticket = replace(
            reading(readable, adf.to_text),
            own_comments=tuple(signed for signed, _ in own),
            plain_revision=reading(readable, adf.to_plain_text).revision,
            restricted_comments=len(by_people) - len(readable),
        )
        for signed, count in own:
            before, after = by_people[:count], by_people[count:]
            if not all(comment.is_restricted for comment in after):
                continue
            # A revision that was concluded with restricted comments in it is not taken again.
            if any(comment.is_restricted for comment in before) and signed.revision in (
                reading(before, to_text).revision for to_text in (adf.to_text, adf.to_plain_text)
            ):
                ticket = replace(ticket, known_as=signed.revision)
            if after and signed.outcome == "handed_off":
                ticket = replace(ticket, replied_to=(*ticket.replied_to, signed))
        return ticket

    def comment_once(self, ticket_id: str, comment: Comment) -> None:
        """Each try looks before it writes, so a lost reply leads to no second comment."""

        def post_if_absent() -> None:
            if self.ticket(ticket_id).comment_for(comment.revision) is None:
                body = adf.from_lines(comment.lines, link=comment.link)
                internal = {"body": body, "properties": [INTERNAL]}
                self._send("POST", f"issue/{ticket_id}/comment", json=internal)

        self._patiently(post_if_absent)

    def page_of(self, key: str) -> str | None:
        """A scoped token's base address, which has a path, is not the site that people visit."""
        base = httpx.URL(self._base_url)
        return None if base.path.strip("/") else str(base.join(f"/browse/{key}"))

    @cached_property
    def _account(self) -> _Account:
        return self._call(_Account, "GET", "myself")

    def _heading(self, issue: _Issue) -> Heading:
        fields, english = issue.fields, self._in_english(issue)
        names = fields.status.untranslated, english.name, english.untranslated
        return Heading(
            issue.id,
            issue.key,
            fields.status.name,
            fields.labels or (),
            fields.updated,
            status_aliases=tuple(name for name in names if name and name != fields.status.name),
        )

    def _in_english(self, issue: _Issue) -> _IssueStatus:
        """One more request for each status, so that `statuses` may name it in either language."""
        status, known = issue.fields.status, self._english_statuses
        if status.id is None or (self._account.locale or "").startswith("en"):
            return status
        if status.id not in known:
            query = {"params": {"fields": ",".join(_HEADING_FIELDS)}, "headers": _IN_ENGLISH}
            with suppress(UnknownTicket):  # Search still finds one that was just deleted.
                again = self._call(_Issue, "GET", f"issue/{issue.id}", **query).fields.status
                known[again.id] = again
        return known.get(status.id, status)

    def _comments(self, ticket_id: str) -> list[_JiraComment]:
        comments: list[_JiraComment] = []
        for _ in range(MAX_PAGES):
            query = {"startAt": len(comments), "maxResults": _PAGE_SIZE, "expand": "properties"}
            page = self._call(_CommentPage, "GET", f"issue/{ticket_id}/comment", params=query)
            comments += page.comments
            if not page.comments or len(comments) >= page.total:
                return comments
        raise BadReply(f"ticket {ticket_id} has more than {MAX_PAGES} pages of comments")

    def _call(self, shape: type[Shape], method: str, path: str, **options: Any) -> Shape:
        response = self._patiently(lambda: self._send(method, path, **options))
        # Half of an emoji, left where some program cut a text, must not make a ticket unreadable.
        body = _JSON_ESCAPE.sub(lambda it: rb"\ufffd" if it["lone"] else it[0], response.content)
        try:
            return shape.model_validate_json(body)
        except ValidationError:
            raise BadReply(
                f"Jira's reply for {path} is not what its API documents; check [jira] base_url. "
                + _ONLY_CLOUD
            ) from None

    def _patiently(self, call: Callable[[], Result]) -> Result:
        settings = self._settings
        return with_retries(
            call, retries=settings.retries, pause_seconds=settings.retry_pause_seconds
        )

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        with BoundedClient(
            "Jira",
            timeout_seconds=self._settings.timeout_seconds,
            base_url=self._base_url,
            auth=self._sign_in,
            headers={"Accept": "application/json"},
        ) as http:
            response = http.request(method, f"rest/api/3/{path}", **options)
        keep_secret(response.request.headers["Authorization"].removeprefix("Basic "))
        _raise_for(response, path)
        return response


def _raise_for(response: httpx.Response, path: str) -> None:
    status = response.status_code
    if status == 401 and "scope does not match" in response.text:
        raise BadKey(
            f"{TOKEN_VARIABLE} lacks a scope for {path}; make a token with the scopes "
            "read:jira-user, read:jira-work and write:jira-work"
        )
    if status == 401 or response.headers.get("X-Seraph-LoginReason", "OK") != "OK":
        raise BadKey(
            f"Jira refused the token; check {TOKEN_VARIABLE} and [jira] email. A token with scopes "
            f"needs base_url = https://api.atlassian.com/ex/jira/<cloud id>. {_ONLY_CLOUD}"
        )
    if response.is_success:
        return
    said = f"Jira answered {status} for {path} ({short_line(response.text, 200)})"
    if status == 429 or response.is_server_error:
        reason = "rate_limited" if status == 429 else "jira_unavailable"
        raise Transient(said, reason=reason, wait_seconds=_wait_seconds(response))
    if status == 404 and path.startswith("issue/"):
        raise UnknownTicket(
            f"there is no ticket {path.split('/')[1]}, or this account may not see it"
        )
    if status == 403:
        raise BadKey(f"{said}; the account must be allowed to browse the project and to comment")
    if status == 410:
        raise Unavailable(
            f"{said}; Jira has retired that call, so update solver-dagster", reason="jira_changed"
        )
    if path == "myself":  # Every Cloud site has it. Data Center answers 404, or its login page.
        raise ConfigError(f"{said}. {_ONLY_CLOUD} If this is a Cloud site, check [jira] base_url")
    raise ConfigError(f"{said}; check `base_url` and `jql` under [jira]")


def _wait_seconds(response: httpx.Response) -> float | None:
    if (seconds := retry_after(response)) is not None:
        return seconds
    with suppress(TypeError, ValueError):
        reset = datetime.fromisoformat(response.headers.get("X-RateLimit-Reset", ""))
        return (reset - clock.now()).total_seconds()
    return None
