import pytest

from solver_dagster.core.config.checks import JudgeSettings, SandboxSettings
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.judge.judge import Judge
from solver_dagster.languages.rust.toolchain import Toolchain
from tests.requirements import require_tool


@pytest.fixture(scope="session")
def toolchain():
    require_tool("bwrap")
    return Toolchain.find(Sandbox(SandboxSettings()))


@pytest.fixture(scope="session")
def judge(toolchain):
    return Judge(toolchain, JudgeSettings())
