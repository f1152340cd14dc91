"""No cell that a spreadsheet would run is added to a table."""

import pytest

from solver_dagster.agents.changes.change_set import ChangeSet, PathChange
from solver_dagster.agents.changes.formulas import added_formulas
from tests.agents.changes.trees import make
from tests.agents.routines.office import perform, shell, write
from tests.servers.gemini import call

LINK = 'payee,amount\n"=HYPERLINK(""http://example.com"")",-12.50\n'


def formulas_in(folder, text, encoding="utf-8", name="a.csv"):
    (make(folder / "new", {}) / name).write_text(text, encoding=encoding, newline="")
    changes = ChangeSet(folder, folder)
    changes.changes[name] = PathChange(old=None, new="new")
    return [cell for _, cell in added_formulas(changes, lambda _: False)]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "cell",
    [
        *("=1+1", "@SUM(A1:A2)", "+cmd|' /C calc'!A0", "-2+3", "-A1", "--A1", " =A1", "\t=A1"),
        *("\uff1dA1", "\u200b=A1", "Rent;=A1", "Rent,@SUM(A1)", "Rent\n=A1", "-1e3+A1"),
    ],
)
def test_a_formula_is_found(tmp_path, delimiter, cell):
    assert formulas_in(tmp_path, f'a{delimiter}b\r\n1{delimiter}"{cell}"\r\n') == [cell]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "cell",
    [
        *("-12.50", "+3", "-1,234.50", "-1\u202f234,50 €", "-£12", "-12.50 EUR", "-5%", "-1e-5"),
        *("-12,50 zł", "-500円", "-CHF 12.50", "-R$ 10,00", "-3°C", "+02:00"),
        *("-", "---", "'=A1", "a=b", "me@example.com", "Paid, - see note (March)", "+44 20 7946"),
    ],
)
def test_numbers_and_text_are_not(tmp_path, delimiter, cell):
    rows = [("a", "b", "c"), ("-1", f'"{cell}"', "Rent")]
    assert formulas_in(tmp_path, "\n".join(map(delimiter.join, rows))) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_is_read_as_it_was_saved(tmp_path, encoding):
    text = "=A1;b\r\n\r\n-2\xa0000,50\xa0€;Rent, March\r\n-£3;@B2\r\n"
    assert formulas_in(tmp_path, text, encoding, "A.CSV") == ["=A1", "@B2"]


def test_a_formula_goes_back_for_repair(office):
    office.duty()
    mended = LINK.replace("=", "'=")
    run = perform(office, write(LINK), "Done.", write(mended))
    assert "differences.csv: =HYPERLINK(" in office.server.asked[2].texts[-1]
    assert (run.ending, (office.finance / "differences.csv").read_text()) == ("finished", mended)


@pytest.mark.parametrize(
    ("last", "ending"),
    [("Done.", "criteria_not_met"), (call("escalate", question="?"), "escalated")],
)
def test_no_ending_lets_one_through(office, last, ending):
    make(office.finance, {"statement.csv": LINK})
    office.duty()
    run = perform(office, shell("tail -1 statement.csv > list.csv; rm statement.csv"), last)
    assert (run.ending, run.changed) == (ending, [])


def test_a_persons_own_formulas_can_stay_and_move(office):
    make(office.finance, {"a.csv": LINK, "b.csv": LINK, "d.csv": LINK + "Rent,1"})
    office.duty()
    run = perform(office, shell("echo Rent,+3 >> a.csv; mv b.csv c.csv; mkdir old; cp d.csv old"))
    assert run.changed == ["a.csv", "b.csv", "c.csv", "old/d.csv"]


def test_a_duty_can_be_allowed_to_write_them(office):
    office.duty(formulas=True)
    assert perform(office, write(LINK)).changed == ["differences.csv"]
