import pytest

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadKey, Unavailable
from solver_dagster.days.publishing.repository import SolutionsRepository
from solver_dagster.days.publishing.snapshot import PublishedDay
from tests.days.publishing.publications import day, publication
from tests.servers.github import SECONDARY_LIMIT, TOKEN, GitHubServer

LAMPS = "001-count-lit-lamps"


@pytest.fixture
def github(remote, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with GitHubServer(remote) as server:
        yield server


@pytest.fixture
def runner(runner, github):
    settings = {"api_url": github.url, "repo": github.repo, "retry_pause_seconds": 0}
    return lambda name="workspace", **keys: runner(name, repository=keys, github=settings)


def test_a_proposal_holds_only_the_problems_own_files(solutions, github, remote):
    proposal = solutions.propose(publication(1, 1, explanation="Fixes #1, says @team ````"))

    assert (proposal.number, proposal.state, proposal.day) == (1, "open", day(1))
    assert all("lit" in path for path in remote.changed("main", proposal.branch))
    assert not solutions.fetch().has(LAMPS)
    (pull,) = github.pulls
    assert "Fixes #1, says @team" in pull.body.replace("\u200b", "")
    assert '"digest": "digest-1"' in pull.body
    assert "#1" not in pull.body
    assert "@team" not in pull.body


def test_proposals_merge_in_any_order(runner, github, remote, cargo):
    first, second, third = (runner().propose(publication(n, n)) for n in (1, 2, 3))
    merged = github.merge(third.number)
    runner().reindex()
    squashed = github.merge(first.number, squash=True, delete_branch=True)

    fresh = runner("fresh")
    assert fresh.proposal_state(LAMPS) == first.model_copy(update={"state": "merged"})
    snapshot = fresh.reindex()
    assert snapshot.published_days() == {
        day(1): PublishedDay(LAMPS, squashed),
        day(3): PublishedDay(third.problem_id, merged),
    }
    assert snapshot.proposed() == [(second.problem_id, day(2))]
    assert fresh.propose(publication(1, 1)).already
    assert "2 solved." in remote.read("README.md")
    assert "2 passed" in cargo(remote)


PROTECTED = "! grep -q refs/heads/main"


@pytest.mark.parametrize("squash", [False, True])
def test_a_protected_main_branch_gets_its_index_by_pull_request(tmp_path, github, remote, squash):
    remote.commit({"README.md": "# Mine\n"})
    remote.hook("pre-receive", PROTECTED)
    solutions = by_pull_request(tmp_path, github)
    first, second, third = (solutions.propose(publication(n, n)) for n in (1, 2, 3))

    def open_index():
        return [p.number for p in github.pulls if (p.branch, p.state) == ("solver/index", "open")]

    [index] = open_index()
    for proposal in (second, first):
        github.merge(proposal.number, squash=squash)
        assert proposal.day in solutions.reindex().published_days()
    heads = remote.heads()
    solutions.reindex()
    assert (remote.heads(), open_index()) == (heads, [index])

    github.merge(index, squash=squash)
    assert "2 solved." in remote.read("README.md")
    assert "Cargo.toml" in remote.paths()
    assert solutions.fetch().unindexed == []

    github.merge(third.number, squash=squash)
    solutions.reindex()
    [index] = open_index()
    github.close(index)
    solutions.reindex()
    assert open_index() == []

    remote.hook("pre-receive", "exit 0")
    remote.commit({"notes.md": "The rule is gone.\n"})
    assert solutions.reindex().unindexed == []
    assert "solver/index" not in remote.heads()


def by_pull_request(folder, github):
    settings = Settings(
        repository={"remote": str(github.remote.path), "delivery": "pull_request"},
        github={"api_url": github.url, "repo": github.repo},
    )
    return SolutionsRepository(Workspace(folder / "workspace", settings))


def test_pages_and_replacements_go_by_pull_request_too(runner, github, remote):
    runner().publish(publication(1, 1))
    main = remote.commit({f"pages/{LAMPS}.md": None})
    assert runner(delivery="dry_run").write_pages()[0].outcome == "verified"
    assert remote.heads() == {"main": main}

    solutions = runner(delivery="pull_request")
    assert solutions.write_pages()[0].outcome == "proposed"
    first, second = (
        solutions.replace(publication(1, None, digest="new", explanation=words))
        for words in ("First words.", "Second words.")
    )
    _, replacement = github.pulls
    assert (first.url, remote.heads()["main"]) == (second.url, main)
    assert remote.changed("main", "solver/pages") == {f"pages/{LAMPS}.md"}
    assert "Second words." in replacement.body
    assert solutions.fetch().proposed() == []

    github.merge(replacement.number)
    assert "Second words." in remote.read(f"pages/{LAMPS}.md")
    assert solutions.fetch().published_days().keys() == {day(1)}


def test_a_branch_claims_its_day_and_its_problem(runner, github, remote):
    github.lose_next_reply()
    proposal = runner().propose(publication(1, 1))
    heads = remote.heads()

    for rival in (publication(1, 1), publication(1, 2), publication(2, 1)):
        assert runner("fresh").propose(rival) == proposal
    assert (len(github.pulls), remote.heads()) == (1, heads)


def test_a_branch_left_without_its_pull_request_is_given_one(runner, github):
    github.faults.append(SECONDARY_LIMIT)
    with pytest.raises(Unavailable) as failure:
        runner().propose(publication(1, 1))
    assert failure.value.not_before is not None
    assert runner("fresh").fetch().proposed() == [(LAMPS, day(1))]

    assert runner("fresh").proposal_state(LAMPS).state == "open"
    assert "It counts." in github.pulls[0].body


@pytest.mark.parametrize("delete_branch", [False, True])
def test_a_closed_proposal_can_be_made_again(solutions, github, delete_branch):
    github.close(solutions.propose(publication(1, 1)).number, delete_branch=delete_branch)
    assert solutions.proposal_state(LAMPS).state == "closed"

    solutions.withdraw(LAMPS)
    assert solutions.fetch().proposed() == []
    assert solutions.proposal_state(LAMPS).state == "closed"

    again = solutions.propose(publication(1, 9))
    assert (again.number, again.state, again.day) == (2, "open", day(9))


def test_a_squash_by_hand_counts_as_a_merge(solutions, github, remote):
    proposal = solutions.propose(publication(1, 1))
    remote.merge(proposal.branch, squash=True)
    github.close(proposal.number)
    assert solutions.proposal_state(LAMPS).state == "merged"


def test_a_reverted_merge_counts_as_closed(solutions, github, remote):
    commit = github.merge(solutions.propose(publication(1, 1)).number)
    remote.commit(dict.fromkeys(remote.changed(f"{commit}^", commit)))
    assert solutions.proposal_state(LAMPS).state == "closed"


def test_a_problem_that_was_never_proposed(solutions):
    assert solutions.proposal_state(LAMPS) is None


def test_with_no_token_nothing_is_pushed(solutions, remote, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    with pytest.raises(BadKey):
        solutions.propose(publication(1, 1))
    assert remote.heads() == {}
