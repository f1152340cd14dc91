import subprocess

import pytest

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.days.publishing.repository import SolutionsRepository
from tests.remotes import BareRemote
from tests.requirements import require_tool


@pytest.fixture
def remote(tmp_path):
    return BareRemote(tmp_path / "remote.git")


@pytest.fixture
def runner(tmp_path, remote):
    """Opens the repository from a workspace of that name, which has no state at first."""

    def open_(name="workspace", address=None, repository=None, **tables):
        repository = {"remote": address or str(remote.path), **(repository or {})}
        settings = Settings(repository=repository, **tables)
        return SolutionsRepository(Workspace(tmp_path / name, settings))

    return open_


@pytest.fixture
def solutions(runner):
    return runner()


@pytest.fixture
def cargo(tmp_path):
    """Clones a remote, checks its format and lints, and returns what `cargo test` prints."""

    def check(remote):
        folder = remote.clone(tmp_path / "clone")
        for command in ("fmt --check", "clippy --offline -- -D warnings", "test --offline --lib"):
            argv = [require_tool("cargo"), *command.split()]
            done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
        assert subprocess.check_output(["git", "diff"], cwd=folder) == b""
        return done.stdout

    return check
