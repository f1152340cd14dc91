"""What is waiting on a person. Items are unique by source and key."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, select

from solver_dagster.core import clock
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger.database import Database
from solver_dagster.core.ledger.notices import Notices
from solver_dagster.core.ledger.tables import inbox

_LARGEST_ID = 2**31 - 1


@dataclass(frozen=True)
class InboxItem:
    id: int
    source: str
    key: str
    group: str
    question: str
    takes_answer: bool
    created_at: datetime
    answer: str | None
    closed_at: datetime | None

    @property
    def is_waiting(self) -> bool:
        return self.closed_at is None


class Inbox:
    def __init__(self, database: Database, notices: Notices) -> None:
        self._database = database
        self._notices = notices

    def add(
        self, source: str, key: str, question: str, *, group: str = "", takes_answer: bool = False
    ) -> InboxItem:
        """Files the item, unless one with this source and key is waiting or was answered."""
        with self._database.atomic():
            if earlier := self.find(source, key):
                return earlier
            values = {"source": source, "key": key, "group": group or source, "question": question}
            self._database.write(
                inbox.insert().values(**values, takes_answer=takes_answer, created_at=clock.now())
            )
            [item] = self._where(inbox.c.source == source, inbox.c.key == key)
            notice = {"event": "inbox", "id": item.id, "source": source, "text": redact(question)}
            self._notices.add(f"inbox/{item.id}", notice)
            return item

    def report(self, source: str, key: str, text: str, *, cause: str = "", group: str = "") -> None:
        """Keeps a notice true. Only another `cause`, a part of its text, undoes a dismissal."""
        if (earlier := self.find(source, key)) and earlier.question == text:
            return
        with self._database.atomic():
            if earlier and (cause or text) in earlier.question:
                self._database.write(
                    inbox.update().values(question=text).where(inbox.c.id == earlier.id)
                )
            else:
                self.close(source, key)
                self.add(source, key, text, group=group)

    def find(self, source: str, key: str) -> InboxItem | None:
        return next(iter(self._where(inbox.c.source == source, inbox.c.key == key)), None)

    def get(self, item_id: int) -> InboxItem:
        if not (found := 0 < item_id <= _LARGEST_ID and self._where(inbox.c.id == item_id)):
            raise BadInput(
                f"there is no inbox item {item_id}; `solver inbox` lists them",
                reason="unknown_item",
            )
        return found[0]

    def answer(self, item_id: int, text: str) -> InboxItem:
        """The first answer stands."""
        if not text.strip():
            raise BadInput("the answer is empty; write at least one word")
        with self._database.atomic():
            if not (item := self.get(item_id)).is_waiting:
                raise BadInput(
                    f"item {item_id} was already answered, and that answer stands: {item.answer}",
                    reason="already_answered",
                )
            answered = inbox.update().values(answer=text.strip(), closed_at=clock.now())
            self._database.write(answered.where(inbox.c.id == item_id))
            return self.get(item_id)

    def ask_again(self, item: InboxItem) -> InboxItem:
        """For an answer that cannot be used. The question keeps its number."""
        reopened = inbox.update().values(answer=None, closed_at=None)
        self._database.write(reopened.where(inbox.c.id == item.id))
        return self.get(item.id)

    def close(self, source: str, key: str) -> None:
        """Its cause is gone. If the cause comes back, `add` files it as a new item."""
        if self.find(source, key):
            self._database.write(inbox.delete().where(inbox.c.source == source, inbox.c.key == key))

    def waiting(self) -> list[InboxItem]:
        """By group, oldest first."""
        return sorted(self._where(inbox.c.closed_at.is_(None)), key=lambda item: item.group)

    def of_source(self, source: str) -> list[InboxItem]:
        return self._where(inbox.c.source == source)

    def _where(self, *conditions: ColumnElement[bool]) -> list[InboxItem]:
        rows = self._database.rows(select(inbox).where(*conditions).order_by(inbox.c.id))
        return [InboxItem(**row) for row in rows]
