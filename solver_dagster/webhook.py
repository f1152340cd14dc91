"""Sending new inbox items and failed runs to the user's webhook."""

import html
import logging
from contextlib import suppress
from datetime import timedelta
from typing import Any

from solver_dagster import clock
from solver_dagster.config.secrets import read_secret, redact
from solver_dagster.config.workspace import Workspace
from solver_dagster.errors import Busy, SolverError, Unavailable
from solver_dagster.ledger import Ledger, WorkKey
from solver_dagster.network import BoundedClient

GIVE_UP_AFTER = timedelta(days=3)
TIMEOUT_SECONDS = 10
_UNFIT = (400, 413, 422)  # About this notice, which must not hold back the later ones.
_SENDING = WorkKey("webhook", "sending")

logger = logging.getLogger(__name__)


def announce_failed_run(
    workspace: Workspace, run_id: str, job: str, day: str | None, detail: str
) -> None:
    text = redact(f"The {job} run{f' for {day}' if day else ''} did not succeed: {detail}")
    notice = {"event": "run_failed", "run_id": run_id, "job": job, "day": day, "text": text}
    with suppress(SolverError):  # The failure being announced may be the ledger's own.
        Ledger.open(workspace).notices.add(f"run/{run_id}", notice)


def send_notices(workspace: Workspace) -> None:
    """Never fails the work it reports on: what cannot be sent now is sent by the next call."""
    settings = workspace.settings.webhook
    if not (settings.url or settings.url_env):
        return
    try:
        url = settings.url or read_secret(settings.url_env or "") or ""
        if not url.startswith(("http://", "https://")):
            raise Unavailable(f"{settings.url_env} does not hold an http or https address")
        ledger = Ledger.open(workspace)
        if unsent := ledger.notices.unsent(since=clock.now() - GIVE_UP_AFTER):
            with suppress(Busy), ledger.work.lease(_SENDING):
                for key in unsent:
                    _send(ledger, url, key)
    except SolverError as error:
        logger.warning("The webhook was not told: %s", error)


def _send(ledger: Ledger, url: str, key: str) -> None:
    # Read again under the lease: another process may have sent it meanwhile.
    if (notice := ledger.notices.if_unsent(key)) is None:
        return
    with BoundedClient("the webhook", timeout_seconds=TIMEOUT_SECONDS) as client:
        response = client.post(url, json=_inert(notice) | {"key": key})
    if response.status_code in _UNFIT:
        logger.warning("The webhook refused %s with %d; it is dropped", key, response.status_code)
    elif not response.is_success:
        raise Unavailable(f"it answered {response.status_code}")
    ledger.notices.mark_sent(key)


def _inert(notice: dict[str, Any]) -> dict[str, Any]:
    """Chat services read `text` as markup, where `<!channel>` and `@all` would ring everyone."""
    text = html.escape(notice["text"], quote=False).replace("@", "@\u200b")
    return notice | {"text": text, "message": notice["text"]}
