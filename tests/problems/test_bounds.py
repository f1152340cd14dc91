"""Constraints as statements write them, and the ranges that are read from them."""

from math import inf

import pytest

from solver_dagster.problems.bounds import read_bounds
from tests.judge.made_up import TREE, constrained, snippet

GRID = "f(grid: Vec<Vec<i32>>, max_steps: i32) -> i32"
STORE = """struct Store {}
impl Store {
    fn new(size: i32) -> Self {}
    fn put(&self, key: i32, word: String) {}
}"""


def bounds(stub, args, *constraints, task=""):
    made = constrained(
        stub if "impl" in stub else snippet(stub), constraints, (*args, 0), task=task
    )
    return read_bounds(made, made.interface)


def ranges(*arguments, **options):
    read = bounds(*arguments, **options)
    return {str(quantity): read.ranges[quantity] for quantity in read.quantities}


@pytest.mark.parametrize(
    ("constraints", "expected"),
    [
        (["`-2^31 <= maxSteps <= 2^31 - 1`"], {"max_steps": (-(2**31), 2**31 - 1)}),
        (["`0 < maxSteps < 5 * 10^4`"], {"max_steps": (1, 49_999)}),
        (["`1 <= maxSteps <= 5 x 10^4`"], {"max_steps": (1, 50_000)}),
        (["1 ≤ maxSteps ≤ 10,000."], {"max_steps": (1, 10_000)}),
        (["`grid[i][j]` is **either** `0` or `1`."], {"grid[i][j]": (0, 1)}),
        (["`0 <= sum(grid[i][j]) <= 50`"], {"sum(grid[i][j])": (0, 50)}),
        (
            ["`m == grid.length`", "`n == grid[0].length`", "`1 <= m, n`", "`m * n <= 100`"],
            {"grid.length": (1, 100), "grid[i].length": (1, 100)},
        ),
        (
            ["`1 <= maxSteps <= grid.length <= 9`"],
            {"max_steps": (1, 9), "grid.length": (1, 9)},
        ),
        (["`1 <= n <= 4`", "`grid.length == 2n - 1`"], {"grid.length": (1, 7)}),
        (
            ["`grid[i] = [a_i, b_i]`", "`0 <= a_i < b_i <= 20`"],
            {"grid[i][0]": (0, 19), "grid[i][1]": (1, 20)},
        ),
        (["`maxSteps == 1 or maxSteps > 7`", "`2 <= grid.length`", "`9^9^9^9 > maxSteps`"], {}),
    ],
)
def test_what_is_read(constraints, expected):
    assert ranges(GRID, [[[0, 1]], 1], *constraints) == expected


def test_a_letter_that_the_prose_gives_to_a_length():
    task = "You are given `grid` of length `n`."
    assert ranges(GRID, [[[0]], 1], "`1 <= n <= 8`", task=task) == {"grid.length": (1, 8)}


def test_a_constraint_that_names_one_tree_leaves_the_other_alone():
    constraints = [
        "The number of nodes in `oak` is in the range `[1, 50]`.",
        "The number of nodes in `youngElm` is in the range `[1, 7]`.",
        "`0 <= oak.val <= 9`",
    ]
    assert ranges(f"f(oak: {TREE}, young_elm: {TREE}) -> i32", [[1], [1]], *constraints) == {
        "oak.length": (1, 50),
        "young_elm.length": (1, 7),
        "oak[i]": (0, 9),
    }


def test_nodes_and_calls():
    nodes = "The number of nodes in the tree is in the range `[1, 10^4]`."
    assert ranges(f"f(root: {TREE}) -> i32", [[1]], nodes, "`0 <= Node.val <= 9`") == {
        "root.length": (1, 10_000),
        "root[i]": (0, 9),
    }
    constraints = ["`0 <= key < size <= 5`", "`word.length <= 3`", "At most `99` calls are made."]
    assert ranges(STORE, [["Store", "put"], [[2], [0, "a"]]], *constraints) == {
        "key": (0, 4),
        "size": (1, 5),
        "word.length": (0, 3),
        "the number of calls": (0, 99),
    }


def test_an_input_is_held_to_bounds_between_its_arguments():
    read = bounds(GRID, [[[0]], 1], "`0 <= grid[i][j] < maxSteps <= 5`", "All are distinct.")

    def breach(*args):
        return read.breach(read.layout.extents(read.quantities, read.layout.named(args)))

    assert breach([[0, 2]], 3) is None
    assert breach([[0, 3]], 3) == "it breaks the constraint on `grid[i][j]` and `max_steps`"
    assert breach([[0]], 6) == "`max_steps` is 6, outside its bounds"
    assert read.unread == ("all are distinct",)
    assert all(high < inf for _, high in read.ranges.values())
