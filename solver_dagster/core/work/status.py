"""Where a piece of work stands and how it ends, whatever its kind."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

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


@dataclass(frozen=True)
class Conclusion:
    """What a kind's function returns when the work has reached one of its outcomes."""

    outcome: str
    reason: str | None = None
    detail: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)
    """Facts to keep in the work's row."""
    record_effects: Callable[[], object] = lambda: None
    """Writes what else follows from the outcome, in the transaction that records the outcome."""
