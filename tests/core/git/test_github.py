from datetime import timedelta

import pytest

from solver_dagster.core import clock
from solver_dagster.core.config.repository import GitHubSettings
from solver_dagster.core.errors import BadKey, ConfigError, SolverError, Unavailable
from solver_dagster.core.git.github import GitHub
from tests.servers import github as faults
from tests.servers.loopback import DROP, HANG, Response


@pytest.fixture
def ensure(server, remote):
    remote.git("branch", "topic", remote.commit({"a": ""}))
    remote.commit({"b": ""}, "topic")

    def ensure_(branch="topic", **settings):
        client = GitHub(
            GitHubSettings(api_url=server.url, retry_pause_seconds=0, **settings), server.repo
        )
        head = remote.heads().get(branch, "unknown")
        return client.ensure_pull_request(branch, head, base="main", title="Title", body="Body")

    return ensure_


def test_asking_again_opens_no_second_one(ensure, server):
    first = ensure()
    assert (first.number, first.state) == (1, "open")
    assert ensure() == first
    assert len(server.pulls) == 1


@pytest.mark.parametrize("reply", [DROP, Response(502, "Bad Gateway"), Response(201, "<html>")])
def test_a_reply_lost_after_the_creation(ensure, server, reply):
    server.after_create.append(reply)
    assert ensure().number == 1
    assert len(server.pulls) == 1


def test_a_rival_that_opened_it_after_our_look(ensure, server):
    ensure()
    server.faults.append(Response(200, []))
    assert ensure(retries=0).number == 1
    assert [request.method for request in server.requests[-3:]] == ["GET", "POST", "GET"]


def test_a_closed_one_stands_until_the_branch_moves(ensure, server, remote):
    server.page_size = 1
    server.close(ensure().number)
    assert (ensure().number, ensure().state) == (1, "closed")

    closed_at = remote.heads()["topic"]
    remote.commit({"c": ""}, "topic")
    server.close(ensure().number)
    remote.git("update-ref", "refs/heads/topic", closed_at)
    assert ensure().number == 1  # Found on the second page.


def test_a_merged_one(ensure, server):
    server.merge(ensure().number, squash=True)
    assert ensure().state == "merged"


@pytest.mark.parametrize(
    ("branch", "reason", "words"),
    [("same", "nothing_to_merge", "No commits"), ("absent", "pull_request_refused", "head is")],
)
def test_the_other_validation_failures(ensure, remote, branch, reason, words):
    remote.git("branch", "same", "main")
    with pytest.raises(SolverError, match=words) as failure:
        ensure(branch)
    assert failure.value.reason == reason


@pytest.mark.parametrize(
    ("limit", "seconds"),
    [
        (lambda: faults.retry_later(900), 900),
        (lambda: faults.retry_later(900, status=403), 900),
        (lambda: faults.limit_spent(clock.now().timestamp() + 1800), 1799),
        (lambda: faults.limit_spent(clock.now().timestamp() + 1800, status=429), 1799),
        (lambda: faults.SECONDARY_LIMIT, 120),
    ],
)
def test_a_rate_limit_says_when_to_come_back(ensure, server, limit, seconds):
    start = clock.now()
    server.faults.append(limit())
    with pytest.raises(Unavailable) as failure:
        ensure()

    assert failure.value.reason == "rate_limited"
    assert start <= failure.value.not_before - timedelta(seconds=seconds)
    assert failure.value.not_before <= clock.now() + timedelta(seconds=seconds + 1)
    assert len(server.requests) == 1


def test_a_short_limit_is_waited_out(ensure, server):
    server.faults.extend([faults.retry_later(0), Response(503, "")])
    assert ensure().number == 1


@pytest.mark.parametrize("reply", [faults.FORBIDDEN, faults.NOT_FOUND, Response(401, "")])
def test_no_access_is_not_retried(ensure, server, reply):
    server.faults.append(reply)
    with pytest.raises(BadKey, match="GITHUB_TOKEN"):
        ensure()
    assert len(server.requests) == 1


def test_a_hanging_server_is_given_up_on(ensure, server):
    server.faults.append(HANG)
    with pytest.raises(Unavailable, match="did not answer"):
        ensure(timeout_seconds=0.2, retries=0)


def test_what_is_missing_is_named():
    with pytest.raises(ConfigError, match=r"\[github\] repo"):
        GitHub(GitHubSettings(), None)
    with pytest.raises(BadKey, match="GITHUB_TOKEN"):
        GitHub(GitHubSettings(), "me/solutions")


def test_the_setting_that_lets_actions_open_one_is_named(ensure, server):
    server.actions_may_open_pulls = False
    with pytest.raises(ConfigError, match="Allow GitHub Actions to create and approve"):
        ensure()
