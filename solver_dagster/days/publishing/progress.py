"""`state/progress.json`. What others wrote in it is kept as it is."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from pydantic_core import to_json

from solver_dagster.core import clock
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.publication import Skipped

Entry = dict[str, Any]


class ProgressFile:
    """`completed` and `skipped` hold each entry by its id; a bare id reads as an entry too."""

    def __init__(self, text: str | None) -> None:
        document = layout.from_json(layout.PROGRESS, text) if text and text.strip() else {}
        if not isinstance(document, dict):
            raise layout.broken(layout.PROGRESS, "must hold an object with a `completed` list")
        self._document: dict[str, Any] = document
        self.completed = self._entries("completed")
        self.skipped = self._entries("skipped")

    def adding(self, completed: Iterable[Entry], skipped: Iterable[Skipped]) -> str | None:
        """The file with these entries too, or None if it has them all."""
        return self.with_entries(self.filled_in(completed), skipped)

    def filled_in(self, completed: Iterable[Entry]) -> dict[str, Entry]:
        """These entries by their ids, as they would be stored. What is stored already wins."""
        now = clock.stamp(clock.now())
        return {
            entry["id"]: {"id": entry["id"], "published_at": now}
            | entry
            | self.completed.get(entry["id"], {})
            for entry in completed
        }

    def with_entries(
        self, changed: Mapping[str, Entry], skipped: Iterable[Skipped] = ()
    ) -> str | None:
        """The file with `changed` in place of the entries of those ids, or None for no change."""
        now = clock.stamp(clock.now())
        known = {layout.number_of(name) for name in (*self.skipped, *self.completed)}
        new_skips = {
            skip.number: {
                "id": f"{skip.number:03}-{skip.reason}",
                "reason": skip.reason,
                "skipped_at": now,
            }
            for skip in skipped
            if skip.number not in known
        }
        if not changed and not new_skips and self._document:
            return None
        kept = [entry for entry in self._list("completed") if _id(entry) not in changed]
        document = self._document | {
            "completed": sorted([*kept, *changed.values()], key=_id),
            "updated_at": now,
        }
        if new_skips:
            document["skipped"] = sorted([*self._list("skipped"), *new_skips.values()], key=_id)
        try:  # The same text as `layout.to_json` gives, ten times as fast.
            return to_json(document, indent=2, ensure_ascii=True).decode() + "\n"
        except ValueError:  # It refuses half of a surrogate pair, which JSON can hold.
            return layout.to_json(document)

    def _list(self, key: str) -> list[Any]:
        entries = self._document.get(key)
        if not isinstance(entries, list | None):
            raise layout.broken(layout.PROGRESS, f"must have a list as `{key}`")
        return entries or []

    def _entries(self, key: str) -> dict[str, Entry]:
        return {
            _id(entry): entry if isinstance(entry, dict) else {"id": entry}
            for entry in self._list(key)
        }


def day_of(record: Entry, path: str) -> date | None:
    """The `day` of a progress entry or an evidence file."""
    day = record.get("day")
    try:
        return None if day is None else date.fromisoformat(day)
    except (TypeError, ValueError):
        raise layout.broken(path, f"has the day {day!r:.40}, which is not YYYY-MM-DD") from None


def _id(entry: object) -> str:
    name = entry.get("id") if isinstance(entry, dict) else entry
    if not isinstance(name, str):
        raise layout.broken(layout.PROGRESS, f"has an entry with no id: {entry!r:.80}")
    return name.strip().lower()
