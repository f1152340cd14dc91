"""A workspace is the folder that holds `solver.toml`."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from solver_dagster.core.config.files import read_text, read_toml, replace_file, validate
from solver_dagster.core.config.privacy import make_private, private_folder
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.errors import BadInput, ConfigError

CONFIG_NAME = "solver.toml"
STATE_NAME = ".solver"
WORKSPACE_VARIABLE = "SOLVER_WORKSPACE"
LEETCODE_VARIABLE = "SOLVER_LEETCODE_URL"  # `[leetcode] url`, where there is no workspace.
_LAST_VALID_NAME = "last-valid.toml"


@dataclass(frozen=True)
class Workspace:
    root: Path
    settings: Settings

    @classmethod
    def open(cls, folder: Path | str | None = None) -> Self:
        """The workspace in `folder`, else in `SOLVER_WORKSPACE`, else in the current folder."""
        root = locate(folder)
        path = root / CONFIG_NAME
        if not path.exists():
            raise ConfigError(
                f"there is no {CONFIG_NAME} in {root}; run `solver init`, or name a workspace "
                f"with --workspace or {WORKSPACE_VARIABLE}"
            )
        if (root / STATE_NAME).is_dir():
            make_private(root / STATE_NAME)
        try:
            return cls(root, validate(Settings, read_toml(path), origin=path))
        except BadInput as error:
            raise ConfigError(str(error)) from error

    @classmethod
    def open_or_default(cls, folder: Path | str | None = None) -> Self:
        """As `open`, but a current folder with no `solver.toml` gives the default settings."""
        named = folder is not None or os.environ.get(WORKSPACE_VARIABLE)
        return cls.open(folder) if named else cls.at(Path.cwd())

    @classmethod
    def open_or_last_valid(cls, folder: Path | str | None = None) -> Self:
        """As `open`, but a `solver.toml` with a mistake gives the settings that last opened here.

        That is for loading definitions and saying what is wrong, and never for doing work.
        """
        root = locate(folder)
        kept = root / STATE_NAME / _LAST_VALID_NAME
        try:
            text, opened = read_text(root / CONFIG_NAME), cls.open(root)
        except (BadInput, ConfigError):
            if not ((root / CONFIG_NAME).exists() and kept.exists()):
                return cls.open(root)
            return cls(root, validate(Settings, read_toml(kept), origin=kept))
        with suppress(OSError, BadInput):  # A full disk must not stop what only reads.
            if not kept.exists() or read_text(kept) != text:
                replace_file(opened.state / _LAST_VALID_NAME, text)
        return opened

    @classmethod
    def at(cls, root: Path | str) -> Self:
        """The workspace in exactly this folder, with default settings if it has no file."""
        if Path(root, CONFIG_NAME).exists():
            return cls.open(root)
        url = os.environ.get(LEETCODE_VARIABLE)
        given = {"leetcode": {"url": url}} if url else {}
        return cls(Path(root), validate(Settings, given, origin=LEETCODE_VARIABLE))

    @property
    def config_path(self) -> Path:
        return self.root / CONFIG_NAME

    @property
    def exists(self) -> bool:
        return self.config_path.exists()

    @property
    def state(self) -> Path:
        """Asking for it makes it, so nothing is put there before it is hidden from others."""
        folder = private_folder(self.root / STATE_NAME)
        if not (ignore := folder / ".gitignore").exists():
            with suppress(OSError):  # A full disk must not stop what only reads.
                replace_file(ignore, "*\n")
        return folder

    def resolve(self, path: Path | str) -> Path:
        """A path from the settings, which is relative to the workspace."""
        return (self.root / Path(path).expanduser()).resolve()


def locate(folder: Path | str | None = None) -> Path:
    return Path(folder or os.environ.get(WORKSPACE_VARIABLE) or ".").expanduser().resolve()
