import pytest

from solver_dagster.problems import samples
from solver_dagster.problems.interface import ValueType
from solver_dagster.problems.values import fits, misfit
from tests.problems.pages import TREE, function, read


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("i32", [-(2**31), 2**31 - 1], [2**31, -(2**31) - 1, True, 1.0, "1", None]),
        ("i64", [2**63 - 1], [2**63]),
        ("u32", [0, 2**32 - 1], [-1, 2**32]),
        ("f64", [1, -0.5], [float("nan"), float("inf"), 10**400, True]),
        ("bool", [False], [0]),
        ("char", ["🙂"], ["", "ab", "\ud800"]),
        ("string", ["", "é"], ["a\udc00", ["a"]]),
        ("list", [[], [1, 2]], [[None], [2**31], None]),
        ("tree", [[], [1, None, 2, 3], [1, None, None]], [[None, 1], [1, None, None, 2], [[1]]]),
    ],
)
def test_a_type_takes_exactly_its_values(kind, good, bad):
    scalar = ValueType(kind=kind)
    vector = ValueType(kind="vec", item=scalar)
    assert [value for value in good + bad if fits(value, scalar)] == good
    assert fits(good, vector)
    assert not any(fits([*good, value], vector) for value in bad)


@pytest.mark.parametrize(
    ("name", "args", "fault"),
    [
        ("count-lit-lamps", [[1], 2], "1 arguments (lamps)"),
        ("count-lit-lamps", [[1.5]], "`lamps` does not fit Vec<i32>"),
        ("run-a-cloakroom", [["Cloakroom"]], "two lists"),
        ("run-a-cloakroom", [["Cloakroom"], []], "1 calls but 0"),
        ("run-a-cloakroom", [["release"], [[1]]], "first call must be Cloakroom"),
        ("run-a-cloakroom", [["Cloakroom", []], [[1], []]], "hangCoat, ownerAt, release"),
        ("run-a-cloakroom", [["Cloakroom", "release"], [[1], ["a"]]], "call 2 (release): `hook`"),
    ],
)
def test_a_misfit_is_named(name, args, fault):
    assert fault in misfit(args, samples.problem(name).interface)


def test_a_node_must_be_in_the_tree():
    stub = function(f"f(root: {TREE}, at: {TREE}) -> i32")
    interface = read(stub, ("root = [4,2], at = 2", "1")).interface
    assert misfit([[4, 2], 4], interface) is None
    assert "no node" in misfit([[4, 2], 3], interface)
