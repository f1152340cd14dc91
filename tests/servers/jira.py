"""Jira Cloud's REST API, version 3: search, issues, comments, and signed webhook deliveries."""

import base64
import hmac
import itertools
import json
import re
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from tests.servers.loopback import LoopbackServer, Response

EMAIL = "solver@example.invalid"
TOKEN = "test-jira-token-0123456789"
WEBHOOK_SECRET = "test-webhook-secret"

ME = {"accountId": "me", "displayName": "Solver", "accountType": "atlassian"}
SOMEONE = {"accountId": "someone", "accountType": "atlassian"}
AN_APP = {"accountId": "automation", "accountType": "app"}

# What restricts a comment, as it is sent with one.
FOR_A_ROLE = {"visibility": {"type": "role", "value": "Administrators", "identifier": "Admins"}}
FOR_A_GROUP = {"visibility": {"type": "group", "value": "finance", "identifier": "276f955c"}}
INTERNAL = {"properties": [{"key": "sd.public.comment", "value": {"internal": True}}]}

_STATUS_IDS = {"To Do": "10000", "Done": "10001"}
_BAD_LOGIN = {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"}


def error(status, message, headers=None):
    return Response(status, {"errorMessages": [message], "errors": {}}, headers or {})


LACKS_A_SCOPE = Response(401, {"code": 401, "message": "Unauthorized; scope does not match"})
GONE = error(410, "The requested API has been removed.")
NO_SUCH_ISSUE = error(404, "Issue does not exist or you do not have permission to see it.")


def rate_limited(*, seconds=None, reset=None):
    headers = {"Retry-After": seconds, "X-RateLimit-Reset": reset and reset.isoformat()}
    given = {name: str(value) for name, value in headers.items() if value is not None}
    return error(429, "Rate limit exceeded", given | {"RateLimit-Reason": "jira-burst-based"})


def document(text):
    paragraphs = [
        {"type": "paragraph", "content": [{"type": "text", "text": line}]}
        for line in text.splitlines()
    ]
    return {"type": "doc", "version": 1, "content": paragraphs}


@dataclass
class Issue:
    id: str
    key: str
    fields: dict
    comments: list = field(default_factory=list)


class JiraServer(LoopbackServer):
    """With `base_path`, it is the address that a token with scopes needs.

    A search understands `project = KEY` and `labels = word`. Each entry of `after_comment` replaces
    the reply to one comment that was stored. `translations` are the account's names for statuses.
    Only in a service desk does a comment's property decide its `jsdPublic`.
    """

    def __init__(self, base_path=""):
        super().__init__()
        self.base_path = base_path
        self.base_url = self.url + base_path
        self.issues = {}
        self.page_size = 100
        self.translations = {}
        self.repeats_token = False
        self.is_service_desk = False
        self.after_comment = deque()
        self._ticks = itertools.count(1)

    def add(self, key, summary, description=None, status="To Do", labels=()):
        self.issues[key] = Issue(str(10_000 + next(self._ticks)), key, {})
        self.edit(key, summary=summary, description=description, status=status, labels=list(labels))

    def edit(self, key, **fields):
        if isinstance(fields.get("description"), str):
            fields["description"] = document(fields["description"])
        if "status" in fields:
            fields["status"] = {"id": _STATUS_IDS.get(name := fields["status"], name), "name": name}
        moment = datetime(2026, 3, 2, tzinfo=UTC) + timedelta(seconds=next(self._ticks))
        self.issues[key].fields |= fields | {"updated": f"{moment:%Y-%m-%dT%H:%M:%S}.000+0000"}

    def comment(self, key, body, author=SOMEONE, **marks):
        body = document(body) if isinstance(body, str) else body
        comment = {"id": str(next(self._ticks)), "author": author, "body": body}
        is_internal = self.is_service_desk and marks.get("properties") == INTERNAL["properties"]
        allowed = [{"key": "sd.allow.public.comment", "value": {"allow": True}}]
        comment |= {"jsdPublic": not is_internal, "properties": allowed * self.is_service_desk}
        comment |= marks
        self.issues[key].comments.append(comment)
        self.edit(key)
        return comment

    def comments_by_the_product(self, key):
        own = (each["body"] for each in self.issues[key].comments if each["author"] == ME)
        return ["\n".join(node["text"] for node in _text_nodes(body)) for body in own]

    def delivery(self, key, secret=WEBHOOK_SECRET):
        """A webhook's body and its `X-Hub-Signature`. Sending both again is a repeated delivery."""
        issue = self.issues[key]
        stale = {"id": issue.id, "key": key, "fields": {"description": "As API v2 had it."}}
        event = {"webhookEvent": "jira:issue_updated", "issue": stale}
        latest = {"comment": issue.comments[-1]} if issue.comments else {}
        body = json.dumps(event | latest).encode()
        return body, f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"

    def respond(self, request):
        found = re.fullmatch(rf"{self.base_path}/rest/api/([23])/(.*)", request.path)
        if not found:
            return Response(404, "<html>Page unavailable</html>")
        route = f"{request.method} {found[2]}"
        signed = base64.b64encode(f"{EMAIL}:{TOKEN}".encode()).decode()
        known = request.headers.get("Authorization") == f"Basic {signed}"
        if found[2] == "search":
            return GONE
        if route == "POST search/jql":
            nothing = Response(200, {"isLast": True, "issues": []}, _BAD_LOGIN)
            return self._search(request) if known else nothing
        if route == "GET myself":
            me = ME | {"locale": "de_DE" if self.translations else "en_US"}
            return Response(200, me) if known else Response(401, "Not authenticated", _BAD_LOGIN)
        return self._issue(request, found[2]) if known else NO_SUCH_ISSUE

    def _search(self, request):
        query = request.json
        wanted = dict(re.findall(r"(project|labels) = (\w+)", query["jql"]))
        if not wanted:
            return error(400, "Unbounded JQL queries are not allowed here.")
        matching = [
            issue
            for issue in self.issues.values()
            if issue.key.startswith(wanted.get("project", ""))
            and ("labels" not in wanted or wanted["labels"] in issue.fields["labels"])
        ]
        start = int(query.get("nextPageToken", "from-0").removeprefix("from-"))
        end = start + min(query.get("maxResults", 50), self.page_size)
        token = f"from-{end}" if end < len(matching) else None
        if self.repeats_token:
            token = query.get("nextPageToken", token)
        issues = [
            self._shown(issue, query.get("fields", []), request) for issue in matching[start:end]
        ]
        return Response(200, {"isLast": token is None, "nextPageToken": token, "issues": issues})

    def _issue(self, request, path):
        _, name, *comment = path.split("/")
        issue = next((each for each in self.issues.values() if name in (each.id, each.key)), None)
        if issue is None:
            return NO_SUCH_ISSUE
        if not comment:
            return Response(
                200, self._shown(issue, request.query.get("fields", "").split(","), request)
            )
        if request.method == "GET":
            start = int(request.query.get("startAt", 0))
            size = min(int(request.query.get("maxResults", 50)), self.page_size)
            page = {"startAt": start, "maxResults": size, "total": len(issue.comments)}
            hidden = {"properties"} - set(request.query.get("expand", "").split(","))
            shown = [
                {name: value for name, value in each.items() if name not in hidden}
                for each in issue.comments[start : start + size]
            ]
            return Response(200, page | {"comments": shown})
        body = request.json["body"]
        if body.get("type") != "doc" or not all(node["text"] for node in _text_nodes(body)):
            return error(400, "INVALID_INPUT")
        marks = {name: request.json[name] for name in request.json.keys() - {"body", "jsdPublic"}}
        created = Response(201, self.comment(issue.key, body, author=ME, **marks))
        return self.after_comment.popleft() if self.after_comment else created

    def _shown(self, issue, names, request):
        fields = {name: issue.fields[name] for name in names if name in issue.fields}
        language = [
            request.headers[name] for name in ("X-Force-Accept-Language", "Accept-Language")
        ]
        if "status" in fields and language != ["true", "en"]:
            name = fields["status"]["name"]
            fields["status"] = fields["status"] | {"name": self.translations.get(name, name)}
        return {"id": issue.id, "key": issue.key, "fields": fields} if fields else {"id": issue.id}


def _text_nodes(node):
    if node["type"] == "text":
        yield node
    for child in node.get("content", ()):
        yield from _text_nodes(child)
