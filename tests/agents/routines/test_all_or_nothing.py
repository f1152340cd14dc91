import random
import signal
from collections import Counter

import pytest

from tests.agents.changes.trees import contents, make
from tests.agents.routines.killer import run_until_change
from tests.agents.routines.office import perform, run_duty, shell
from tests.forks import Fork
from tests.servers.gemini import Turn

FILES = {"a": "1", "b": "2", "old/c": "3", "z": "4"}
COMMAND = "echo 9 > a; rm -r b old; mkdir b; echo 9 > b/new; echo 9 > old"
CALLS = [("run", {"command": COMMAND}), ("write_file", {"path": "z", "content": "9"})]


@pytest.fixture
def kill(office):
    office.server.responder = lambda asked: "Done." if asked.tool_results else Turn(calls=CALLS)

    def at(action, name, below, moment):
        run = Fork(run_until_change, action, office.root, name, str(below), moment)
        assert run.wait() in (0, -signal.SIGKILL)

    return at


def new_duty(office, name):
    office.duty(name, department=name, produces=["z"])
    return make(office.root / "departments" / name, FILES)


def test_a_kill_at_any_moment_leaves_the_folder_as_it_was_or_wholly_changed(office, kill):
    folder = new_duty(office, "whole")
    before = contents(folder)
    run_duty(office.workspace, "whole", "now")
    after, chance, seen = contents(folder), random.Random(7), Counter()

    for name in map(str, range(20)):
        folder, action = new_duty(office, name), chance.choice(["run", "run", "run", "undo"])
        if action == "undo":
            run_duty(office.workspace, name, "now")
        # Half of the kills are aimed at the instant in which the folder itself is written.
        below, most = chance.choice([(folder, 8), ("", 80 if action == "run" else 24)])
        kill(action, name, below, chance.randint(1, most))
        was_torn = contents(folder) not in (before, after)

        [shown] = office.json("duty", "show", name)
        is_applied = bool(shown["changes"]) and shown["changes"]["state"] == "applied"
        assert contents(folder) == (after if is_applied else before)
        assert not was_torn or "was completed" in shown["remarks"][-1]
        seen[action, was_torn, is_applied] += 1
    assert {("run", False, False), ("run", True, True), ("undo", True, False)} <= set(seen), seen


def test_kills_among_drafts_and_approvals_apply_nothing_early_and_all_in_the_end(office, kill):
    folder = new_duty(office, "whole")
    before = contents(folder)
    run_duty(office.workspace, "whole", "now")
    after, chance, seen = contents(folder), random.Random(3), set()

    def respond(asked):
        """Once answered, it does again only what a kill has kept out of its draft."""
        if "New answer" not in asked.text:
            return Turn(calls=[*CALLS, ("escalate", {"question": "Is it ours?"})])
        is_whole = "They are in your copy" in asked.text and "- changed z" in asked.text
        seen.add("whole draft" if is_whole else "no whole draft")
        return "Done." if is_whole or asked.tool_results else Turn(calls=CALLS)

    office.server.responder = respond
    for name in map(str, range(8)):
        office.duty(name, department=name, produces=["z"], approve=True)
        folder = make(office.root / "departments" / name, FILES)
        for stage in ("Is it ours?", "wait for approval"):
            kill(
                "run",
                name,
                *chance.choice([("", chance.randint(1, 40)), ("ledger", chance.randint(1, 20))]),
            )
            run_duty(office.workspace, name, "now")
            [item] = office.json("inbox")
            assert (stage in item["question"], contents(folder)) == (True, before)
            office.solver("answer", item["id"], "Yes.")
        below, most = chance.choice([(folder, 8), ("", 30), ("ledger", 5)])
        kill("approve", name, below, chance.randint(1, most))
        left = contents(folder)
        seen.add("before" if left == before else "after" if left == after else "torn")
        if office.json("inbox"):
            assert office.solver("duty", "approve", name).status == 0
        shown = office.json("duty", "show", name)[-1]
        assert (shown["ending"], shown["changes"]["state"]) == ("finished", "applied")
        assert (contents(folder), office.json("inbox")) == (after, [])
    assert seen == {"whole draft", "no whole draft", "before", "torn", "after"}


def test_a_run_that_was_killed_while_applying_counts_as_finished(office, kill):
    kill("run", "one", new_duty(office, "one"), 3)
    assert run_duty(office.workspace, "one", "if_due") is None
    [shown] = office.json("duty", "show", "one")
    assert (shown["ending"], shown["text"], shown["verified"]) == ("finished", "Done.", True)
    assert shown["changed"] == ["a", "b", "b/new", "old", "old/c", "z"]


def test_another_duty_does_not_start_from_a_half_changed_folder(office, kill):
    folder = new_duty(office, "one")
    kill("run", "one", folder, 7)
    assert (folder / "z").read_text() == "4"
    office.duty("other", department="one")
    perform(office, shell("cat a z"), "Done.", name="other")
    assert office.server.asked[-1].tool_results[0].endswith("9\n9")


def test_it_is_rolled_back_if_a_person_has_changed_one_of_its_files(office, kill):
    folder = new_duty(office, "one")
    before = contents(folder)
    kill("run", "one", folder, 7)
    assert (folder / "a").read_text() == "9\n"
    make(folder, {"z": "theirs"})
    assert "rolled back" in office.solver("duty", "show", "one").stdout
    assert contents(folder) == before | {"z": (before["z"][0], b"theirs")}
