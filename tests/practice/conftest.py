import pytest

from solver_dagster.practice.record import PracticeRecord
from tests.servers.leetcode import LeetCodeServer, paid, variant
from tests.world import lamps


def listed(number, difficulty, *tags, hints=()):
    topics = [{"name": tag, "slug": tag.lower().replace(" ", "-")} for tag in tags]
    return variant(lamps(number), difficulty=difficulty, topicTags=topics, hints=list(hints))


@pytest.fixture
def leetcode(tmp_path, monkeypatch):
    """For a person with no workspace, in an empty folder. Its list has several pages."""
    replies = [
        listed(1, "Easy", "Array", hints=["Count <code>1</code>.", "Add."]),
        paid(listed(2, "Medium", "Graph")),
        listed(3, "Medium", "Array", "Dynamic Programming"),
        listed(4, "Hard", "Graph"),
        listed(5, "Medium", "Graph", "Dynamic Programming"),
    ]
    with LeetCodeServer(replies) as server:
        server.page_rows = 2
        monkeypatch.setenv("SOLVER_LEETCODE_URL", server.graphql_url)
        monkeypatch.chdir(tmp_path)
        yield server


@pytest.fixture
def record():
    return PracticeRecord()
