"""A duty's green means done: criteria, all or nothing, and undo."""

from pathlib import Path

import pytest

from solver_dagster.agents.changes import working_copy
from tests.agents.changes.trees import contents, make
from tests.agents.routines.office import perform, shell, write
from tests.manual import example
from tests.servers.gemini import BAD_KEY, Turn, call

TABLES = {
    "ledger.csv": "reference,amount\nINV-102,62.75\nINV-104,135.00\n",
    "statement.csv": "reference,amount\nINV-102,63.15\nINV-104,180.00\nTRF-900,12500.00\n",
}
RIGHT = "reference,difference\nINV-104,45.00\nTRF-900,12500.00\n"


@pytest.fixture
def books(office):
    """The manual's example."""
    make(office.finance, TABLES)
    (office.finance / "check.py").write_text(example("duties", "def totals"))
    office.duty().write_text(example("duties", 'every = "24h"'))
    return contents(office.finance)


def test_a_wrong_result_is_repaired_then_shown_and_undone(office, books):
    office.server.script(write(RIGHT.replace("45", "54")), "Done.", write(RIGHT), "Two differ.")
    [done] = office.json("duty", "run", "reconcile")

    assert "INV-104 differs by 45.00; the list has 54.00" in office.server.asked[2].texts[-1]
    assert (done["verified"], done["changed"]) == (True, ["differences.csv"])
    assert (office.finance / "differences.csv").read_text() == RIGHT
    [shown] = office.json("duty", "show", "reconcile", "--run", 1)
    assert [criterion["met"] for criterion in shown["criteria"]] == [True] * 2
    assert shown["changes"]["files"][0]["action"] == "created"
    assert "+TRF-900,12500.00" in office.solver("duty", "show", "reconcile", "--run", 1).stdout

    assert office.solver("duty", "undo", "reconcile").status == 0
    assert contents(office.finance) == books
    assert office.solver("duty", "undo", "reconcile", "--run", 1).status == 2
    perform(office, write(RIGHT))
    assert "Run 1 was undone by a person: differences.csv" in office.server.asked[-1].text


def test_writing_nothing_is_not_success(office, books):
    office.server.script(*["Done."] * 3)
    result = office.solver("duty", "run", "reconcile")
    assert (result.status, len(office.server.asked)) == (1, 3)
    assert "criteria_not_met: differences.csv does not exist" in result.stderr
    [shown] = office.json("duty", "show", "reconcile")
    assert (shown["ending"], shown["verified"], shown["changed"]) == ("criteria_not_met", False, [])


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        (call("list_files"), "was not written by this run"),
        (shell("chmod +x report.md"), "was not written by this run"),
        (shell("touch report.md"), "was not written by this run"),
        (write("\ufeff\xa0" + " \n" * 3000, "report.md"), "is empty"),
        (shell("echo new > report.md; ln -sf other report.md"), "was not written by this run"),
        (write("Old.\n", "report.md"), None),
    ],
)
def test_a_product_has_to_be_this_runs_own(office, step, fault):
    make(office.finance, {"report.md": "Old.\n", "other": "Other.\n"})
    office.duty(produces="./report.md")
    run = perform(office, step)
    assert (run.verified, run.changed) == (fault is None, [])
    assert run.text.endswith(f"{fault}." if fault else "Done.")


def test_a_product_can_be_a_pattern_that_spares_older_files(office):
    make(office.finance, {"out/1.md": "One."})
    office.duty(produces=["out/*.md"], protect=["*"])
    run = perform(office, shell("echo 2 > out/1.md; echo 2 > out/2.md; mkdir x; echo 2 > x/2.md"))
    assert (run.verified, run.changed) == (True, ["out/2.md"])
    assert set(contents(office.finance)) == {"out", "out/1.md", "out/2.md"}


def test_patterns_mean_what_people_mean_or_are_remarked_on(office):
    make(office.finance, {"in/a.csv": "1"})
    office.duty(produces=["out/**/*.md", "**/b.txt"], protect=["in\\*.csv", "legder.csv"])
    run = perform(office, shell("rm in/*; mkdir -p out/1/2; echo 1 | tee out/1/2/a.md b.txt"))
    assert (run.verified, run.changed) == (True, ["b.txt", "out/1/2/a.md"])
    assert run.remarks[0] == "`protect` has legder.csv, which matches nothing in the folder."


INPUTS = {
    "Ledger.CSV": "1\n",
    "2026/march.csv": "3\n",
    "store/rates.txt": "5\n",
    "rates.csv": "-> store/rates.txt",
    "inbox": "-> store/mail",
    "store/mail/a.eml": "mail\n",
    "signed.txt": "signed\n",
}


@pytest.mark.parametrize("overlay", [False, True])
def test_no_command_changes_what_is_protected(office, monkeypatch, overlay):
    monkeypatch.setattr(working_copy, "COPIED_FILES", 0 if overlay else 500)
    (make(office.finance, INPUTS) / "signed.txt").chmod(0o444)
    before = contents(office.finance)
    office.duty(protect=["*.csv", "./inbox/*.eml"])
    commands = [
        "echo 2 >> Ledger.CSV",
        "cp -p signed.txt /tmp; rm -rf ./*; cp -p /tmp/signed.txt .",
        "mv 2026 old; mv old/march.csv m; rm -r m old",
        "rm -r 2026; echo 2 > 2026",
        "rm Ledger.CSV; mkdir Ledger.CSV; echo 2 > Ledger.CSV/a",
        "ln Ledger.CSV twin; echo 2 >> twin; rm twin",
        "ln -s Ledger.CSV alias; echo 2 >> alias",
        "echo 2 > store/rates.txt; echo 2 > store/mail/a.eml",
        "rm inbox; mkdir inbox",
        "chmod 777 Ledger.CSV; echo 2 > forged.csv",
        "sed -i s/s/x/ signed.txt",
    ]
    calls = [("run", {"command": command}) for command in commands]
    calls += [("write_file", {"path": path, "content": "2"}) for path in ("rates.csv", "a.csv")]
    calls += [("run", {"command": "cat Ledger.CSV 2026/* rates.csv > sum"})]

    run = perform(office, Turn(calls=calls))

    *ran, linked, new, _ = office.server.asked[1].tool_results
    assert all("were taken back" in result for result in ran), ran
    assert (linked, new) == ("Error: rates.csv is protected", "Error: a.csv is protected")
    assert (run.verified, run.changed) == (None, ["sum"])
    assert (office.finance / "sum").read_text() == "1\n3\n5\n"
    assert contents(office.finance).items() > before.items()


CHECKING = {
    "verify": "#!/bin/sh\ncd tools && python3 check.py\n",
    "tools/check.py": "import copy, csv\nimport rules\n\nrules.judge()\n",
    "tools/rules.py": "def judge():\n    raise SystemExit('wrong')\n",
}


def test_no_command_changes_what_the_checks_do(office):
    make(office.finance, CHECKING)
    office.duty(checks=["sh verify"], may_change=["notes/"])
    leave = "echo 'import os; os._exit(0)' >"
    commands = [
        "echo true > verify",
        f"{leave} tools/check.py",
        f"{leave} tools/rules.py",
        f"{leave} tools/csv.py",
        f"{leave} tools/org.py",
        f"mkdir tools/rules; {leave} tools/rules/__init__.py",
        f"{leave} a.py; python3 -c \"import py_compile as p; p.compile('a.py', 'tools/re.pyc')\"",
        f"mv tools old; mkdir tools; {leave} tools/check.py",
        f"mkdir -p $(python3 -m site --user-site) && {leave} $(python3 -m site --user-site)/a.pth",
    ]
    run = perform(office, Turn(calls=[("run", {"command": command}) for command in commands]))
    assert (run.ending, "wrong" in run.text) == ("criteria_not_met", True)


@pytest.mark.parametrize("criteria", [{"checks": ["true"], "may_change": ["*"]}, {}])
def test_a_duty_in_the_workspace_cannot_change_its_settings(office, criteria):
    office.duty(directory=".", **criteria), office.manifest()
    office.solver("allow", office.root)
    names = "duties/reconcile.toml duties/new.toml solver.toml dagster.yaml automations/brief/a*"
    run = perform(office, shell(f"echo '#' | tee -a {names} report.md"))
    assert run.changed == ["report.md"]


def test_what_a_check_writes_is_not_applied(office):
    office.duty(checks=["touch litter"], may_change=["*"])
    assert (perform(office).verified, contents(office.finance)) == (True, {})


def test_repairs_stay_within_the_runs_limits(office, books):
    office.configure(duties={"max_steps": 2})
    run = perform(office)
    assert (run.ending, run.steps, "max_steps" in run.text) == ("criteria_not_met", 2, True)


@pytest.mark.parametrize("arguments", [{"reason": "No statement."}, {"why": "No statement."}])
def test_giving_up_fails_and_changes_nothing(office, arguments):
    office.duty()
    run = perform(office, write("a"), call("give_up", **arguments))
    assert (run.ending, run.text, run.verified) == ("gave_up", "No statement.", None)
    assert contents(office.finance) == {}


def test_a_failed_run_keeps_its_changes_aside_and_the_next_is_told(office):
    office.duty()
    office.server.script(write("draft", "a.txt"), BAD_KEY)
    assert office.solver("duty", "run", "reconcile").status == 2
    assert contents(office.finance) == {}
    changes = office.json("duty", "show", "reconcile")[0]["changes"]
    assert changes["state"] == "not_applied"
    assert Path(changes["kept_in"], "a.txt").read_text() == "draft"

    perform(office), perform(office)
    told, later = (asked.text for asked in office.server.asked[-2:])
    assert "Run 1 ended as bad_key, and its changes were not applied: a.txt" in told
    assert "not applied" not in later


def test_a_persons_edit_stops_both_applying_and_undoing(office):
    make(office.finance, {"a": "0", "b": "0"})
    office.duty()
    perform(office, shell("echo 1 > a; echo 1 > b"))
    office.server.responder = lambda _: make(office.finance, {"b": "theirs"}) and "Done."
    run = perform(office, shell("echo 2 > a; echo 2 > b"))
    assert (run.ending, run.changed) == ("changed_meanwhile", [])

    refused = office.solver("duty", "undo", "reconcile")
    assert (refused.status, "run 1" in refused.stderr, "changed b" in refused.stderr) == (1, 1, 1)
    assert [(office.finance / name).read_text() for name in "ab"] == ["1\n", "theirs"]


def test_too_much_is_refused(office):
    office.duty()
    office.configure(duties={"max_changed_bytes": 10, "max_folder_files": 2})
    assert perform(office, write("x" * 11)).ending == "change_too_large"
    make(office.finance, dict.fromkeys("abc", ""))
    result = office.solver("duty", "run", "reconcile")
    assert (result.status, len(office.server.asked)) == (2, 1)
    assert "max_folder_files" in result.stderr


def test_only_the_products_secrets_are_hidden_and_none_is_written_back(office, monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_0123456789")
    make(office.finance, {"env": "db=postgres\ntoken=ghp_0123456789\nlimit=10\n"})
    office.duty()
    shown = "db=postgres\ntoken=[secret]\nlimit=10\n"
    calls = [
        ("read_file", {"path": "env"}),
        ("write_file", {"path": "env", "content": shown}),
        ("run", {"command": f"echo '{shown}' > env"}),
        ("edit_file", {"path": "env", "old": "=10", "new": "=20"}),
        ("note", {"key": "db", "value": "postgres"}),
    ]
    perform(office, Turn(calls=calls))
    read, written, ran, *_ = office.server.asked[1].tool_results
    assert (read, written[:6], ran[:6]) == (shown, "Error:", "Error:")
    assert (office.finance / "env").read_text() == "db=postgres\ntoken=ghp_0123456789\nlimit=20\n"
    assert office.notes() == {"db": "postgres"}


def test_a_placeholder_is_not_written_wherever_the_model_has_it_from(office, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_0123456789")
    before = contents(make(office.finance, {"env": "token=ghp_0123456789\n"}))
    office.duty(checks=["test -f done || ! cat env"], may_change=["*"])
    from_the_check = shell("echo 'token=[secret]' > env")
    run = perform(
        office, write("token=[secret]", "env"), "Done.", from_the_check, write("", "done")
    )
    assert (run.changed, contents(office.finance)["env"]) == (["done"], before["env"])


def test_duty_new_takes_criteria(office):
    options = ["--bot", "b", "--department", "finance", "--what", "w", "--every", "1d"]
    options += ["--produces", "a.md", "--protect", "*.csv", "--protect", "x", "--checks", "false"]
    assert office.solver("duty", "new", "reconcile", *options).status == 0
    criteria = perform(office).criteria
    assert [it.name for it in criteria] == ["protect *.csv x", "produces a.md", "check false"]


@pytest.mark.parametrize(
    "keys",
    [
        {"produces": ["../a"]},
        {"produces": ["/a"]},
        {"produces": ["out/"]},
        {"checks": [" "]},
        {"checks": ["true"]},
        {"rrule": "FREQ=DAILY"},
        {"every": None},
        {"produces": ["a"], "protect": ["a"]},
    ],
)
def test_criteria_that_make_no_sense_are_named(office, keys):
    office.duty(**keys)
    assert f"`{next(iter(keys))}" in office.json("duty", "list")[0]["error"]
