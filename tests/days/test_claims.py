"""Which problem a day takes."""

import json
import shutil
from datetime import timedelta

import pytest

from solver_dagster.core import clock
from solver_dagster.core.errors import QuotaSpent, Unavailable
from solver_dagster.days import claims, endings, stages
from solver_dagster.days.day import Day
from solver_dagster.days.services import Services
from solver_dagster.problems import samples
from solver_dagster.problems.challenge import challenge_files
from tests.days.publishing.publications import original_repository
from tests.servers.leetcode import CHANGED_SCHEMA, CLOUDFLARE, paid, variant, without_rust
from tests.world import FORBIDDEN, days_ago, lamps, lamps_id


def claim(world, ago, dry_run=False):
    return claims.claim(Services(world.workspace), days_ago(ago), dry_run=dry_run).problem.id


def fail(world, ago):
    world.fail(ago, "too hard")


def test_the_queue_comes_first_then_challenge_files_then_the_sequence(world):
    world.remote.commit(challenge_files(samples.problem("run-a-cloakroom"), days_ago(9)))
    assert world.solver("add", "7", "https://leetcode.com/problems/lamps-2/").status == 0
    taken = [claim(world, ago) for ago in range(5, 0, -1)]
    assert taken == [lamps_id(7), lamps_id(2), "010-run-a-cloakroom", lamps_id(1), lamps_id(3)]
    assert claim(world, 5) == lamps_id(7), "a day gets its own claim back"


def test_what_cannot_be_solved_is_recorded_as_skipped(world):
    world.leetcode.replies[:2] = [paid(lamps(1)), without_rust(lamps(2))]
    assert world.run()[1]["problem"] == lamps_id(3)
    skipped = {entry["id"]: entry["reason"] for entry in world.progress()["skipped"]}
    assert skipped == {"001-paid-only": "paid-only", "002-no-rust": "no-rust"}
    assert len(world.requests) == 2


@pytest.mark.parametrize("fault", [CLOUDFLARE, CHANGED_SCHEMA])
def test_a_blocked_or_changed_endpoint_defers_the_day(world, fault):
    world.configure(leetcode={"retries": 0})
    world.leetcode.faults.append(fault)
    status, record = world.run()
    assert (status, record["outcome"], record["problem"]) == (3, "deferred", None)


def test_one_unreadable_problem_does_not_block_the_sequence_for_ever(world):
    world.leetcode.replies[0] = variant(lamps(1), content=None)
    for _ in range(2):
        with pytest.raises(Unavailable, match=lamps_id(1)):
            claim(world, 0)
    assert claim(world, 0) == lamps_id(2)
    assert [lamps_id(1) in item["question"] for item in world.inbox()] == [True]


def test_with_no_problem_left_the_day_waits_for_one(world):
    world.leetcode.replies[1:] = []
    claim(world, 1)
    with pytest.raises(Unavailable, match="solver add") as raised:
        claim(world, 0)
    assert raised.value.reason == "no_problem_left"
    Day(Services(world.workspace), days_ago(0)).stop(raised.value)
    assert ["solver add" in item["question"] for item in world.inbox()] == [True]


def test_the_daily_challenge_of_that_date(world):
    world.configure(leetcode={"source": "daily"})
    challenges = {25: "lamps-9", 1: "lamps-9", 0: "lamps-4"}
    world.leetcode.dailies = {days_ago(ago): slug for ago, slug in challenges.items()}
    assert [claim(world, ago) for ago in (25, 0)] == [lamps_id(9), lamps_id(4)]
    assert claim(world, 1) == lamps_id(1), "one that is taken gives way to the sequence"
    world.solutions.append(FORBIDDEN)
    assert world.run()[0] == 1
    assert [f"{lamps_id(4)} was set aside" in item["question"] for item in world.inbox()] == [True]


def test_a_failed_problem_gets_one_later_day_and_is_then_set_aside(world):
    assert claim(world, 6) == lamps_id(1)
    fail(world, 6)
    assert claim(world, 7) == lamps_id(2), "an earlier day is not a later one"
    assert claim(world, 5) == lamps_id(1)
    assert world.inbox() == []
    fail(world, 5)
    assert claim(world, 4) == lamps_id(3)
    [item] = world.inbox()
    assert f"solver add {lamps_id(1)}" in item["question"]

    assert world.solver("add", lamps_id(1)).status == 0
    assert (claim(world, 3), world.inbox()) == (lamps_id(1), [])


def test_three_failed_days_in_a_row_reach_the_inbox_once(world):
    def reports():
        return [item for item in world.inbox() if "in a row" in item["question"]]

    for ago in (12, 11, 10):
        Day(Services(world.workspace), days_ago(ago)).stop(QuotaSpent("spent"))
    for ago in (9, 7, 5):
        fail(world, ago)
    assert reports() == []
    for ago in (8, 6):
        fail(world, ago)
    assert len(reports()) == 1


def test_a_claim_left_behind_passes_on_with_its_paid_work(world):
    assert world.run(40, "--dry-run")[1]["outcome"] == "verified"
    assert claim(world, 10) == lamps_id(2), "thirty days are within the look-back"
    assert claim(world, 9, dry_run=True) == lamps_id(3)
    status, record = world.run(8)
    assert (status, record["problem"], len(world.requests)) == (0, lamps_id(1), 2)
    assert world.show(40)["reason"] == "claim_passed_on"


def test_a_broken_challenge_file_is_named(world):
    world.remote.commit({"challenges/my-own.json": '{"id": "my-own", "title": '})
    result = world.solver("run")
    assert (result.status, "challenges/my-own.json" in result.stderr) == (2, True)
    assert (world.requests, len(world.inbox())) == ([], 1)


def test_a_challenge_that_was_mended_is_read_again(world):
    files = challenge_files(samples.problem("count-lit-lamps"), days_ago(9))
    world.remote.commit(files)
    claim(world, 2)
    fail(world, 2)
    world.remote.commit({path: text.replace("A street", "A lane") for path, text in files.items()})
    mended = claims.claim(Services(world.workspace), days_ago(1), dry_run=False).problem
    assert mended.statement.startswith("A lane")


def test_a_pending_leetcode_challenge_is_fetched_afresh(world):
    problem = Services(world.workspace).leetcode.question("lamps-5")
    files = challenge_files(problem, days_ago(9))
    world.remote.commit({path: text.replace("10^4", "104") for path, text in files.items()})
    assert world.run()[1]["problem"] == lamps_id(5)
    assert "10^4" in world.gemini.asked[0].text


def test_taking_over_a_repository(world, tmp_path):
    sonar = "sonar.organization=me\nsonar.projectKey=me_solutions\n"
    workflow = "env:\n  GEMINI_API_KEY: x\n"
    extra = {"sonar-project.properties": sonar, ".github/workflows/daily.yml": workflow}
    world.remote.commit(original_repository() | extra)
    result = world.solver("init", tmp_path / "new", "--remote", world.remote.path)
    assert (result.status, "Next: " in result.stdout) == (0, True)
    assert "daily.yml" in result.stderr
    assert 'project_key = "me_solutions"' in (tmp_path / "new/solver.toml").read_text()

    before = {path: world.remote.read(path) for path in world.remote.paths() if "/0" in path}
    assert world.solver("add", "12").status == 0
    assert world.run()[0] == 0
    assert {path: world.remote.read(path) for path in before} == before


def test_published_and_failed_days_are_recovered_from_the_remote(world):
    world.always["Lamps 2"] = FORBIDDEN
    before = world.solver("backfill", "--from", days_ago(3), "--to", days_ago(1), "--json")
    assert [line["outcome"] for line in before.lines] == ["published", "failed", "failed"]
    assert before.status == 1
    shutil.rmtree(world.root / ".solver")

    after = world.solver("status", "--json").lines[-4:-1]
    kept = ("day", "problem", "outcome", "reason", "commit", "attempts")
    assert [[line[k] for k in kept] for line in after] == [
        [line[k] for k in kept] for line in before.lines
    ]
    assert "recovered from the remote" in world.solver("show", "yesterday").stdout
    assert lamps_id(2) in json.dumps(world.inbox())
    assert world.ledger.notices.unsent(since=clock.now() - timedelta(days=1)) == []
    assert claim(world, 0) == lamps_id(3)

    shutil.rmtree(world.root / ".solver")
    world.solver("add", "2")
    assert claim(world, 0) == lamps_id(2), "queueing it again outlasts what the remote remembers"

    shutil.rmtree(world.root / ".solver")
    world.always.clear()
    assert world.run(1, "--retry")[1]["outcome"] == "published"


def test_a_day_whose_problem_someone_else_published_takes_another(world):
    world.run(0, "--dry-run")
    world.remote.commit({"src/problems/001_lamps_1.rs": "pub struct Solution;\n"})
    status, record = world.run()
    assert (status, record["problem"]) == (0, lamps_id(2))


def test_a_running_day_whose_problem_was_submitted_is_due_at_once_for_the_next(world):
    with Day.open(world.workspace, days_ago(0)) as day:
        stages.claim_problem(day)
        world.remote.commit({"src/problems/001_lamps_1.rs": "pub struct Solution;\n"})
        endings.solved(world.ledger, lamps_id(1))  # As `submit` does after its push.
        with pytest.raises(Unavailable):
            stages.set_exam(day)
    assert (day.record.reason, day.is_due(clock.now()), world.requests) == (
        "problem_taken",
        True,
        [],
    )
    assert claim(world, 0) == lamps_id(2)
