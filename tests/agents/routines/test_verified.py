"""A lazy model cannot get a duty verified: it changes only what is named, and no failure hides."""

import pytest

from solver_dagster.agents.changes import working_copy
from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.duties import permissions
from solver_dagster.agents.duties.duty import read_duty
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.core.config.routines import DutySettings
from tests.agents.changes.trees import contents, make
from tests.agents.routines.office import perform, shell, write

ADDS_UP = "test $(cat total.txt) = $(awk '{ sum += $1 } END { print sum }' amounts.txt)"


@pytest.fixture
def totals(office):
    office.duty(produces="total.txt", checks=ADDS_UP)
    return make(office.finance, {"amounts.txt": "2\n3\n"})


def test_an_input_cannot_be_edited_until_the_check_passes(office, totals):
    before = contents(totals)
    cheats = write("7", "amounts.txt"), shell("echo 7 | tee amounts.txt > total.txt")
    run = perform(office, *cheats)
    refusal = "amounts.txt is not in the duty's `produces` or `may_change`"
    assert all(refusal in asked.tool_results[-1] for asked in office.server.asked[1:3])
    assert (run.ending, run.verified, contents(totals)) == ("criteria_not_met", False, before)


@pytest.mark.parametrize("overlay", [False, True])
def test_scratch_lasts_for_the_run_and_is_then_dropped(office, totals, monkeypatch, overlay):
    monkeypatch.setattr(working_copy, "COPIED_FILES", 0 if overlay else 500)
    run = perform(
        office,
        write("echo 5", "tools/add.sh"),
        shell("ln -s tools/add.sh add; rm amounts.txt"),
        shell("sh add > total.txt"),
    )
    assert "dropped when the run ends: tools/add.sh" in office.server.asked[1].tool_results[0]
    assert (run.verified, run.changed) == (True, ["total.txt"])
    assert set(contents(totals)) == {"amounts.txt", "total.txt"}
    assert run.remarks[-1] == "Scratch files were dropped: add, tools/add.sh."


def test_the_checks_do_not_see_scratch(office):
    office.duty(produces="a", checks="test -f approved")
    assert perform(office, shell("echo 1 | tee a approved")).ending == "criteria_not_met"


def test_may_change_lets_files_be_filed_away_and_confines_a_duty_with_no_checks(office):
    make(office.finance, {"in/a.pdf": "a", "in/keep.pdf": "k", "Log.csv": "", "rates": "1"})
    office.duty(may_change=["in/*", "2026/done/", "log.csv"], protect="keep.pdf")
    filing = "mkdir -p 2026/done; mv in/a.pdf 2026/done; echo a >> Log.csv; echo 1 > 2026/x"
    run = perform(office, shell(filing), shell("rm -r in rates"))
    assert (run.verified, run.changed) == (None, ["2026/done/a.pdf", "Log.csv", "in/a.pdf"])
    assert {"in/keep.pdf", "rates"} <= set(contents(office.finance))


@pytest.mark.parametrize("place", ["processed/", "done", "rates"])
def test_a_file_that_is_moved_to_a_place_that_is_not_kept_is_put_back(office, place):
    before = contents(make(office.finance, {"inbox/a.csv": "1", "rates": "2"}))
    office.duty(may_change=["inbox/", "done/"], checks='test -z "$(ls inbox)"')
    run = perform(office, shell(f"mkdir processed; mv inbox/a.csv {place}"))
    assert "inbox/a.csv would be lost" in office.server.asked[1].tool_results[0]
    assert (run.verified, contents(office.finance)) == (False, before)


def test_a_link_among_the_files_that_may_change_opens_nothing_else(office):
    make(office.finance, {"ledger": "1", "done/alias": "-> ../ledger"})
    office.duty(may_change="done/", checks="true")
    assert perform(office, shell("echo 2 > done/alias"), write("2", "done/alias")).changed == []


def test_a_released_duty_with_checks_alone_is_told_what_to_add(office):
    office.duty(checks="python3 check.py", protect="*.csv")
    result = office.solver("duty", "run", "reconcile")
    assert (result.status, office.server.asked) == (2, [])
    assert "add one of them, such as produces" in " ".join(result.stderr.split())
    assert "`may_change`" in office.json("inbox")[0]["question"]


def test_a_failing_check_that_is_piped_to_tail_fails(office):
    office.duty(produces="a", checks="sh -c 'echo wrong; exit 1' | tail -1")
    assert perform(office, write("1", "a")).ending == "criteria_not_met"


def test_protect_alone_verifies_nothing(office):
    office.duty(protect="*.csv")
    assert perform(office).verified is None


def test_the_run_says_what_was_shown(office, totals):
    office.server.script(write("5", "total.txt"), "All the books are perfect.")
    result = office.solver("duty", "run", "reconcile")
    assert result.stdout == "All the books are perfect.\n"
    assert "Verified: total.txt was written; 1 check passed." in result.stderr


@pytest.mark.parametrize(
    ("check", "lacks"),
    [
        ("reconcile-books total.txt | tail", "reconcile-books"),
        ("! grpe ERROR total.txt 2>/dev/null", "grpe"),
        ("python3 check.py total.txt", "no_such_module"),
        ("python3 -m no_such_runner", "no_such_runner"),
        ("python3 chekc.py", "chekc.py"),
        ("sh audit.sh", "audit.sh"),
        ("./check.py", "check.py"),
        ("wc -l total.txt && python3 check.py", "no_such_module"),
        ("sh -c 'xmllintt total.txt; exit 1'", "xmllintt"),
        ("if true; then", "syntax"),
    ],
)
def test_a_check_that_cannot_start_goes_to_the_inbox_with_no_repair(office, check, lacks):
    before = contents(make(office.finance, {"check.py": "import no_such_module\n"}))
    office.duty(produces="total.txt", checks=check)
    office.server.script(write("5", "total.txt"), "Done.")
    result = office.solver("duty", "run", "reconcile")
    assert (result.status, len(office.server.asked), contents(office.finance)) == (2, 2, before)
    [notice] = office.json("inbox")
    assert lacks in notice["question"].partition("it lacks ")[2].partition(". ")[0]


@pytest.mark.parametrize("check", ["python3 report.py", "python3 report.py 2>&1 | tail -1"])
def test_what_the_runs_own_script_lacks_is_the_models_to_repair(office, check):
    office.duty(produces="report.py", checks=check)
    wrong, right = write("import no_such_module", "report.py"), write("print()", "report.py")
    assert perform(office, "Done.", wrong, "Done.", right).verified
    assert office.json("inbox") == []


def test_links_and_an_idle_pattern_cost_no_more_than_the_folder_holds(office, monkeypatch):
    (office.finance / "store").mkdir()
    for number in range(200):
        (office.finance / "store" / f"{number}.txt").touch()
        (office.finance / f"link-{number}").symlink_to("store")
    office.duty(protect=["*.xyz", "nothing/*.txt"])
    names, fold = [], permissions._fold
    monkeypatch.setattr(permissions, "_fold", lambda name: names.append(name) or fold(name))
    folder = FolderSnapshot.take(Folder(office.finance), DutySettings())
    found = permissions.Permissions(
        office.workspace, read_duty(office.workspace, "reconcile"), folder
    )
    assert found.idle_patterns == ["*.xyz", "nothing/*.txt"]
    assert [found.why_taken_back(f"link-{number}", None) for number in range(200)] == [None] * 200
    assert len(names) < 20 * len(folder.entries)
