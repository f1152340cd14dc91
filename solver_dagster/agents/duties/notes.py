"""What a duty remembers between runs. Each note is stored the moment it is written."""

from dataclasses import dataclass

from solver_dagster.core.config.routines import DutySettings
from solver_dagster.core.config.secrets import hide_own_secrets
from solver_dagster.core.ledger import Ledger, WorkKey

MAX_KEY_CHARACTERS = 100


class DoesNotFit(Exception):
    """The message tells the model how to make room."""


@dataclass(frozen=True)
class Notes:
    ledger: Ledger
    work: WorkKey

    def read(self) -> dict[str, str]:
        return dict(sorted((self.ledger.records.get(self.work, "notes") or {}).items()))

    def write(self, key: str, value: str, limits: DutySettings) -> None:
        """An empty value forgets."""
        key, value = hide_own_secrets(" ".join(key.split())), hide_own_secrets(value.strip())
        with self.ledger.atomic():
            notes = self.read()
            notes.pop(key, None)
            if value:
                _check_fit(key, value, len(notes), limits)
                notes[key] = value
            self.ledger.records.put(self.work, "notes", notes)


def _check_fit(key: str, value: str, others: int, limits: DutySettings) -> None:
    if not 0 < len(key) <= MAX_KEY_CHARACTERS:
        raise DoesNotFit(f"a note's key has 1 to {MAX_KEY_CHARACTERS} characters")
    if len(value) > limits.max_note_characters:
        raise DoesNotFit(f"a note has at most {limits.max_note_characters} characters")
    if others >= limits.max_notes:
        raise DoesNotFit(f"there is room for {limits.max_notes} notes; forget one first")
