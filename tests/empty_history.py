"""Dagster's empty databases, whose tables cost more to create than most tests take."""

from tempfile import TemporaryDirectory

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.host.instance import open_instance
from tests import sharing


def add_empty_history(root):
    """Gives the workspace the databases that its first run would create, unless it has them."""
    state = Workspace.at(root).state
    for name, content in sharing.once("empty-history", _create).items():
        if not (path := state / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _create():
    with TemporaryDirectory() as folder:
        workspace = Workspace.at(folder)
        open_instance(workspace).dispose()
        files = [*workspace.state.rglob("*.db"), *workspace.state.rglob("*.db-wal")]
        return {file.relative_to(workspace.state): file.read_bytes() for file in files}
