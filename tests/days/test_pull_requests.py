import shutil

import pytest

from solver_dagster.days.recovery import has_news
from solver_dagster.days.services import Services
from tests.servers.github import TOKEN, GitHubServer
from tests.world import RIGHT, lamps_id


@pytest.fixture
def github(world, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with GitHubServer(world.remote) as server:
        world.configure(
            repository={"delivery": "pull_request"},
            github={"api_url": server.url, "repo": server.repo, "retry_pause_seconds": 0},
        )
        yield server


def test_days_are_proposed_and_end_as_their_pull_requests_do(world, github):
    github.lose_next_reply()
    records = [world.run(ago) for ago in (3, 2, 1)]
    assert [(status, record["outcome"]) for status, record in records] == [(0, "proposed")] * 3
    assert world.run(3) == records[0]
    assert (len(github.pulls), len(world.requests), world.published()) == (3, 6, [])
    assert not has_news(Services(world.workspace))

    commit = github.merge(3, squash=True, delete_branch=True)
    github.close(2)
    assert has_news(Services(world.workspace))
    assert world.run(0)[1]["problem"] == lamps_id(4)
    assert [world.show(ago)["outcome"] for ago in (3, 2, 1)] == ["proposed", "failed", "published"]
    assert (world.show(1)["commit"], world.published()) == (commit, [lamps_id(3)])
    assert "003_lamps_3.rs" in world.remote.read("src/problems/mod.rs")
    assert [lamps_id(2) in item["question"] for item in world.inbox()] == [True]
    assert not has_news(Services(world.workspace))


def test_a_second_submission_does_not_pass_for_the_first(world, github, tmp_path):
    file = tmp_path / "mine.rs"
    file.write_text(RIGHT)
    assert world.solver("submit", "1", file, "--json").lines[0]["outcome"] == "proposed"
    file.write_text(RIGHT.replace("iter()", "into_iter()"))
    second = world.solver("submit", "1", file)
    assert (second.status, "already has a pull request" in second.stderr) == (2, True)
    assert len(github.pulls) == 1


def test_an_open_branch_is_a_claim_even_after_the_ledger_is_lost(world, github):
    proposed = world.run(1)[1]
    shutil.rmtree(world.root / ".solver")
    assert world.run(0)[1]["problem"] == lamps_id(2)
    status, record = world.run(1)
    assert (status, record["outcome"], record["url"]) == (0, "proposed", proposed["url"])
    github.merge(1)
    assert world.run(1)[1]["outcome"] == "published"
    assert (len(github.pulls), len(world.requests)) == (2, 4)
