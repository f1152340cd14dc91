import pytest

from tests.judge.judges import judge_with
from tests.requirements import require_tool


@pytest.fixture(scope="session")
def judge():
    require_tool("bwrap")
    return judge_with()
