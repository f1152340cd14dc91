import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.host.instance import open_instance
from tests.agents.routines.office import Office
from tests.servers.gemini import GeminiServer
from tests.world import make_world

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

OUTSIDE_SETTINGS = ("GEMINI_", "GOOGLE_", "TYPESAFE_", "SONAR_", "GITHUB_", "JIRA_", "OPENAI_")


def pytest_configure():
    """A background shell hands SIGINT down ignored, so no child of a test could be interrupted."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def no_real_keys():
    """No test can reach a live service with the keys of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith((*OUTSIDE_SETTINGS, "DEEPSEEK_", "SOLVER_", "DAGSTER_")):
                patch.delenv(name)
        yield


@pytest.fixture
def world(tmp_path):
    with make_world(tmp_path) as made:
        yield made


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
