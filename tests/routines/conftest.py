import shutil

import pytest

from solver_dagster.config.workspace import Workspace
from solver_dagster.defs.instance import open_instance
from solver_dagster.ledger import Ledger
from tests.routines.office import Office
from tests.servers.gemini import GeminiServer


@pytest.fixture(scope="session")
def empty_state(tmp_path_factory):
    """Creating Dagster's tables costs more than most tests here, so they share a copy."""
    workspace = Workspace.at(tmp_path_factory.mktemp("empty"))
    open_instance(workspace).dispose()
    Ledger.open(workspace)
    return workspace.state


@pytest.fixture
def office(tmp_path, empty_state, monkeypatch):
    shutil.copytree(empty_state, tmp_path / "office" / ".solver")
    with GeminiServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield Office(tmp_path / "office", server)
