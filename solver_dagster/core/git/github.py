"""Pull requests, through GitHub's REST API."""

from typing import Any, Literal, TypeVar

import httpx
from pydantic import AliasPath, BaseModel, Field, TypeAdapter, ValidationError

from solver_dagster.core import clock
from solver_dagster.core.config.repository import GitHubSettings
from solver_dagster.core.config.secrets import read_secret
from solver_dagster.core.errors import BadKey, ConfigError, Unavailable, WorkFailed
from solver_dagster.core.git.git import TOKEN_VARIABLE
from solver_dagster.core.network import BoundedClient, Transient, retry_after, with_retries
from solver_dagster.core.text import short_line

ACTIONS_SETTING = (
    '"Allow GitHub Actions to create and approve pull requests" in the repository\'s Settings, '
    "Actions, General"
)

_MAX_PAGES = 20
_SECONDARY_LIMIT_SECONDS = 120

State = Literal["open", "merged", "closed"]
Parsed = TypeVar("Parsed")


class PullRequest(BaseModel, frozen=True):
    number: int
    url: str = Field(validation_alias="html_url", pattern=r"^https?://[!-~]+$")
    head: str = Field(validation_alias=AliasPath("head", "sha"))
    listed_state: Literal["open", "closed"] = Field(validation_alias="state")
    merged_at: str | None = None
    body: str | None = None

    @property
    def state(self) -> State:
        return "merged" if self.merged_at else self.listed_state


class GitHub:
    """The pull requests of one repository. Titles and bodies should come from `delivery.text`."""

    def __init__(self, settings: GitHubSettings, repo: str | None) -> None:
        if repo is None:
            raise ConfigError(
                'the remote does not name a GitHub repository; set [github] repo = "owner/name"'
            )
        token = read_secret(TOKEN_VARIABLE)
        if token is None:
            raise BadKey(f"pull requests need a GitHub token; set {TOKEN_VARIABLE}")
        self._settings, self._repo, self._token = settings, repo, token

    def pull_requests(self, branch: str) -> list[PullRequest]:
        """Every pull request that was opened from `branch`, newest first."""
        return with_retries(lambda: self._list(branch), **self._patience)

    def ensure_pull_request(
        self, branch: str, head: str, *, base: str, title: str, body: str, draft: bool = False
    ) -> PullRequest:
        """The branch's open pull request, else one that ended at commit `head`, else a new one.

        Each try looks before it creates, so a lost reply or a rival never leads to a second one.
        """
        fields = {"head": branch, "base": base, "title": title, "body": body, "draft": draft}

        def find_or_create() -> PullRequest:
            if found := current(self._list(branch), head):
                return found
            response = self._send("POST", "pulls", json=fields)
            if response.status_code == 422 and "draft" in _complaint(response).lower() and draft:
                # Some plans have no drafts in private repositories.
                response = self._send("POST", "pulls", json=fields | {"draft": False})
            if "already exists" in _complaint(response) and (
                found := current(self._list(branch), head)
            ):
                return found
            return _parse(PullRequest, self._accepted(response))

        return with_retries(find_or_create, **self._patience)

    def update(self, number: int, *, title: str, body: str) -> None:
        fields = {"title": title, "body": body}
        with_retries(
            lambda: self._accepted(self._send("PATCH", f"pulls/{number}", json=fields)),
            **self._patience,
        )

    @property
    def _patience(self) -> dict[str, Any]:
        settings = self._settings
        return {"retries": settings.retries, "pause_seconds": settings.retry_pause_seconds}

    def _list(self, branch: str) -> list[PullRequest]:
        query = {"head": f"{self._repo.partition('/')[0]}:{branch}", "state": "all"}
        found: list[PullRequest] = []
        # Pages are counted here, so that the token follows no address that a reply names.
        for page in range(1, _MAX_PAGES + 1):
            response = self._send("GET", "pulls", params=query | {"per_page": 100, "page": page})
            found += _parse(list[PullRequest], self._accepted(response))
            if "next" not in response.links:
                return sorted(found, key=lambda pull: pull.number, reverse=True)
        raise Unavailable(
            f"GitHub lists more than {_MAX_PAGES} pages of pull requests for {branch}",
            reason="github_bad_reply",
        )

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        with BoundedClient(
            "GitHub",
            timeout_seconds=self._settings.timeout_seconds,
            base_url=self._settings.api_url,
            headers=headers,
        ) as http:
            return http.request(method, f"repos/{self._repo}/{path}", **options)

    def _accepted(self, response: httpx.Response) -> httpx.Response:
        if response.is_success:
            return response
        status = response.status_code
        said = f"GitHub answered {status} for {self._repo} ({_complaint(response)})"
        if (wait := _rate_limit(response)) is not None:
            raise Transient(
                f"{said}; try again when its rate limit has reset",
                reason="rate_limited",
                wait_seconds=wait,
            )
        if response.is_server_error:
            raise Transient(said, reason="github_unavailable", wait_seconds=retry_after(response))
        if status == 403 and "GitHub Actions is not permitted" in said:
            raise ConfigError(
                f"{said}; turn on {ACTIONS_SETTING}, or set the secret SOLUTIONS_TOKEN",
                reason="pull_requests_not_allowed",
            )
        if status in (401, 403, 404):  # A private repository that the token may not see is a 404.
            raise BadKey(
                f"{said}; check the repository's name, and that {TOKEN_VARIABLE} is valid and may "
                "read its contents and write its pull requests",
                reason="bad_key" if status == 401 else "github_no_access",
            )
        if "not all refs are readable" in said:
            raise BadKey(
                f'{said}; {TOKEN_VARIABLE} needs the permission "Contents: read" as well as '
                '"Pull requests: read and write"',
                reason="github_no_access",
            )
        if response.is_redirect:
            raise ConfigError(f"{said}; if it was renamed, put the new name in solver.toml")
        if "No commits between" in said:
            raise WorkFailed(f"{said}; there is nothing to propose", reason="nothing_to_merge")
        raise Unavailable(
            f"{said}; check that the remote and the GitHub repository are the same one",
            reason="pull_request_refused",
        )


def current(pulls: list[PullRequest], head: str | None) -> PullRequest | None:
    """The open one, else the newest that ended at `head` (at any commit if `head` is None)."""
    candidates = [pull for pull in pulls if pull.state == "open"]
    candidates += [pull for pull in pulls if head in (None, pull.head)]
    return candidates[0] if candidates else None


def _rate_limit(response: httpx.Response) -> float | None:
    """The seconds to wait, if this reply is one of GitHub's limits."""
    if response.status_code not in (403, 429):
        return None
    if (seconds := retry_after(response)) is not None:
        return seconds
    reset = response.headers.get("x-ratelimit-reset", "")
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return float(reset) - clock.now().timestamp()
    if response.status_code == 429 or "rate limit" in response.text.lower():
        return _SECONDARY_LIMIT_SECONDS
    return None


class _Detail(BaseModel):
    message: str = ""
    field: str = ""
    code: str = ""


class _Failure(BaseModel):
    message: str
    errors: list[_Detail] = []


def _complaint(response: httpx.Response) -> str:
    try:
        failure = _Failure.model_validate_json(response.content)
    except ValidationError:
        return response.reason_phrase
    details = [detail.message or f"{detail.field} is {detail.code}" for detail in failure.errors]
    return short_line(": ".join([failure.message, *details]))


def _parse(shape: type[Parsed], response: httpx.Response) -> Parsed:
    try:
        return TypeAdapter(shape).validate_json(response.content)
    except ValidationError as error:
        raise Transient(
            "GitHub's reply is not what its API documents; check [github] api_url",
            reason="github_bad_reply",
        ) from error
