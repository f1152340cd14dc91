from concurrent.futures import ThreadPoolExecutor

import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.days.publishing.publication import FailedDay
from tests.days.publishing.publications import day, publication
from tests.servers.github import TOKEN, GitHubServer

BRANCH = "solver/failed-days"


def failure(on, **changes):
    fields = {"problem_id": "007-hard", "number": 7, "reason": "out_of_attempts", "attempts": 3}
    return FailedDay(day=day(on), **fields | changes)


def test_a_fresh_runner_learns_of_failures_and_main_does_not(runner, remote):
    head = remote.commit({"README.md": ""})
    runner("first").record_failure(failure(1, detail="Wrong answer"))
    runner("second").record_failure(failure(2))

    assert runner("third").fetch().failed_days() == [
        failure(1, detail="Wrong answer"),
        failure(2, failures=2),
    ]
    assert remote.heads()["main"] == head


def test_recording_again_changes_nothing(solutions, remote):
    for on in (1, 2, 1, 2):
        solutions.record_failure(failure(on, detail="line\n" * 1000))
    assert len(remote.subjects(BRANCH)) == 2


def test_a_retry_replaces_the_record_and_a_publication_ends_it(solutions):
    solutions.record_failure(failure(1))
    solutions.record_failure(failure(1, reason="forbidden"))
    assert solutions.fetch().failed_days() == [failure(1, reason="forbidden")]

    solutions.publish(publication(1, 1))
    assert solutions.fetch().failed_days() == []


def test_rivals_keep_each_others_records(runner):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda on: runner(f"{on}").record_failure(failure(on)), (1, 2, 3)))
    assert [failed.day.day for failed in runner().fetch().failed_days()] == [1, 2, 3]


def test_on_a_host_main_is_the_first_branch(runner, remote, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with GitHubServer(remote) as github:
        runner(address=github.git_url, github={"api_url": github.url}).record_failure(failure(1))
    pushes = [request.body for request in github.requests if request.path.endswith("receive-pack")]
    assert b"refs/heads/main" in pushes[0]
    assert set(remote.heads()) == {"main", BRANCH}


def test_a_broken_record_is_named(solutions, remote):
    remote.commit({"failed-days.json": '[{"day": "soon"}]'}, BRANCH)
    with pytest.raises(BadInput, match=f"failed-days.json on the branch {BRANCH}"):
        solutions.record_failure(failure(1))
