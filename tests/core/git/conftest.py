import pytest

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.git.repository import GitRepository
from tests.remotes import BareRemote
from tests.servers.github import TOKEN, GitHubServer


@pytest.fixture(autouse=True)
def git_config(tmp_path, monkeypatch):
    """The user's own git configuration, empty at first: not even a name is set."""
    path = tmp_path / "gitconfig"
    path.write_text("[user]\nuseConfigOnly = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return path


@pytest.fixture
def remote(tmp_path):
    return BareRemote(tmp_path / "remote.git")


@pytest.fixture
def open_repository(tmp_path, remote):
    def open_(address=None, name="workspace", **tables):
        workspace = Workspace(tmp_path / name, Settings(**tables))
        return GitRepository(workspace, address or str(remote.path))

    return open_


@pytest.fixture
def server(remote, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with GitHubServer(remote) as github:
        yield github
