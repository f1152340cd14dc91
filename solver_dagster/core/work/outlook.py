"""What happens next to a piece of work: it starts by itself at some time, or it needs a person."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

Notice = tuple[str, str]
"""The source and the key of an inbox item."""

RUNNING, DUE, SCHEDULED, PAUSED = "running", "due", "scheduled", "paused"


@dataclass(frozen=True)
class Need:
    """Why work does not get done without a person, and what they can do about it."""

    cause: str
    step: str = ""
    notice: Notice | None = None
    """The inbox item that tells of it, if there is one."""
    is_news: bool = False
    """The person did not bring it about and no inbox item tells of it, so the webhook is told."""

    @property
    def words(self) -> str:
        return f"{self.cause} {self.step}".strip()


@dataclass(frozen=True)
class Outlook:
    state: str
    at: datetime | None = None
    """When it starts by itself, which may have passed. None if it never does as things are."""
    by: tuple[str, ...] = ()
    """The sensors and schedules that have to be switched on for that."""
    why: str | None = None
    """The code of the reason for which it is put off."""
    need: Need | None = None
    """Work that keeps failing has both a need and a time at which it is tried again."""
    pause: Need | None = None
    """What keeps paused work from starting. That is its `need` too, once its time has come."""

    @classmethod
    def starting(cls, at: datetime, now: datetime, *by: str) -> Self:
        return cls(DUE if at <= now else SCHEDULED, at, by)

    @classmethod
    def stopped(cls, state: str, cause: str, step: str = "", notice: Notice | None = None) -> Self:
        return cls(state, need=Need(cause, step, notice))
