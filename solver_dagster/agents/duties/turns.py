"""Runs in one folder take turns, as do runs in a folder and in one below it."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from solver_dagster.agents.changes.diff import printable_path
from solver_dagster.core.errors import Busy
from solver_dagster.core.ledger import Ledger, WorkKey

_KIND = "folder"
_POLL_SECONDS = 0.5

logger = logging.getLogger(__name__)


@contextmanager
def turn_in(ledger: Ledger, folder: Path, patience: timedelta) -> Iterator[None]:
    """Raises `Busy` if the turn has not come within `patience`."""
    name, deadline = printable_path(str(folder)), time.monotonic() + patience.total_seconds()

    def take() -> bool:
        with suppress(Busy), ledger.atomic():
            if not any(overlap(Path(name), Path(held)) for held in ledger.work.leased(_KIND)):
                turn.enter_context(ledger.work.lease(WorkKey(_KIND, name)))
                return True
        return False

    with ExitStack() as turn:
        if not take():
            logger.info("Waiting for another duty to finish its run in %s", name)
            while not take():
                if time.monotonic() >= deadline:
                    raise Busy(f"another duty is still at work in {name}; try again later")
                time.sleep(_POLL_SECONDS)
        yield


def overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)
