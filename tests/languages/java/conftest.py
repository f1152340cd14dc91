import pytest

from solver_dagster.core.config.settings import Settings
from solver_dagster.judge.judge import Judge
from solver_dagster.languages.registry import language_named
from tests.requirements import require_tool


@pytest.fixture(scope="session")
def java():
    require_tool("javac")
    return language_named("java", Settings())


@pytest.fixture(scope="session")
def judge(java):
    return Judge(java, Settings().judge)
