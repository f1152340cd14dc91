import pytest

from solver_dagster.core.config.settings import LeetCodeSettings
from solver_dagster.problems import samples
from solver_dagster.problems.leetcode import LeetCode
from tests.servers.leetcode import LeetCodeServer


@pytest.fixture
def server():
    with LeetCodeServer([samples.reply(name) for name in samples.names()]) as running:
        yield running


@pytest.fixture
def leetcode(server):
    return LeetCode(LeetCodeSettings(url=server.graphql_url, retry_seconds=0))
