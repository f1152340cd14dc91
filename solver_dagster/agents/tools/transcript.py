"""What was said and done in a conversation, kept in the ledger for people to read."""

from typing import Literal, Self

from pydantic import BaseModel

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.ledger import Ledger, WorkKey

Speaker = Literal["system", "user", "model", "call", "result", "ending"]


class TranscriptEntry(BaseModel):
    speaker: Speaker
    text: str


class Transcript(BaseModel):
    entries: list[TranscriptEntry] = []

    @classmethod
    def load(cls, ledger: Ledger, work: WorkKey, name: str) -> Self:
        return ledger.records.load(work, f"transcript/{name}", cls) or cls()

    @staticmethod
    def delete(ledger: Ledger, work: WorkKey, name: str) -> None:
        ledger.records.delete(work, f"transcript/{name}")

    def save(self, ledger: Ledger, work: WorkKey, name: str) -> None:
        ledger.records.put(work, f"transcript/{name}", self)

    def add(self, speaker: Speaker, text: str) -> None:
        if text:
            self.entries.append(TranscriptEntry(speaker=speaker, text=redact(text)))

    def __str__(self) -> str:
        return "\n\n".join(f"[{entry.speaker}]\n{entry.text}" for entry in self.entries)
