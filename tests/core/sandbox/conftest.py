import pytest

from solver_dagster.core.config.checks import SandboxSettings
from solver_dagster.core.sandbox import Limits, Sandbox


@pytest.fixture
def sandbox():
    return Sandbox(SandboxSettings())


@pytest.fixture
def scratch(tmp_path):
    folder = tmp_path / "workspace" / "scratch"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def shell(sandbox, scratch):
    def run(command, mounts=None, **limits):
        return sandbox.shell(command, scratch=scratch, limits=Limits(**limits), mounts=mounts)

    return run
