"""What all tables of `solver.toml` have in common."""

from typing import Annotated, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints

from solver_dagster.core.config.secrets import keep_variable_secret


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


def _fold_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _check_address(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must be an address that starts with http:// or https://")
    try:
        _ = parts.port, parts.hostname.encode("idna")
    except ValueError:
        raise ValueError("must have a host's name and, after a colon, a port's number") from None
    if not address.isprintable():
        raise ValueError("must not hold a line break or an invisible character")
    if parts.password:
        raise ValueError("must not hold a password; secrets come from the environment")
    return address


def _check_base(address: str) -> str:
    if "?" in address or "#" in address:
        raise ValueError(
            "must have no `?` or `#`, since paths are added to its end; for Azure, use "
            "https://NAME.openai.azure.com/openai/v1, which needs no `api-version`"
        )
    return address


def _check_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("must be a time zone such as UTC or Europe/Lisbon") from None
    return name


_Words = TypeVar("_Words")

Choice = Annotated[_Words, BeforeValidator(_fold_case)]
"""One of a `Literal`'s words, in any letter case."""

Address = Annotated[str, AfterValidator(_check_address)]
BaseAddress = Annotated[Address, AfterValidator(_check_base)]
ZoneName = Annotated[str, AfterValidator(_check_zone)]
VariableName = Annotated[
    str, StringConstraints(pattern=r"^[A-Z_][A-Z0-9_]*$"), AfterValidator(keep_variable_secret)
]
Text = Annotated[str, StringConstraints(min_length=1)]
