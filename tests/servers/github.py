"""GitHub for one repository: pull requests, workflow dispatch, and git itself over HTTP.

It is backed by a real bare repository, which can also be used by its path.
"""

import base64
import gzip
import os
import re
import subprocess
import threading
import time
from collections import deque
from dataclasses import dataclass
from urllib.parse import urlencode

from tests.remotes import BareRemote
from tests.servers.loopback import DROP, LoopbackServer, Response

TOKEN = "ghp_test_0123456789abcdef"

FORBIDDEN = Response(403, {"message": "Resource not accessible by personal access token"})
ACTIONS_MAY_NOT = Response(
    403, {"message": "GitHub Actions is not permitted to create or approve pull requests."}
)
SECONDARY_LIMIT = Response(403, {"message": "You have exceeded a secondary rate limit."})
NO_DRAFTS = Response(422, {"message": "Draft pull requests are not supported in this repository."})
NOT_FOUND = Response(404, {"message": "Not Found"})


def limit_spent(reset, status=403):
    """The hourly limit, until `reset` in epoch seconds."""
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(reset))}
    return Response(status, {"message": "API rate limit exceeded"}, headers)


def retry_later(seconds, status=429):
    return Response(status, SECONDARY_LIMIT.body, {"retry-after": str(seconds)})


@dataclass
class Pull:
    number: int
    branch: str
    base: str
    title: str
    body: str
    draft: bool
    sha: str
    state: str = "open"
    merged_at: str | None = None


class GitHubServer(LoopbackServer):
    """`on_dispatch(workflow, ref, inputs)` stands for the runner, and is called in a thread.

    Each entry of `after_create` replaces the reply to one creation that did take place.
    """

    def __init__(self, bare, repo="me/solutions", on_dispatch=None):
        super().__init__()
        self.remote = bare if isinstance(bare, BareRemote) else BareRemote(bare)
        self.repo = repo
        self.git_url = f"{self.url}/{repo}.git"
        self.on_dispatch = on_dispatch
        self.pulls = []
        self.dispatches = []
        self.runners = []
        self.page_size = 100
        self.actions_may_open_pulls = True
        self.has_drafts = self.token_reads_contents = True
        self.after_create = deque()
        self.after_push = deque()
        self._lock = threading.Lock()

    def lose_next_reply(self):
        self.after_create.append(DROP)

    def merge(self, number, *, squash=False, delete_branch=False):
        pull = self.pulls[number - 1]
        commit = self.remote.merge(pull.branch, pull.base, squash=squash)
        self.close(number, delete_branch=delete_branch)
        pull.merged_at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        return commit

    def close(self, number, *, delete_branch=False):
        pull = self.pulls[number - 1]
        pull.sha, pull.state = self.remote.heads()[pull.branch], "closed"
        if delete_branch:
            self.remote.git("update-ref", "-d", f"refs/heads/{pull.branch}")

    def respond(self, request):
        if request.path.startswith(f"/{self.repo}.git/"):
            return self._git(request)
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return Response(401, {"message": "Bad credentials"})
        route = f"{request.method} {request.path.removeprefix(f'/repos/{self.repo}/')}"
        with self._lock:
            if route == "GET pulls":
                return self._list(request)
            if route == "POST pulls":
                return (
                    self._create(request.json) if self.actions_may_open_pulls else ACTIONS_MAY_NOT
                )
            if found := re.fullmatch(r"PATCH pulls/(\d+)", route):
                pull = self.pulls[int(found[1]) - 1]
                pull.title, pull.body = request.json["title"], request.json["body"]
                return Response(200, self._describe(pull))
            if found := re.fullmatch(r"POST actions/workflows/([^/]+)/dispatches", route):
                return self._dispatch(found[1], request.json)
        return NOT_FOUND

    def _list(self, request):
        owner, _, branch = request.query.get("head", "").partition(":")
        matching = [
            pull
            for pull in reversed(self.pulls)
            if request.query.get("state", "open") in ("all", pull.state)
            and request.query.get("base", pull.base) == pull.base
            # As on GitHub, a `head` with no owner filters nothing.
            and (not branch or (owner, branch) == (self._owner, pull.branch))
        ]
        size = min(int(request.query.get("per_page", 30)), self.page_size)
        page = int(request.query.get("page", 1))
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if page * size < len(matching) else {}
        shown = matching[(page - 1) * size : page * size]
        return Response(200, [self._describe(pull) for pull in shown], headers)

    def _create(self, fields):
        branch, base, heads = fields["head"].rpartition(":")[2], fields["base"], self.remote.heads()
        if not self.token_reads_contents:
            return _invalid(message="not all refs are readable")
        if fields.get("draft") and not self.has_drafts:
            return NO_DRAFTS
        for field, name in (("head", branch), ("base", base)):
            if name not in heads:
                return _invalid(field=field, code="invalid")
        if any(pull.branch == branch and pull.state == "open" for pull in self.pulls):
            return _invalid(message=f"A pull request already exists for {self._owner}:{branch}.")
        if not self.remote.git("rev-list", f"{base}..{branch}"):
            return _invalid(message=f"No commits between {base} and {branch}")
        if len(fields.get("body", "")) > 65_536:
            return _invalid(field="body", message="body is too long (maximum is 65536 characters)")
        texts = fields["title"], fields.get("body", "")
        number, draft = len(self.pulls) + 1, fields.get("draft", False)
        self.pulls.append(Pull(number, branch, base, *texts, draft, heads[branch]))
        created = Response(201, self._describe(self.pulls[-1]))
        return self.after_create.popleft() if self.after_create else created

    def _dispatch(self, workflow, fields):
        call = workflow, fields["ref"], fields.get("inputs", {})
        if len(call[2]) > 25:
            return Response(422, {"message": "Invalid request. No more than 25 inputs."})
        self.dispatches.append(call)
        if self.on_dispatch:
            self.runners.append(threading.Thread(target=self.on_dispatch, args=call))
            self.runners[-1].start()
        if not fields.get("return_run_details"):
            return Response(204)
        run = f"{self.repo}/actions/runs/{len(self.dispatches)}"
        addresses = {"run_url": f"{self.url}/repos/{run}", "html_url": f"{self.url}/{run}"}
        return Response(200, {"workflow_run_id": len(self.dispatches), **addresses})

    def _describe(self, pull):
        if pull.state == "open":
            pull.sha = self.remote.heads().get(pull.branch)
            if pull.sha is None:  # Deleting its branch closes a pull request.
                pull.state, pull.sha = "closed", "0" * 40
        return {
            "number": pull.number,
            "html_url": f"{self.url}/{self.repo}/pull/{pull.number}",
            "state": pull.state,
            "merged_at": pull.merged_at,
            "draft": pull.draft,
            "title": pull.title,
            "body": pull.body,
            "head": {"ref": pull.branch, "sha": pull.sha},
            "base": {"ref": pull.base},
        }

    @property
    def _owner(self):
        return self.repo.partition("/")[0]

    def _git(self, request):
        signed = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if request.headers.get("Authorization") != f"Basic {signed}":
            return Response(401, "", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        zipped = request.headers.get("Content-Encoding") == "gzip"
        gateway = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.remote.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "x-access-token",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path.removeprefix(f"/{self.repo}.git"),
            "QUERY_STRING": urlencode(request.query),
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        body = gzip.decompress(request.body) if zipped else request.body
        reply = subprocess.run(
            ["git", "http-backend"], input=body, env=gateway, stdout=subprocess.PIPE
        ).stdout
        head, _, content = reply.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        if request.path.endswith("/git-receive-pack") and self.after_push:
            return self.after_push.popleft()
        return Response(int(headers.pop("Status", "200")[:3]), content, headers)


def _invalid(code="custom", **entry):
    errors = [{"resource": "PullRequest", "code": code, **entry}]
    return Response(422, {"message": "Validation Failed", "errors": errors})
