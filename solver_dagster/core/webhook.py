"""Sending new inbox items and failed runs to the user's webhook."""

import html
import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

import httpx

from solver_dagster.core import clock
from solver_dagster.core.config.secrets import read_secret, redact
from solver_dagster.core.config.settings import WebhookSettings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import Busy, ConfigError, SolverError, Unavailable
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.network import BoundedClient
from solver_dagster.core.text import short_line, visible

GIVE_UP_AFTER = timedelta(days=3)
TIMEOUT_SECONDS = 10
_UNFIT = (400, 413, 422)
_SENDING = WorkKey("webhook", "sending")
_DISCORD_CHARACTERS = 2000
_NO_LINK_PREVIEWS = 4
_NTFY_BYTES = 4095  # From 4,096 on, it makes an attachment of the message.
_PLAIN_TEXT = {"Content-Type": "text/plain; charset=utf-8"}
_URL_OR_MARKDOWN = re.compile(r"(?P<url>https?://[\w./%#?=&+:-]+)|[\\*_~`|<>#\[\]]")
_CUT = " [cut]"

logger = logging.getLogger(__name__)


class NoticeRefused(Unavailable):
    """About one notice, which must not hold back the later ones."""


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
    if not settings.configured:
        return
    try:
        _address(settings)
        ledger = Ledger.open(workspace)
        if unsent := ledger.notices.unsent(since=clock.now() - GIVE_UP_AFTER):
            with suppress(Busy), ledger.work.lease(_SENDING):
                for key in unsent:
                    _send(ledger, settings, key)
    except SolverError as error:
        logger.warning("The webhook was not told: %s", error)


def post_notice(settings: WebhookSettings, notice: Mapping[str, Any]) -> int:
    """The status with which the webhook accepted it."""
    url, text = _address(settings), visible(notice["text"])
    with BoundedClient("the webhook", timeout_seconds=TIMEOUT_SECONDS) as client:
        if format_for(settings, url.host) == "text":
            body = _fitted(text, _NTFY_BYTES, "utf-8").encode()
            response = client.post(url, content=body, headers=_PLAIN_TEXT)
        else:
            response = client.post(url, json={**notice, "message": text, **_for_chats(text)})
    if response.is_success:
        return response.status_code
    # An error page may repeat the address, whose path is the secret.
    words = response.text.replace(url.path, "") if url.path != "/" else response.text
    said = f"it answered {response.status_code} {short_line(words, 200)}".strip()
    raise (NoticeRefused if response.status_code in _UNFIT else Unavailable)(said)


def format_for(settings: WebhookSettings, host: str) -> str:
    """ntfy shows a body as it is, so JSON would reach the phone as JSON."""
    return settings.format or ("text" if "ntfy" in host else "json")


def _address(settings: WebhookSettings) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(settings.url or read_secret(settings.url_env or "") or "")
        if url.scheme in ("http", "https") and url.host:
            return url
    raise ConfigError(f"{settings.url_env or '`url`'} does not hold an http or https address")


def _send(ledger: Ledger, settings: WebhookSettings, key: str) -> None:
    # Read again under the lease: another process may have sent it meanwhile.
    if (notice := ledger.notices.if_unsent(key)) is None:
        return
    try:
        post_notice(settings, notice | {"key": key})
    except NoticeRefused as refusal:
        logger.warning("The webhook refused %s, which is dropped: %s", key, refusal)
    ledger.notices.mark_sent(key)


def _for_chats(text: str) -> dict[str, Any]:
    """Chat services read markup, in which a model could ring everyone or disguise a link."""
    quiet = text.replace("@", "@\u200b").replace("](", "]\u200b(")
    escaped = _URL_OR_MARKDOWN.sub(lambda found: found["url"] or f"\\{found[0]}", quiet)
    return {
        # Slack and those that imitate it.
        "text": html.escape(quiet, quote=False),
        "mrkdwn": False,
        # Discord, which refuses a message that is empty or too long.
        "content": _fitted(escaped.strip() or "(no text)", 2 * _DISCORD_CHARACTERS, "utf-16-le"),
        "allowed_mentions": {"parse": []},
        "flags": _NO_LINK_PREVIEWS,
    }


def _fitted(text: str, most_bytes: int, encoding: str) -> str:
    encoded = text.encode(encoding)
    if len(encoded) <= most_bytes:
        return text
    return encoded[: most_bytes - len(_CUT.encode(encoding))].decode(encoding, "ignore") + _CUT
