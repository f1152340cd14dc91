"""What a release stored opens whole, and its unfinished work goes on."""

import json

import pytest

from tests.agents.tickets.desk import KEY
from tests.cli_runner import solver
from tests.compatibility import workspace
from tests.compatibility.test_names import RELEASES
from tests.compatibility.workspace import BOOKS, DAYS, DEFERRED, NOTE, QUESTION, VERIFIED
from tests.world import lamps_id


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def upgraded(request, tmp_path_factory):
    """The release's workspace after today's version has run each command in it."""
    with workspace.services(tmp_path_factory.mktemp("upgraded")) as world:
        workspace.restore(world, request.param)
        world.released = json.loads((request.param / "printed.json").read_text())
        world.results = workspace.play(world, world.released)
        yield world


def recorded(upgraded, commands):
    """An earlier release had fewer commands."""
    found = [command for command in commands if command in upgraded.released]
    return [(upgraded.results[command], upgraded.released[command]) for command in found]


def test_what_was_stored_reads_as_it_did(upgraded):
    for result, released in recorded(upgraded, workspace.READING):
        assert (result.status, len(result.lines)) == (0, len(released["lines"])), result.stderr
        then, now = workspace.leaves(released["lines"]), workspace.leaves(result.lines)
        assert {path: now.get(path, "is missing") for path in then} == then


def test_a_command_keeps_its_exit_status_and_json_fields(upgraded):
    for result, released in recorded(upgraded, workspace.ACTING):
        assert result.status == released["status"], result.stderr
        assert set(released["fields"]) - set(workspace.fields(result.lines)) == set()


def test_status_has_each_day(upgraded):
    listed = [(day["day"], day["outcome"]) for day in upgraded.results["status"].lines[:4]]
    outcomes = ["published", "verified", "deferred", "failed"]
    assert listed == list(zip(map(str, DAYS), outcomes, strict=True))


def test_the_verified_day_is_published_with_no_request(upgraded):
    result = upgraded.results[f"run --day {VERIFIED}"]
    assert (result.lines[0]["outcome"], result.asked) == ("published", [])
    assert upgraded.published()[:2] == [lamps_id(1), lamps_id(2)]


def test_the_deferred_day_goes_on_with_its_repair(upgraded):
    result = upgraded.results[f"run --day {DEFERRED}"]
    [day], [asked] = result.lines, result.asked
    assert (day["outcome"], day["problem"], day["attempts"]) == ("published", lamps_id(3), 2)
    assert "lamps.len() as i32" in asked.text


def test_a_duty_sees_its_answer_and_its_notes(upgraded):
    [answered] = upgraded.results["duty run review"].asked
    assert QUESTION in answered.text
    assert "Yes, it is the rent." in answered.text
    [remembering] = upgraded.results["duty run reconcile"].asked
    assert NOTE in remembering.text


def test_finished_work_is_not_done_again(upgraded):
    for command in workspace.ACTING:
        if command.startswith(("backfill", f"ticket run {KEY}")):
            assert upgraded.results[command].asked == []


def test_the_journal_goes_on(upgraded):
    journal = upgraded.solver("automation", "journal", "brief", "--json").lines
    assert [line["summary"] for line in journal] == ["All is quiet.", "Done."]


def test_the_pages_for_people_open(upgraded):
    for command in (["status"], ["inbox"], *(["show", day, "--code"] for day in DAYS)):
        assert upgraded.solver(*command).status == 0
    assert "sum(prices)" in upgraded.solver("ticket", "show", KEY).stdout


@pytest.mark.parametrize("release", [each for each in RELEASES if each.name != "a0a33c5"])
def test_kept_changes_a_pause_and_a_practice_project_still_work(release, tmp_path, monkeypatch):
    """The first release had none of them."""
    with workspace.services(tmp_path) as world:
        workspace.restore(world, release)
        states = {it["id"]: it["state"] for it in world.solver("duty", "list", "--json").lines}
        assert states["tidy"] == "paused"
        books = world.root / BOOKS
        assert (books.read_text(), books.with_name("total.txt").exists()) == ("5\n", True)
        assert world.solver("duty", "undo", "tidy").status == 0
        assert (books.read_text(), books.with_name("total.txt").exists()) == ("2\n3\n", False)

        monkeypatch.chdir(world.root / "practice")
        [untouched] = solver("judge", "--json", env=world.env).lines
        assert untouched["verdict"] == "runtime_error"
