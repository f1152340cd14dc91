"""Changing a manifest's status and nothing else: comments, order and line ends stay."""

import stat
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from solver_dagster.config.files import replace_file
from solver_dagster.errors import BadInput
from solver_dagster.routines.automations.manifest import read_table

_BYTE_ORDER_MARK = "\ufeff"


def set_status(path: Path, status: str) -> None:
    """Works on any valid TOML, so that a manifest with a mistake in it can be paused too."""
    table = read_table(path)
    if table.get("status") == status:
        return
    target = path.resolve()  # A manifest that is a link into someone's dotfiles stays one.
    try:
        text = target.read_bytes().decode()
        mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        mode = stat.S_IMODE(target.stat().st_mode)
        replace_file(target, mark + _with_status(text.removeprefix(mark), status))
        target.chmod(mode)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
    except TOMLKitError as error:
        raise BadInput(f"toml: {path}: {error}", reason="bad_toml") from error


def _with_status(text: str, status: str) -> str:
    document = tomlkit.parse(text)
    if "status" not in document:
        return f'status = "{status}"' + ("\r\n" if "\r\n" in text else "\n") + text
    document["status"] = status
    return document.as_string()
