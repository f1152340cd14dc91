import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver_dagster.judge.preview import preview
from solver_dagster.problems.comparison import normal_form, same
from solver_dagster.problems.stub import read_stub
from tests.judge.made_up import TREE, snippet


@pytest.mark.parametrize(
    ("expected", "got", "depths", "is_same"),
    [
        (0.0, 9e-6, (), True),
        (0.0, 2e-5, (), False),
        (1e9, 1e9 + 9000, (), True),
        (1e9, 1e9 + 11000, (), False),
        (1.0, "NaN", (), False),
        (10**17, 10**17 + 1, (), False),
        ([1, 2], [2, 1], (), False),
        ([1, 2], [2, 1], (0,), True),
        ([1, 1, 2], [1, 2, 2], (0,), False),
        ([1, 2], [1, 2, 2], (0,), False),
        ([[1, 2], [3]], [[3], [1, 2]], (0,), True),
        ([[1, 2], [3]], [[3], [2, 1]], (0,), False),
        ([[1, 2], [3]], [[2, 1], [3]], (1,), True),
        ([[1, 2], [3]], [[3], [1, 2]], (1,), False),
        ([[1, 4], [2, 3]], [[3, 2], [4, 1]], (0, 1), True),
        ([[1, None, 2], [1, 2]], [[1, 2], [1, None, 2]], (0,), True),
        ([9.999999, 10.5], [10.5, 10.000001], (0,), True),
    ],
)
def test_same(expected, got, depths, is_same):
    assert same(expected, got, depths) is is_same


@given(rows=st.lists(st.lists(st.integers())), rng=st.randoms())
def test_no_shuffle_matters_where_every_order_is_free(rows, rng):
    shuffled = rng.sample([rng.sample(row, len(row)) for row in rows], len(rows))
    assert same(rows, shuffled, (0, 1))
    assert not same(rows, [*shuffled, []], (0, 1))


def test_gaps_after_a_tree_do_not_count():
    interface = read_stub(snippet(f"grow() -> Vec<{TREE}>"))
    assert normal_form([[1, None, 2, None, None], [None]], [], interface) == [[1, None, 2], []]


def test_a_whole_number_is_compared_as_a_float_where_one_is_returned():
    assert same(normal_form(2, [], read_stub(snippet("mean() -> f64"))), 2.000001)


def test_a_preview_is_short_and_cannot_steer_a_terminal():
    assert len(preview(list(range(100_000)), 100)) < 150
    assert preview("\x1b[2J\x9b\u202eé") == '"\\u001b[2J\\u009b\\u202eé"'
