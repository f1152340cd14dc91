import json

import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.days.publishing import index
from tests.days.publishing.publications import manifest, original_repository, publication

PROGRESS = "state/progress.json"


def as_saved_on_windows(files):
    return {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}


@pytest.mark.parametrize("save", [dict, as_saved_on_windows])
def test_what_is_found(solutions, remote, save):
    remote.commit(save(original_repository()))
    snapshot = solutions.fetch()

    assert snapshot.solved == {"001-first", "002-second", "004-unrecorded", "zebra"}
    assert snapshot.has("002-renamed", 2)
    assert not snapshot.has("005-later", 5)
    assert snapshot.published_days() == {}
    assert snapshot.gates.rules["CrateRules"]["edition"] == "2021"
    survey = snapshot.survey()
    assert survey.pending == ["by-hand", "by-hand-too", "005-later"]
    assert survey.next_number == 6
    assert survey.findings() == [
        "Found 4 solved, 1 skipped and 3 pending on the branch main.",
        "Next: by-hand.",
    ]


def test_an_empty_remote_is_said_to_be(solutions):
    findings = solutions.fetch().survey().findings()
    assert "is empty" in findings[0]
    assert findings[1] == "Next: LeetCode problem 1."


@pytest.mark.parametrize("save", [dict, as_saved_on_windows])
def test_publishing_loses_nothing(solutions, remote, cargo, save):
    files = save(original_repository())
    before = remote.commit(files)
    solutions.publish(publication(1, 1, problem={"id": "by-hand", "number": None}))

    assert remote.changed(before, "main") & set(files) == {
        PROGRESS,
        "README.md",
        "src/problems/mod.rs",
    }
    for path in ("README.md", "src/problems/mod.rs"):
        assert remote.read(path).startswith(files[path])
        assert remote.read(path).count("\r") in (0, remote.read(path).count("\n"))
    old, new = (json.loads(text.encode()) for text in (files[PROGRESS], remote.read(PROGRESS)))
    assert new["completed"][:2] == old["completed"]
    assert [entry["id"] for entry in new["completed"][2:]] == ["004-unrecorded", "by-hand"]
    assert (new["note"], new["skipped"]) == (old["note"], old["skipped"])
    assert "5 solved." in remote.read("README.md")
    assert "5 passed" in cargo(remote)


def test_a_problem_that_the_original_solved_is_already_there(solutions, remote):
    commit = remote.commit(original_repository())
    delivered = solutions.publish(publication(2, 1, problem={"from_leetcode": True}))
    assert (delivered.already, delivered.problem_id, delivered.day) == (True, "002-second", None)
    assert delivered.commit == commit  # The recorded one is from before a rebase.


def test_a_module_that_was_left_out_of_the_crate_stays_out(solutions, remote):
    remote.commit({"src/problems/draft.rs": "not Rust yet", "src/lib.rs": "// mod problems;\n"})
    solutions.publish(publication(1, 1))

    assert "draft" not in remote.read("src/problems/mod.rs")
    assert remote.read("src/lib.rs") == "// mod problems;\n\npub mod problems;\n"


def test_the_queue_with_irregular_manifests(solutions, remote):
    fetched = {"source_type": "authorized-integration"}
    remote.commit(
        {
            PROGRESS: '{"completed": ["001-new-name", "shouted"], "skipped": null}',
            "challenges/001-old-name.json": manifest("001-old-name", **fetched),
            "challenges/001-mine.json": manifest("001-mine"),
            "challenges/Shouted.json": manifest("shouted"),
            "challenges/0-broken.json": "{",
            "challenges/README.md": "",
        }
    )
    assert solutions.fetch().pending() == ["challenges/001-mine.json", "challenges/0-broken.json"]


@pytest.mark.parametrize(
    ("path", "content", "fault"),
    [
        (PROGRESS, "<<<<<<< HEAD", "is not valid JSON"),
        (PROGRESS, "[" * 100_000, "is not valid JSON"),
        (PROGRESS, "[]", "must hold an object"),
        (PROGRESS, '{"completed": {}}', "must have a list"),
        (PROGRESS, '{"completed": [7]}', "entry with no id"),
        (PROGRESS, '{"completed": [{"id": "a", "day": "Monday"}]}', "not YYYY-MM-DD"),
        (PROGRESS, "{}".encode("utf-16"), "not UTF-8"),
        ("README.md", f"{index.BEGIN}\nmy own words\n", "or neither"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_named_and_not_overwritten(solutions, remote, path, content, fault):
    head = remote.commit({path: content})
    with pytest.raises(BadInput, match=f"{path} .*{fault}") as failure:
        solutions.publish(publication(1, 1))

    assert failure.value.reason == "bad_repository"
    assert remote.heads() == {"main": head}


def test_sonar_settings_and_the_old_workflow(solutions, remote):
    properties = "# caf\xe9\r\n#sonar.projectKey=old\r\n sonar.organization = mine \r\n"
    properties += "sonar.region=us"
    remote.commit(
        {
            "sonar-project.properties": properties.encode("latin-1"),
            ".github/workflows/daily.yml": "env: {GEMINI_API_KEY: x}\nargs: -Dsonar.projectKey=a_b",
            ".github/workflows/ours.yml": "env: {GEMINI_API_KEY: x}\nrun: solver run --json",
            ".github/workflows/ci.yml": "run: cargo test",
        }
    )
    survey = solutions.fetch().survey()

    assert survey.sonar == {
        "organization": "mine",
        "project_key": "a_b",
        "host_url": "https://sonarqube.us",
    }
    assert survey.old_workflows == [".github/workflows/daily.yml"]
    assert "daily.yml still solves" in survey.warnings()[0]
