import pytest

from solver_dagster.problems.problem import AnswerRule
from tests.problems.pages import function, read

NUMBER, FLAT, NESTED = ("i32", "1"), ("Vec<i32>", "[1,2]"), ("Vec<Vec<i32>>", "[[1,2]]")


def rule(answer, task, remark=""):
    rust_type, output = answer
    stub = function(f"f(n: i32) -> {rust_type}")
    return read(stub, ("n = 1", output), task=task, remark=remark).answer_rule


@pytest.mark.parametrize(
    ("answer", "task", "depths"),
    [
        (FLAT, "Return the lit lamps in <b>any order</b>.", (0,)),
        (FLAT, "The order of the returned lamps doesn't matter.", (0,)),
        (FLAT, "Return all lamps that flicker.", (0,)),
        (FLAT, "Return all lamps that flicker. They must be sorted.", ()),
        (FLAT, "Return all the answers to the queries.", ()),
        (FLAT, "You may light the lamps in any order. Return the times.", ()),
        (FLAT, "Return the best row you get by moving lamps in any order.", ()),
        (FLAT, "The lamps are listed in no particular order. Return their heights.", ()),
        (NUMBER, "Return the cost of lighting them in any order.", ()),
        (NESTED, "Return the walks past the lamps, in any order.", (0,)),
        (NESTED, "Return the subsets of lamps that suffice, in any order.", (0, 1)),
        (NESTED, "Group the lamps together by height. Return the answer in any order.", (0, 1)),
        (
            NESTED,
            "Return the rows. The rows, and the lamps within each, may be in any order.",
            (0, 1),
        ),
        (NESTED, "Return two rows. The numbers in each row may be in any order.", (1,)),
    ],
)
def test_order_is_free_only_where_it_is_said_of_the_answer(answer, task, depths):
    assert rule(answer, task) == AnswerRule(unordered_depths=depths)


@pytest.mark.parametrize(
    ("answer", "task", "remark", "several"),
    [
        (NUMBER, "Return any lamp that is lit.", "", True),
        (NUMBER, "Should several lamps be brightest, return one of them.", "", True),
        (NUMBER, "With several answers, return the leftmost.", "", False),
        (NUMBER, "Any answer within a thousandth will be accepted.", "", False),
        (NUMBER, "Return the cost of any cheapest walk.", "", False),
        (NUMBER, "Return the cost.", "Lighting [2,3] is also a valid solution.", False),
        (NUMBER, "Return a lit lamp.", "Lamp 2 is also accepted.", True),
        (FLAT, "Return the lamps in any order that keeps the street lit.", "", True),
        (FLAT, "Construct any row of lamps with no dark gap.", "", True),
        (FLAT, "Find any two dark lamps and join them. Return the final row.", "", False),
        (FLAT, "Return a row.", "[2,1] is also a valid answer.", True),
        (FLAT, "Return the lamps in any order.", "[2,1] is also accepted.", False),
        (FLAT, "Return the lamps in any order.", "[3,1] is also accepted.", True),
    ],
)
def test_several_answers_are_told_from_a_tie_break(answer, task, remark, several):
    assert rule(answer, task, remark).several_answers is several


def test_a_free_order_in_one_method_is_left_to_an_exam():
    stub = "impl Row { fn new() -> Self {} fn lit(&self) -> Vec<i32> {} }"
    shown = ('["Row","lit"]\n[[],[]]', "[null,[]]")
    problem = read(stub, shown, task="lit() returns the lit lamps in any order.")
    assert problem.answer_rule == AnswerRule(several_answers=True)
