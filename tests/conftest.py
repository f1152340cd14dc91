import os
import shutil
import signal
import tempfile
from collections import defaultdict
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from tests import gate_results, sharing
from tests.agents.routines.office import Office
from tests.empty_history import add_empty_history
from tests.requirements import require_shared_problems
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
TESTS = Path(__file__).parent
ABOUT_THE_GATES = (TESTS / "judge", TESTS / "languages")
# What a test costs, by the fixtures that it takes and the names that its file imports.
ROUGH_SECONDS = {
    **dict.fromkeys(("daemon", "solver_up", "shared_problems"), 10),
    **dict.fromkeys(("world", "Fork", "start_solver"), 2),
    **dict.fromkeys(("jira", "empty_state", "require_tool"), 1),
}


def pytest_configure(config):
    # A background shell hands SIGINT down ignored, so no child of a test could be interrupted.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gate_results.reuse()
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory(prefix="pytest-shared-")
        os.environ[sharing.FOLDER_VARIABLE] = folder.name
        config.add_cleanup(folder.cleanup)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Marks the slow tests. Workers take the costliest files first, so that they end together."""
    costs = defaultdict(list)
    for item in items:
        costs[item.path].append(seconds := _rough_seconds(item))
        if seconds >= 1:
            item.add_marker("slow")
    if hasattr(config, "workerinput"):
        ranks = {path: (-max(each), -sum(each), path) for path, each in costs.items()}
        items.sort(key=lambda item: ranks[item.path])


def _rough_seconds(item):
    if item.get_closest_marker("timeout"):  # It has asked for more time than the others get.
        return max(ROUGH_SECONDS.values())
    uses = {*item.fixturenames, *vars(item.module)}
    return max((ROUGH_SECONDS[name] for name in uses & ROUGH_SECONDS.keys()), default=0.1)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Around the test's fixtures too, whatever their scope."""
    is_about_gates = any(map(item.path.is_relative_to, ABOUT_THE_GATES))
    with pytest.MonkeyPatch.context() as patch:
        if is_about_gates or item.get_closest_marker("fresh_gates"):
            for name, value in gate_results.FRESH.items():
                patch.setenv(name, value)
        return (yield)


@pytest.fixture(autouse=True, scope="session")
def no_real_keys():
    """No test can reach a live service with the keys of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(
                (*OUTSIDE_SETTINGS, "DEEPSEEK_", "LEETCODE_", "SOLVER_", "DAGSTER_")
            ):
                patch.delenv(name)
        yield


@pytest.fixture(autouse=True)
def own_practice_record(tmp_path_factory, monkeypatch):
    """A test begins with nothing practised, and adds nothing to the record of whoever runs it."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.getbasetemp() / "data" / uuid4().hex))


@pytest.fixture(scope="session")
def shared_problems():
    require_shared_problems()


@pytest.fixture
def world(tmp_path):
    with make_world(tmp_path) as made:
        yield made


@pytest.fixture(scope="session")
def empty_state(tmp_path_factory):
    """A `.solver` folder to copy."""
    workspace = Workspace.at(tmp_path_factory.mktemp("empty"))
    add_empty_history(workspace.root)
    Ledger.open(workspace)
    return workspace.state


@pytest.fixture
def office(tmp_path, empty_state, monkeypatch):
    shutil.copytree(empty_state, tmp_path / "office" / ".solver")
    with GeminiServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield Office(tmp_path / "office", server)
