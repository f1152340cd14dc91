"""Where a piece of work stands, whatever its kind."""

from enum import Enum, auto
from typing import Protocol

CANCELLED, INTERRUPTED, CRASHED = "cancelled", "interrupted", "crashed"
DEFERRED, FAILED = "deferred", "failed"


class Row(Protocol):
    """A row of work in the ledger, or a kind's record of one."""

    @property
    def outcome(self) -> str | None: ...

    @property
    def reason(self) -> str | None: ...


class Status(Enum):
    NEW = auto()
    OPEN = auto()
    """A run has begun and not ended. If nobody holds the lease, the run was killed."""
    INTERRUPTED = auto()
    """A run was cut short, and the work is taken up again."""
    CANCELLED = auto()
    DEFERRED = auto()
    ENDED = auto()
    """The work has one of its kind's own outcomes, such as `published` or `failed`."""

    @classmethod
    def of(cls, row: Row | None) -> "Status":
        """The one reading of the ledger's columns `outcome` and `reason`."""
        if row is None:
            return cls.NEW
        if row.outcome is not None:
            return cls.DEFERRED if row.outcome == DEFERRED else cls.ENDED
        if row.reason is None:
            return cls.OPEN
        return cls.CANCELLED if row.reason == CANCELLED else cls.INTERRUPTED

    @property
    def is_unfinished(self) -> bool:
        """Whether the work has begun, and is to go on without being asked for again."""
        return self in (Status.OPEN, Status.INTERRUPTED, Status.DEFERRED)
