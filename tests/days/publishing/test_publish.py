import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, PushRefused
from solver_dagster.days.publishing.header import split_header
from solver_dagster.days.publishing.publication import Provenance, Skipped
from solver_dagster.days.publishing.repository import SolutionsRepository
from solver_dagster.days.publishing.snapshot import PublishedDay
from solver_dagster.problems.challenge import read_challenge
from tests.days.publishing.publications import MODULE, day, publication
from tests.judge.judges import RUST
from tests.remotes import BareRemote

LAMPS = "001-count-lit-lamps"
ASSESSMENT = {
    "model": "jev-1",
    "ai_difficulty": {"dominant_band": "easy", "score": 0.9, "confidence": 0.8},
}


def test_a_publication_is_two_commits_in_one_push(solutions, remote, tmp_path):
    remote.hook("post-receive", f"echo push >> {tmp_path}/pushes")
    lamps = publication(1, 5, assessment=ASSESSMENT, skipped=[Skipped(number=7, reason="no-rust")])
    delivered = solutions.publish(lamps)

    assert (tmp_path / "pushes").read_text() == "push\n"
    assert remote.subjects() == [
        f"feat: add LeetCode {LAMPS} solution",
        f"chore: record published LeetCode {LAMPS}",
    ]
    assert delivered.commit == remote.git("rev-parse", "main^").strip()
    assert not delivered.already
    assert remote.changed("main^", "main") == {"state/progress.json", "README.md"}

    module = remote.read("src/problems/001_count_lit_lamps.rs")
    assert split_header(RUST, module)[1] == MODULE
    assert module.splitlines()[1] == "//   It counts."
    assert "// Jev AI difficulty: easy (score=0.90/4, confidence=0.80)\n" in module
    assert json.loads(remote.read(f"state/assessments/{LAMPS}.json")) == ASSESSMENT
    assert remote.read(f"snippets/{LAMPS}.rs") == lamps.snippet
    assert remote.read(f"exams/{LAMPS}.py") == lamps.exam_source
    assert read_challenge(f"challenges/{LAMPS}.json", remote.read) == lamps.problem
    assert "| Count Lit Lamps | 2026-12-05 |" in remote.read("README.md")

    snapshot = solutions.fetch()
    assert snapshot.published_days() == {day(5): PublishedDay(LAMPS, delivered.commit)}
    assert snapshot.evidence(LAMPS).items() >= {"digest": "digest-1", "coverage": 100}.items()
    assert (snapshot.skipped, snapshot.taken_numbers) == ({7: "no-rust"}, {1, 7})


def test_an_empty_remote_becomes_a_crate_that_cargo_accepts(runner, tmp_path, cargo):
    remote = BareRemote(tmp_path / "other.git", head="master")
    solutions = runner(address=str(remote.path))
    rules = solutions.fetch().gates.rules
    awkward = Provenance(model="a\nfn broken( \u202e\r")
    for on, name in enumerate(["zebra", "apple", "match", "mod", "3sum", "009-" + "a" * 90], 1):
        problem = {"id": name, "number": None}
        solutions.publish(publication(1, on, problem=problem, provenance=awkward))

    assert "6 passed" in cargo(remote)
    assert solutions.fetch().gates.rules == rules
    assert solutions.fetch().has("mod")


def test_a_remote_with_only_a_readme_keeps_it_and_its_branch(runner, tmp_path):
    remote = BareRemote(tmp_path / "other.git", head="master")
    remote.commit({"readme.md": "# Mine"}, "master")
    runner(address=str(remote.path)).publish(publication(1, 1))

    assert list(remote.heads()) == ["master"]
    assert remote.read("readme.md", "master").startswith("# Mine\n\n## Solved problems\n")
    assert {"Cargo.toml", "README.md"} & remote.paths("master") == {"Cargo.toml"}


def test_the_default_remote_is_made_on_demand(tmp_path):
    SolutionsRepository(Workspace(tmp_path, Settings())).publish(publication(1, 1))
    assert len(BareRemote(tmp_path / "solutions.git").subjects()) == 2


@pytest.mark.parametrize(
    "again",
    [
        lambda: publication(1, 1),
        lambda: publication(2, 1),
        lambda: publication(1, 2),
        lambda: publication(1, None),
        lambda: publication(1, 2, problem={"id": "001-renamed", "from_leetcode": True}),
    ],
)
def test_a_day_or_a_problem_is_published_once(runner, remote, again):
    first = runner().publish(publication(1, 1))
    heads = remote.heads()

    assert runner("fresh").publish(again()) == first.model_copy(update={"already": True})
    assert remote.heads() == heads


def test_submitted_solutions_take_no_day(solutions, remote):
    for number in (1, 2):
        assert not solutions.publish(publication(number, None, provenance=Provenance())).already
    assert solutions.fetch().published_days() == {}
    assert "submitted by a person" in remote.read("src/problems/001_count_lit_lamps.rs")


def test_rival_machines_lose_nothing_and_double_nothing(runner, remote):
    work = [publication(1, 1), publication(2, 2), publication(3, 2), publication(1, 4)]
    with ThreadPoolExecutor(len(work)) as pool:
        results = list(pool.map(lambda n: runner(f"machine-{n}").publish(work[n]), range(4)))

    fresh = {result.problem_id: result.commit for result in results if not result.already}
    completed = json.loads(remote.read("state/progress.json"))["completed"]
    assert {entry["id"]: entry["commit"] for entry in completed} == fresh
    assert (len(fresh), len(remote.subjects())) == (2, 4)
    assert remote.read("src/problems/mod.rs").count("pub mod") == 2


def test_a_refused_push_publishes_nothing(solutions, remote):
    remote.hook("pre-receive", "exit 1")
    with pytest.raises(PushRefused):
        solutions.publish(publication(1, 1))
    assert not solutions.fetch().has(LAMPS)


def test_a_publication_whose_reply_was_lost_is_its_own(solutions, remote):
    remote.hook("post-receive", "kill -9 $PPID")
    assert not solutions.publish(publication(1, 1)).already
    assert len(remote.subjects()) == 2


def test_a_reindex_is_idempotent(solutions, remote):
    solutions.publish(publication(1, 1))
    skipped = [Skipped(number=2, reason="paid-only")]
    assert solutions.reindex(skipped).skipped == {2: "paid-only"}
    solutions.reindex(skipped)
    assert len(remote.subjects()) == 3


def test_a_reindex_restores_deleted_indexes(solutions, remote):
    solutions.publish(publication(1, 1))
    days, readme = solutions.fetch().published_days(), remote.read("README.md")
    remote.commit(dict.fromkeys(["state/progress.json", "src/problems/mod.rs", "README.md"]))

    assert solutions.fetch().published_days() == days
    assert solutions.reindex().unindexed == []
    assert remote.read("README.md") == readme
    assert "pub mod _001_count_lit_lamps;" in remote.read("src/problems/mod.rs")


def test_a_title_stays_text_in_the_readme(solutions, remote):
    title = "a | b\n<!-- END SOLVED PROBLEMS --> @team"
    solutions.publish(publication(1, 1, problem={"title": title}))
    solutions.publish(publication(2, 2))

    readme = remote.read("README.md")
    assert readme.count("<!-- END SOLVED PROBLEMS -->") == 1
    assert "a \\| b" in readme
    assert "@team" not in readme


def test_an_id_cannot_name_another_path(solutions, remote):
    with pytest.raises(BadInput, match="lowercase words"):
        solutions.publish(publication(1, 1, problem={"id": "../lib"}))
    assert remote.heads() == {}


def test_an_export_is_the_crate_with_the_new_module(solutions, remote, tmp_path):
    solutions.publish(publication(1, 1))
    head = remote.commit({"src/link.rs": "/elsewhere"}, modes={"src/link.rs": "120000"})
    solutions.export(solutions.fetch(), publication(2, 2), tmp_path / "export")

    source = tmp_path / "export/src"
    assert (source / "problems/mod.rs").read_text().count("pub mod") == 2
    assert len(list(source.glob("problems/00*.rs"))) == 2
    assert not (source / "link.rs").is_symlink()
    assert remote.heads() == {"main": head}
