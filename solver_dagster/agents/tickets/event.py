"""A webhook's delivery. It only names a ticket, whose content is then read from Jira itself."""

import hmac
from typing import BinaryIO

from pydantic import AliasPath, BaseModel, Field, ValidationError

from solver_dagster.core.config.secrets import read_secret
from solver_dagster.core.errors import BadInput, BadKey

SECRET_VARIABLE = "JIRA_WEBHOOK_SECRET"
MAX_BODY_BYTES = 5_000_000


class _Event(BaseModel):
    key: str = Field(validation_alias=AliasPath("issue", "key"))


def key_in_event(stream: BinaryIO, signature: str) -> str:
    """`signature` is the value of the header `X-Hub-Signature`."""
    secret = read_secret(SECRET_VARIABLE)
    if secret is None:
        raise BadKey(f"set {SECRET_VARIABLE} to the secret of the webhook in Jira")
    body = stream.read(MAX_BODY_BYTES + 1)
    if len(body) > MAX_BODY_BYTES:
        raise BadInput(f"the webhook's body is larger than the limit of {MAX_BODY_BYTES:,} bytes")
    expected = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
    if not hmac.compare_digest(
        expected.encode(), signature.strip().lower().encode(errors="replace")
    ):
        raise BadInput(
            f"the signature does not fit; check {SECRET_VARIABLE}, and pass the body unchanged",
            reason="bad_signature",
        )
    try:
        return _Event.model_validate_json(body).key
    except ValidationError:
        raise BadInput("the webhook's body names no ticket", reason="bad_event") from None
