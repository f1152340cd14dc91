"""A Jira ticket, and the revision that its content stands for."""

import hashlib
import json
import re
from dataclasses import dataclass, field

from solver_dagster.agents.tickets.comment import Comment
from solver_dagster.core.errors import BadInput

_KEY = re.compile(r"[A-Z][A-Z0-9_]{0,99}-[0-9]{1,18}")


@dataclass(frozen=True)
class Heading:
    """What a search tells of a ticket. The `id` stays the same when a move changes the `key`."""

    id: str
    key: str
    status: str
    labels: tuple[str, ...]
    updated: str
    status_aliases: tuple[str, ...] = field(default=(), kw_only=True)
    """The status in English and as it was first named, where Jira translated it."""

    @property
    def project(self) -> str:
        return self.key.rpartition("-")[0]

    def has_label(self, label: str) -> bool:
        return label.casefold() in (own.casefold() for own in self.labels)


@dataclass(frozen=True)
class Ticket(Heading):
    summary: str
    description: str
    comments: tuple[str, ...]
    """What people wrote. Restricted comments, apps' and the product's own are not content."""
    own_comments: tuple[Comment, ...]
    plain_revision: str | None = field(default=None, kw_only=True)
    """What version 0.1, which dropped the marks of rich text, called this revision."""
    known_as: str | None = field(default=None, kw_only=True)
    restricted_comments: int = field(default=0, kw_only=True)
    replied_to: tuple[Comment, ...] = field(default=(), kw_only=True)
    """The product's hand-offs after which people have written only restricted comments."""

    @property
    def content(self) -> dict[str, object]:
        return {"summary": self.summary, "description": self.description, "comments": self.comments}

    @property
    def content_revision(self) -> str:
        return self.known_as or _digest(self.content)

    @property
    def unread_reply_to(self) -> Comment | None:
        """The hand-off of this content, if the only replies to it are restricted."""
        return next((own for own in self.replied_to if own.revision == self.content_revision), None)

    @property
    def revision(self) -> str:
        """A reply that cannot be read makes one more, so that its author is told, and only once."""
        content = self.content_revision
        return _digest([content, "unread reply"]) if self.unread_reply_to else content

    @property
    def characters(self) -> int:
        return sum(map(len, (self.summary, self.description, *self.comments)))

    def comment_for(self, revision: str) -> Comment | None:
        return next((own for own in self.own_comments if own.revision == revision), None)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def parse_key(text: str) -> str:
    """The key in what a person typed or pasted, which may be the ticket's address."""
    key = text.strip().partition("?")[0].rstrip("/").rpartition("/browse/")[2].upper()
    if not _KEY.fullmatch(key):
        raise BadInput(f"{text[:80]!r} is not a ticket's key, such as ENG-7", reason="bad_ticket")
    return key
