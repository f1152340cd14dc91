"""One conversation writes the test, and another makes the change."""

import pytest

from tests.agents.tickets.desk import BRANCH, BROKEN, KEY, MENDED, NO_TEST, write
from tests.servers.chat import call

OWN, BLIND = "test_basket.py", "test_ticket.py"
TEST = "from src.basket import total\n\nassert total([2, 3]) == 5\n"
WRITE_TEST = (write(TEST, BLIND), "Two and three make five.")
FIX = (write(MENDED), "The first price was left out.")


@pytest.fixture
def desk(desk):
    """Its checks pass, since no test shows the bug yet."""
    desk.remote.commit({OWN: "from src.basket import total\n\nassert total([0, 3]) == 3\n"})
    check = 'for test in test_*.py; do python3 -S "$test"; done'
    desk.configure_project(paths=["src/", "test_*.py", "*.md"], checks=[check])
    return desk


def test_the_test_comes_first_and_cannot_be_changed(desk):
    loosen = call("run", command=f"echo > {BLIND}; touch out.txt")
    desk.model.script(*WRITE_TEST, write("", BLIND), loosen, "Done.", *FIX)
    record = desk.take()

    assert (record.outcome, record.proof_kind, record.attempts) == ("proposed", "new_tests", 2)
    assert desk.remote.changed("main", BRANCH) == {BLIND, "src/basket.py"}
    assert desk.remote.read(BLIND, BRANCH) == TEST
    first, last = desk.model.asked[0], desk.model.asked[-1]
    assert ("no_test" in first.tools, "no_test" in last.tools) == (True, False)
    assert "+assert total([2, 3]) == 5" in last.texts[0]
    assert "cannot change" in last.tool_results[0]
    assert f"put back in {BLIND}" in last.texts[-1]

    body = desk.github.pulls[0].body
    assert body.startswith("## Proof\n\nWith a test that was written before the change")
    assert "outside `paths`: out.txt" in body
    assert record.proof in desk.comments[0]
    shown = desk.solver("ticket", "show", KEY).stdout
    assert shown.index("You are a tester") < shown.index("You are a programmer")


def test_a_test_that_does_not_fail_gets_one_repair(desk):
    pinning = write(TEST.replace("5", "3"), BLIND)
    desk.model.script(pinning, "Done.", pinning, "Done.")
    record = desk.take()

    assert (record.reason, record.attempts, len(desk.model.asked)) == ("unproven", 0, 4)
    assert "The checks pass with the new tests" in desk.model.asked[-1].texts[-1]
    desk.assert_nothing_delivered()


def test_a_disputed_test_is_handed_off_with_both_sides(desk):
    wrong = write(TEST.replace("5", "6"), BLIND)
    desk.model.script(wrong, "They multiply.", call("dispute_test", why="The ticket says 5."))

    assert desk.take().reason == "test_disputed"
    for side in ("The ticket says 5.", "They multiply.", "total([2, 3]) == 6"):
        assert side in desk.comments[0]


def test_a_forbidden_change_is_taken_back_and_repaired(desk):
    desk.model.script(*WRITE_TEST, write("", ".gitignore"), *FIX, "Only the total now.")

    assert desk.take().attempts == 2
    assert "taken back: '.gitignore' is outside" in desk.model.asked[-1].texts[-1]
    assert desk.remote.changed("main", BRANCH) == {BLIND, "src/basket.py"}


def test_edits_to_existing_tests_lead_the_pull_request(desk):
    desk.remote.commit({OWN: TEST.replace("5", "3")})
    desk.model.script(*WRITE_TEST, write(TEST, OWN), *FIX)

    assert desk.take().proof_kind == "updated_tests"
    edits, _, _ = desk.github.pulls[0].body.partition("## Proof")
    assert edits.startswith("## Edits to existing tests")
    assert ("-assert total([2, 3]) == 3" in edits, BLIND in edits) == (True, False)


def test_tests_can_be_folded_together(desk):
    desk.remote.commit({OWN: "assert 1 < 2\nassert 2 < 3\n"})
    desk.model.script(NO_TEST, write("for n in (1, 2):\n    assert n < n + 1\n", OWN), "Folded.")

    assert desk.take().proof_kind == "tests_only"
    assert desk.github.pulls[0].body.startswith("## Edits to existing tests")


def test_code_with_no_test_is_sent_back_and_then_handed_off(desk):
    desk.configure(tickets={"attempts": 2})
    desk.model.script(NO_TEST, write(TEST, BLIND), *FIX, "Done.")
    record = desk.take()

    assert (record.outcome, record.reason, record.proof) == ("handed_off", "unproven", None)
    assert "no test fails without that" in desk.model.asked[-1].texts[-1]


def test_proof_can_be_waived_and_the_pull_request_says_so(desk):
    desk.configure_project(require_proof=False)
    desk.model.script("I cannot.", "I still cannot.", *FIX)
    record = desk.take()

    assert (record.outcome, record.proof) == ("proposed", None)
    assert desk.github.pulls[0].body.startswith("## Proof\n\nNone, and `require_proof` is off.")


def test_no_model_is_sent_to_stub_a_missing_package(desk):
    desk.remote.commit({"src/basket.py": f"import stripe\n{BROKEN}"})
    record = desk.take()

    assert (record.outcome, record.reason) == ("handed_off", "check_cannot_start")
    assert ("lacks stripe" in desk.comments[0], desk.model.asked) == (True, [])
    checked = desk.solver("ticket", "check", "eng")
    assert (checked.status, "lacks stripe" in checked.stdout) == (1, True)
    [line] = [it for it in desk.solver("doctor").stdout.splitlines() if "lacks stripe" in it]
    assert line.startswith("MEND  tickets")


def test_a_missing_module_of_the_repository_can_be_written(desk):
    desk.remote.commit({BLIND: "from src.tax import RATE\n\nassert RATE == 20\n"})
    desk.model.script(NO_TEST, write("RATE = 20\n", "src/tax.py"), "Added.")
    assert desk.take().proof_kind == "checks_fixed"
