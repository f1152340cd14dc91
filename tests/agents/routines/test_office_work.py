"""Workbooks, packages, encodings, accents and worktrees, through whole runs."""

import re
import shlex
from unicodedata import normalize

import pytest

from solver_dagster.agents.changes import working_copy
from tests.agents.changes.test_workbook_comparison import add_chart, add_rich_text
from tests.agents.changes.trees import contents, make
from tests.agents.routines.office import perform, run_task, shell, write
from tests.agents.routines.test_hidden import git
from tests.agents.tools.books import xlsx
from tests.servers.gemini import Turn, call
from tests.servers.package_index import PackageIndex

FEE = "s.append(['Fee', 5])"


def python(code, options="", then=""):
    """A command that runs `code` with the workbook as `b` and its first sheet as `s`."""
    opening = f"import openpyxl; b = openpyxl.load_workbook('books.xlsx', {options}); s = b.active"
    return "python3 -c " + shlex.quote(f"{opening}; {code}; {then}")


def update(code=FEE, options="", to="books.xlsx"):
    return shell(python(code, options, f"b.save('{to}')"))


@pytest.fixture
def books(office):
    (path := office.finance / "books.xlsx").write_bytes(xlsx())
    return path


def test_a_workbook_is_updated_checked_shown_and_undone(office, books):
    before = books.read_bytes()
    office.duty(produces="books.xlsx", checks=python("assert s['B3'].value == 5"))
    run = perform(office, update())
    assert (run.verified, "without the values of its formulas" in run.remarks[0]) == (True, True)
    assert "load_workbook" in str(office.server.asked[0].body)
    [file] = office.json("duty", "show", "reconcile", "--run", "1")[0]["changes"]["files"]
    assert file["diff"].endswith("@@ March @@\n+A3: Fee\n+B3: 5\n")
    office.solver("duty", "undo", "reconcile")
    assert books.read_bytes() == before


def test_a_check_that_reads_a_formulas_value_is_explained_and_cannot_be_faked(office, books):
    office.duty(
        produces="books.xlsx", checks=python("assert s['C2'].value == 15", "data_only=True")
    )
    run = perform(office, update(), "Done.", update("s['C2'] = 15"))
    assert "finds those cells empty" in office.server.asked[2].texts[-1]
    assert (run.ending, "would lose: the formula in March!C2" in run.text) == (
        "criteria_not_met",
        True,
    )


def test_a_loss_is_repaired_from_the_original(office, books):
    books.write_bytes(xlsx(add_rich_text))
    office.duty()
    run = perform(office, update(), "Done.", call("discard_changes"), update(FEE, "rich_text=True"))
    assert "would lose: formatting within a cell's text" in office.server.asked[2].texts[-1]
    assert run.changed == ["books.xlsx"]


@pytest.mark.parametrize(
    ("keys", "script", "changed"),
    [
        ({}, [update(), call("escalate", question="?")], []),
        ({}, [shell("mkdir old"), update(to="old/books.xlsx"), shell("rm books.xlsx")], []),
        ({}, [shell("echo Fee,5 > books.xlsx")], []),
        ({}, [shell("mkdir old; cp books.xlsx old")], ["old/books.xlsx"]),
        ({}, [shell("mv books.xlsx 2026.xlsx")], ["2026.xlsx", "books.xlsx"]),
        ({"may_replace": "*.XLSX"}, [update()], ["books.xlsx"]),
    ],
    ids=["asked", "moved and changed", "damaged", "copied", "moved", "allowed"],
)
def test_a_chart_is_lost_only_with_leave(office, books, keys, script, changed):
    books.write_bytes(xlsx(add_chart))
    office.duty(formulas=True, **keys)
    assert perform(office, *script).changed == changed


def test_a_workbook_can_be_kept_as_it_was_beside_its_update(office, books):
    office.duty()
    run = perform(office, shell("cp books.xlsx before.xlsx"), update())
    assert run.changed == ["before.xlsx", "books.xlsx"]


def test_a_payee_does_not_become_a_formula(office, books):
    office.duty()
    payee = "s['A3'] = '=HYPERLINK(\"a\")'"
    run = perform(office, update(payee), "Done.", update("s['A3'].data_type = 's'"))
    assert "books.xlsx: March!A3: =HYPERLINK(" in office.server.asked[2].texts[-1]
    assert run.changed == ["books.xlsx"]
    office.duty(formulas=True)
    assert perform(office, update(payee)).changed == ["books.xlsx"]


def test_packages_reach_commands_and_checks_or_the_inbox(office, monkeypatch):
    check = "python3 -c 'import tally'"
    office.duty(packages="tally", produces="total.txt", checks=check)
    with PackageIndex() as index:
        index.use(monkeypatch)
        result = office.solver("duty", "run", "reconcile")
        assert (result.status, office.server.asked) == (2, [])
        assert "`packages` could not be installed (tally)" in office.json("inbox")[0]["question"]
        index.wheel("tally", "print(5)")
        assert perform(office, shell(f"{check} > total.txt")).verified
    assert office.solver("duty", "check", "reconcile").status == 0


def test_an_assumed_encoding_is_in_the_record(office):
    (office.finance / "a.csv").write_bytes("名称,金额".encode("gbk"))
    office.duty()
    manifest = office.manifest(cwds=[str(office.finance)], prompt="Read memory.md")
    manifest.with_name("memory.md").write_bytes(b"Malm\xf6")
    office.solver("allow", office.finance)
    by_duty = perform(office, call("read_file", path="a.csv"))
    office.server.script(call("read_file", path="a.csv"))
    by_task = run_task(office.workspace, "brief", "now")
    [remark] = by_duty.remarks
    assert re.match(r"a\.csv .* windows-1252\. .*`legacy_encoding`", remark)
    assert by_task.remarks[-2:] == [remark.replace("a.csv", "memory.md"), remark]


@pytest.mark.parametrize("copied_files", [0, 500], ids=["overlay", "copy"])
def test_no_tool_and_no_command_makes_a_twin(office, monkeypatch, copied_files):
    monkeypatch.setattr(working_copy, "COPIED_FILES", copied_files)
    typed, stored = (normalize(form, "Finanças/março.csv") for form in ("NFC", "NFD"))
    before = contents(make(office.finance, {stored: "1\n", "new.csv": "2\n"}))
    office.duty(produces=typed, may_change="*.csv")

    def follow_the_hints(asked):
        office.server.responder = lambda _: "Done."
        folder, name = re.findall(r'"\$\(.*\)"', asked.tool_results[-1])
        return shell(f"echo 4 >> {folder}/{name}")

    office.server.responder = follow_the_hints
    run = perform(office, write("3\n", typed), shell(f"mkdir -p Finanças; mv new.csv {typed}"))
    assert "the whole command was undone" in run.remarks[0]
    assert (run.changed, contents(office.finance).keys()) == ([stored], before.keys())
    assert (office.finance / stored).read_text() == "3\n4\n"


def test_a_worktree_has_its_history_or_the_run_names_what_to_allow(office, tmp_path):
    repository = make(tmp_path / "code", {"a": "1", ".env": "hunter2"})
    git(
        repository,
        f"git init -q; git add .; git commit -qm First; git worktree add -q {office.finance}",
    )
    office.manifest(cwds=[str(office.finance)])
    office.duty()
    office.solver("allow", office.finance)
    look = Turn(calls=[("run", {"command": f"git log -p; cat {repository}/a"})])

    def runs():
        office.server.script(look, "Done.")
        yield run_task(office.workspace, "brief", "now"), office.server.asked[-1].tool_results[0]
        yield perform(office, look), office.server.asked[-1].tool_results[0]

    for run, result in runs():
        assert f"`solver allow {repository}`" in "".join(run.remarks)
        assert "First" not in result
    assert "solver allow" in str(office.server.asked[0].body)
    office.solver("allow", repository)
    for run, result in runs():
        assert ("First" in result, "No such file" in result) == (True, True)
        assert ("hunter2" in result, "solver allow" in "".join(run.remarks)) == (False, False)
