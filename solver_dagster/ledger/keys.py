"""How a piece of work is named."""

from typing import NamedTuple


class WorkKey(NamedTuple):
    """Such as `("day", "2026-12-25")` or `("duty", "reconcile")`."""

    kind: str
    key: str

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"
