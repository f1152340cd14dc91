"""The workspace's Dagster instance, in `.solver/dagster`."""

from pathlib import Path

import dagster as dg
from filelock import FileLock
from yaml import YAMLError

from solver_dagster.config.files import read_text, replace_file
from solver_dagster.config.secrets import redact
from solver_dagster.config.workspace import Workspace
from solver_dagster.errors import ConfigError

SETTINGS_NAME = "dagster.yaml"


def home(workspace: Workspace) -> Path:
    return workspace.state / "dagster"


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    """With the workspace's own `dagster.yaml` if it has one, else the bundled settings."""
    own = workspace.root / SETTINGS_NAME
    source = own if own.exists() else Path(__file__).with_name(SETTINGS_NAME)
    folder = home(workspace)
    folder.mkdir(parents=True, exist_ok=True)
    # Dagster creates its tables on first use, and two processes doing so at once collide.
    with FileLock(folder / "setup.lock", timeout=120):
        replace_file(folder / SETTINGS_NAME, read_text(source))
        try:
            return dg.DagsterInstance.from_config(str(folder))
        except (dg.DagsterError, YAMLError) as error:
            raise ConfigError(f"{source} cannot be used: {redact(str(error))}") from error
