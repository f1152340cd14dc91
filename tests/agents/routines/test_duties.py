import shutil

import pytest

from solver_dagster.core.ledger import WorkKey
from tests.agents.routines.office import DUTY, run_duty
from tests.servers.gemini import BAD_KEY, CUT_SHORT, OVERLOADED, PER_DAY, Turn, call

QUESTION = "Is the 12,500.00 to [bold]Harbour[/] ours?"


def run(office, *script, name="reconcile"):
    office.server.script(*script)
    return office.solver("duty", "run", name)


def notes_call(**notes):
    return Turn(calls=[("note", {"key": key, "value": value}) for key, value in notes.items()])


def fail_with(office, fault):
    office.server.always = dict.fromkeys(office.server.models, fault)


def test_a_new_duty_is_due_at_once_and_then_after_its_interval(office):
    options = [
        word for key, value in DUTY.items() for word in (f"--{key.replace('_', '-')}", value)
    ]
    office.finance.rmdir()
    assert office.solver("duty", "new", "reconcile", *options).status == 0
    assert office.finance.is_dir()
    assert office.solver("duty", "new", "reconcile", *options).status == 2
    assert office.solver("duty", "new", "../out", *options).status == 2
    assert office.due_duties() == ["reconcile"]

    result = run(office, "Nothing differs.")

    assert (result.status, result.stdout) == (0, "Nothing differs.\n")
    [asked] = office.server.asked
    assert asked.tools == [
        "list_files",
        "read_file",
        "write_file",
        "edit_file",
        "run",
        "note",
        "escalate",
        "give_up",
    ]
    for heading, key in [("What", "what"), ("Rules", "rules"), ("Escalate when", "escalate_when")]:
        assert f"## {heading}\n{DUTY[key]}\n" in asked.text
    assert "## Every\n1d\n" in asked.text
    assert office.due_duties(hours=23) == []
    assert office.due_duties(days=30) == ["reconcile"]
    assert run_duty(office.workspace, "reconcile", "if_due") is None
    assert "Nothing differs." in office.solver("duty", "show", "reconcile").stdout


def test_escalation_stops_the_duty_until_it_is_answered(office):
    office.duty()
    calls = [
        ("note", {"key": "before", "value": "kept"}),
        ("escalate", {"question": QUESTION}),
        ("escalate", {"question": "And another thing?"}),
        ("note", {"key": "after", "value": "never"}),
        ("write_file", {"path": "after.txt", "content": "never"}),
    ]
    asking, again = run(office, Turn(calls=calls)), run(office)

    assert (asking.status, again.status) == (0, 0)
    assert QUESTION in asking.stdout
    assert QUESTION in again.stdout
    assert len(office.server.asked) == 1
    assert office.notes() == {"before": "kept"}
    assert not (office.finance / "after.txt").exists()
    [item] = office.json("inbox")
    assert (item["source"], item["question"]) == ("duty", QUESTION)
    assert office.due_duties(days=30) == []

    assert office.solver("answer", item["id"], "-40 is a fee; the rest is ours.").status == 0
    assert office.json("inbox") == []
    assert office.due_duties() == ["reconcile"]

    assert run(office, CUT_SHORT).status == 1
    assert office.due_duties() == []
    office.server.script("Done.", "Done again.")
    for _ in range(2):
        run_duty(office.workspace, "reconcile", "soon")
    failed, acted, later = (asked.text for asked in office.server.asked[1:])
    assert "New answer, to act on in this run: -40 is a fee" in failed
    assert "New answer, to act on in this run: -40 is a fee" in acted
    assert f"{QUESTION}\n  Answer: -40 is a fee" in later
    assert office.endings("duty", "reconcile") == ["escalated", "cut_short", "finished", "finished"]


@pytest.mark.parametrize("arguments", [{}, {"question": " "}, {"why": "Big."}, {"question": [1]}])
def test_a_malformed_escalation_still_stops_the_duty(office, arguments):
    office.duty()
    office.server.script(call("escalate", **arguments))
    assert run_duty(office.workspace, "reconcile", "soon").ending == "escalated"
    assert office.json("inbox")[0]["question"].strip()


def test_the_history_of_answers_is_bounded(office):
    office.duty()
    office.configure(duties={"remembered_answers": 2})
    office.server.responder = lambda _: call("escalate", question="Well?")
    for word in ("alpha", "beta", "gamma", "delta"):
        run_duty(office.workspace, "reconcile", "if_due")
        office.solver("answer", office.json("inbox")[0]["id"], word)
    text = office.server.asked[-1].text
    assert ["alpha" in text, "beta" in text, "gamma" in text] == [False, True, True]


def test_the_inbox_is_grouped_by_bot_and_lists_every_source(office):
    office.server.responder = lambda _: call("escalate", question="Well?\x1b[2J")
    for name, bot in [("one", "zoe"), ("two", "abe"), ("three", "zoe")]:
        office.duty(name, bot=bot)
        run_duty(office.workspace, name, "soon")
    notice = office.ledger.inbox.add("ticket", "ENG-7", "Handed off.")

    shown = office.solver("inbox").stdout
    assert [line for line in shown.splitlines() if line.isalpha()] == ["abe", "ticket", "zoe"]
    assert "\x1b" not in shown
    assert office.solver("answer", notice.id, "seen").stdout == "Dismissed.\n"
    assert [item["group"] for item in office.json("inbox")] == ["abe", "zoe", "zoe"]
    for item_id, text in [(99, "yes"), ("x", "yes"), (1, " "), (1, "y" * 10_001)]:
        assert office.solver("answer", item_id, text).status == 2


def test_notes_merge_forget_and_outlive_a_failed_run(office):
    office.duty()
    assert run(office, notes_call(a="1", b="2", c="3"), "Done.").status == 0
    assert run(office, notes_call(b="", c=30, d="4"), BAD_KEY).status == 2
    assert office.notes() == {"a": "1", "c": "30", "d": "4"}
    assert "- a: 1\n- b: 2\n- c: 3\n" in office.server.asked[2].text


def test_a_note_that_is_not_text_is_kept_as_json_and_null_forgets(office):
    office.duty()
    office.server.script(notes_call(old="1"), notes_call(old=None, seen=["é"], ok=True), "Done.")
    run_duty(office.workspace, "reconcile", "soon")
    assert office.notes() == {"ok": "true", "seen": '["é"]'}


def test_notes_are_bounded_and_a_full_set_can_be_thinned(office):
    office.duty()
    office.configure(duties={"max_notes": 2, "max_note_characters": 5})
    script = [notes_call(a="1", b="2", c="3"), notes_call(a="", c="3", b="too long", d="4")]
    result = run(office, *script)
    assert result.status == 1
    assert "notes_limit" in result.stderr
    assert "forget one first" in office.server.asked[1].tool_results[-1]
    assert office.notes() == {"b": "2", "c": "3"}


def test_a_run_at_a_limit_ends_with_its_name_and_keeps_its_transcript(office):
    office.duty()
    office.configure(duties={"max_steps": 2})
    (office.finance / "ledger.csv").write_text("INV-1,5.00")
    office.server.responder = lambda _: call("read_file", path="ledger.csv")
    result = run(office)
    assert result.status == 1
    assert "step_limit" in result.stderr
    assert office.endings("duty", "reconcile") == ["step_limit"]
    assert office.solver("duty", "show", "reconcile", "--run", 1).stdout.count("INV-1,5.00") == 2
    assert office.solver("duty", "show", "reconcile", "--run", 2).status == 2


def test_it_reaches_nothing_of_the_workspace_beyond_its_folder(office):
    office.duty()
    settings = (office.root / "solver.toml").read_text()
    command = f"ln -s {office.root}/solver.toml link; cat link ../../solver.toml; echo hi > mine"
    calls = [
        ("run", {"command": command}),
        ("read_file", {"path": "link"}),
        ("read_file", {"path": "../../solver.toml"}),
        ("write_file", {"path": "link", "content": ""}),
        ("write_file", {"path": f"{office.root}/solver.toml", "content": ""}),
    ]
    assert run(office, Turn(calls=calls), "Done.").status == 0
    ran, *refused = office.server.asked[1].tool_results
    assert "base_url" not in ran
    assert all("outside your folder" in result for result in refused)
    assert (office.root / "solver.toml").read_text() == settings
    assert (office.finance / "mine").read_text() == "hi\n"


def test_a_duty_pointed_elsewhere_is_held_until_that_folder_is_named(office, tmp_path):
    elsewhere = tmp_path / "else where"
    options = ["--bot", "b", "--department", "d", "--what", "w", "--every", "1d"]
    written = office.solver("duty", "new", "reconcile", *options, "--directory", "../else where")
    assert "solver allow" in written.stdout
    [item] = office.json("inbox")
    assert f"solver allow '{elsewhere}'" in item["question"]
    assert office.solver("answer", item["id"], "go on").status == 2
    assert office.solver("allow", tmp_path).status == 0
    assert office.solver("allow", tmp_path / "misspelt").status == 2
    assert run(office).status == 1
    assert (office.due_duties(), office.server.asked, elsewhere.exists()) == ([], [], False)
    assert office.json("inbox") == [item]

    assert office.solver("allow", elsewhere).status == 0
    assert office.json("inbox") == []
    assert run(office, call("write_file", path="a.txt", content="a"), "Done.").status == 0
    assert (elsewhere / "a.txt").exists()

    assert office.solver("allow", elsewhere, "--revoke").status == 0
    assert office.json("duty", "list")[0]["state"] == "held"


def test_only_a_folder_that_is_really_in_the_department_needs_no_permission(office, tmp_path):
    office.duty("inside", directory="departments/finance/2026")
    office.duty("neighbour", directory="departments/finance/../sales")
    office.duty("linked", department="legal")
    (office.root / "departments" / "legal").symlink_to(tmp_path)
    states = {duty["id"]: duty["state"] for duty in office.json("duty", "list")}
    assert states == {"inside": "due", "neighbour": "held", "linked": "held"}


@pytest.mark.parametrize(("directory", "state"), [(".", ".solver"), ("..", "office/.solver")])
def test_the_state_stays_hidden_in_an_allowed_folder_that_holds_it(office, directory, state):
    office.duty(directory=directory)
    assert office.solver("allow", office.root / directory).status == 0
    command = f"ls {state} {state}/..; touch {state}/mine"
    calls = [("run", {"command": command}), ("list_files", {"path": state})]
    office.server.script(Turn(calls=calls), "Done.")
    run_duty(office.workspace, "reconcile", "soon")
    ran, listed = office.server.asked[1].tool_results
    assert ("solver.toml" in ran, "ledger" in ran, "off limits" in listed) == (True, False, True)
    assert not (office.workspace.state / "mine").exists()


def test_the_state_cannot_be_allowed(office):
    for folder in (office.workspace.state, office.workspace.state / "dagster"):
        assert "own state" in office.solver("allow", folder).stderr
        assert not office.ledger.folders.allows(folder)


def test_only_the_last_runs_are_kept_and_the_notes_outlive_them(office):
    office.duty()
    office.server.script(notes_call(first="1"), *["Done."] * 4)
    for kept in (9, 9, 9, 2):
        office.configure(duties={"kept_runs": kept})
        run_duty(office.workspace, "reconcile", "soon")
    assert [shown["number"] for shown in office.json("duty", "show", "reconcile")] == [3, 4]
    assert "kept_runs" in office.solver("duty", "show", "reconcile", "--run", 2).stderr
    kinds = ("reply/run-{}-step-1", "run/{}", "transcript/run-{}")
    assert set(office.ledger.records.under(WorkKey("duty", "reconcile"))) == {
        "notes",
        *(kind.format(number) for kind in kinds for number in (3, 4)),
    }


def test_what_a_duty_did_is_shown_after_its_file_has_broken_or_gone(office):
    path = office.duty()
    office.server.script(notes_call(a="1"), call("escalate", question="Well?"))
    run_duty(office.workspace, "reconcile", "soon")
    for spoil in (lambda: path.write_text("oops"), path.unlink):
        spoil()
        shown = office.solver("duty", "show", "reconcile")
        assert (shown.status, office.notes()) == (0, {"a": "1"})
        assert "Well?" in shown.stdout
        assert "will not run again" in shown.stderr
    assert office.json("inbox") == []
    office.duty()
    assert [item["question"] for item in office.json("inbox")] == ["Well?"]


def test_two_runs_of_one_duty_never_overlap(office):
    office.duty()
    process = []

    def meanwhile(_):
        process.append((office.due_duties(), office.solver("duty", "run", "reconcile")))
        return "Done."

    office.server.responder = meanwhile
    run_duty(office.workspace, "reconcile", "soon")
    [(due, second)] = process
    assert (due, second.status) == ([], 3)
    assert "is running now" in second.stderr


def test_an_outage_is_retried_until_it_reaches_the_inbox(office):
    office.duty()
    office.configure(duties={"failures_before_inbox": 2})
    fail_with(office, OVERLOADED)
    assert run(office).status == 3
    assert "duty reconcile until" in office.solver("status").stdout
    assert (office.due_duties(minutes=10), office.due_duties(minutes=16)) == ([], ["reconcile"])
    assert office.json("inbox") == []

    assert run(office).status == 3
    assert office.due_duties(hours=23) == []
    assert "failed 2 times in a row" in office.json("inbox")[0]["question"]

    office.server.always = {}
    assert run(office, "Done.").status == 0
    assert office.json("inbox") == []


def test_a_spent_quota_waits_for_its_reset(office):
    office.duty(every="1 min")
    fail_with(office, PER_DAY)
    assert run(office).status == 3
    [listed] = office.json("duty", "list")
    assert listed["state"] == "deferred"
    assert listed["next_run"][11:] in ("07:00:00Z", "08:00:00Z")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("24 hours", "1d"),
        ("30 min", "30m"),
        (" 1D ", "1d"),
        ("60s", "1m"),
        ("Daily", "1d"),
        ("hour", "1h"),
        ("every 2 hours", "2h"),
    ],
)
def test_every_takes_what_people_type(office, typed, meant):
    path = office.duty(every=typed)
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert office.json("duty", "list")[0]["every"] == meant


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"every": "59s"}, "at least a minute"),
        ({"every": "monthly"}, "with its unit"),
        ({"every": 24}, "with its unit"),
        ({"what": " "}, "`what`"),
        ({"bot": None}, "`bot` is missing"),
        ({"escalate_if": "x"}, "did you mean `escalate_when`"),
        ({"department": "../.."}, "plain name"),
        ({"directory": "a\0b"}, "printable"),
    ],
)
def test_a_broken_file_is_listed_with_its_error_and_stops_nothing_else(office, keys, fault):
    office.duty("broken", **keys)
    office.duty("sound")
    broken, sound = office.json("duty", "list")
    assert fault in broken["error"]
    assert sound["error"] is None
    assert office.due_duties() == ["sound"]
    assert run(office, name="broken").status == 2


def test_a_duty_that_stops_loading_is_in_the_inbox_until_it_is_mended(office):
    office.duty()
    office.server.script("Done.")
    run_duty(office.workspace, "reconcile", "soon")
    office.duty(every="often")
    assert "has stopped" in office.json("inbox")[0]["question"]
    office.duty()
    assert office.json("inbox") == []


def test_similar_ids_live_side_by_side_and_none_is_a_path(office):
    names = ["a-b", "a_b", "relatório"]
    for name in names:
        office.duty(name)
        assert run(office, notes_call(me=name), "Done.", name=name).status == 0
    assert [office.notes(name)["me"] for name in names] == names
    assert office.notes("relato\u0301rio") == {"me": "relatório"}
    shutil.copy(office.duty(), office.root / "outside.toml")
    for name in ("../outside", str(office.root / "outside"), "", "missing"):
        assert run(office, name=name).status == 2


def test_odd_characters_from_the_model_stay_text(office):
    office.duty()
    odd = "a\0b\u2028{{ 7 * 7 }} \U0001f600"
    office.server.script(notes_call(odd=odd), call("escalate", question=odd), "Done.")
    run_duty(office.workspace, "reconcile", "soon")
    office.solver("answer", office.json("inbox")[0]["id"], "{% if %}")
    run_duty(office.workspace, "reconcile", "soon")
    assert office.notes() == {"odd": odd}
    assert "{{ 7 * 7 }}" in office.server.asked[-1].text
