"""One exception tree. Its three branches decide a piece of work's outcome and the exit status.

SolverError
├── WorkFailed          failed, exit 1
├── BadInput            exit 2
│   ├── ConfigError
│   └── BadKey
└── Unavailable         deferred, exit 3
    ├── ToolMissing
    ├── QuotaSpent
    ├── PushRefused
    └── Busy
"""

from datetime import datetime
from typing import ClassVar


class SolverError(Exception):
    """The message names the cause and the mend; `reason` is a stable code for scripts."""

    exit_status: ClassVar[int] = 1
    reason: str = "error"

    def __init__(self, message: str, *, reason: str | None = None) -> None:
        super().__init__(message)
        if reason is not None:
            self.reason = reason


class WorkFailed(SolverError):
    """The work ran and did not succeed. Trying again unchanged would not help."""

    reason = "failed"


class BadInput(SolverError):
    """The user has to correct something."""

    exit_status = 2
    reason = "bad_input"


class ConfigError(BadInput):
    reason = "bad_config"


class BadKey(BadInput):
    """A key or token is missing or was refused."""

    reason = "bad_key"


class Unavailable(SolverError):
    """Something outside is not there now. The work can go on later, after `not_before` if set."""

    exit_status = 3
    reason = "unavailable"

    def __init__(
        self, message: str, *, reason: str | None = None, not_before: datetime | None = None
    ) -> None:
        super().__init__(message, reason=reason)
        self.not_before = not_before


class ToolMissing(Unavailable):
    reason = "tool_missing"


class QuotaSpent(Unavailable):
    reason = "quota_spent"


class PushRefused(Unavailable):
    reason = "push_refused"


class Busy(Unavailable):
    """Another live process holds the lease on this work."""

    reason = "busy"
