"""Reading the files that users write, and replacing files without leaving half of one."""

import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from solver_dagster.core.errors import BadInput

MAX_FILE_BYTES = 1_000_000

Model = TypeVar("Model", bound=BaseModel)


def read_text(path: Path, *, limit: int = MAX_FILE_BYTES) -> str:
    """A user's UTF-8 file, without its byte-order mark and with plain newlines."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text; save it as UTF-8") from error
    if len(text) > limit:
        raise BadInput(f"{path} is larger than the limit of {limit:,} characters")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}") from error
    except RecursionError as error:
        raise BadInput(f"{path} is nested too deeply") from error


def validate(model: type[Model], data: object, *, origin: object) -> Model:
    """`data` as `model`, or one message that names each wrong key and never repeats a value."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = "; ".join(_describe(model, fault) for fault in error.errors()[:10])
        raise BadInput(f"{origin}: {faults}") from None


def _describe(model: type[BaseModel], fault: ErrorDetails) -> str:
    key = ".".join(str(part) for part in fault["loc"])
    if fault["type"] == "extra_forbidden":
        near = get_close_matches(key.lower(), _keys(model), n=1, cutoff=0.75)
        return f"unknown key `{key}`" + (f" (did you mean `{near[0]}`?)" if near else "")
    if fault["type"] == "missing":
        return f"`{key}` is missing"
    message = fault["msg"].removeprefix("Value error, ")
    return f"`{key}`: {message}" if key else message


def _keys(model: type[BaseModel]) -> list[str]:
    keys = list(model.model_fields)
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            keys += [f"{name}.{inner}" for inner in _keys(type(field.default))]
    return keys


def replace_file(path: Path, text: str) -> None:
    """Readers see the old content or the new, also after a crash."""
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
