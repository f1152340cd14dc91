import pytest

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.practice.lists import bundled_names, read_list
from solver_dagster.practice.picking import Wanted, pick
from tests.cli_runner import solver
from tests.world import lamps_id


@pytest.fixture
def picks(leetcode, record, tmp_path):
    """The numbers that are picked and started, one after the other, until none is left."""

    def all_of_them(how, lists=(), difficulties=(), tags=()):
        numbers, wanted = [], Wanted.read(lists, difficulties, tags)
        with pytest.raises(BadInput, match="is left to start"):
            for _ in range(9):
                record.note_start(problem := pick(Workspace.at(tmp_path), record, how, wanted))
                numbers.append(problem.number)
        return numbers

    return all_of_them


@pytest.mark.parametrize(
    ("difficulties", "tags", "numbers"),
    [
        ([], [], [1, 3, 4, 5]),
        (["Medium"], [], [3, 5]),
        (["easy, hard"], [], [1, 4]),
        ([], ["graphs"], [4, 5]),
        ([], ["DP", "Graph"], [5]),
        (["hard"], ["Dynamic Programming"], []),
    ],
)
def test_next_goes_through_the_free_problems_that_fit(picks, difficulties, tags, numbers):
    assert picks("next", [], difficulties, tags) == numbers


def test_random_leaves_none_out_and_repeats_none(picks):
    assert sorted(picks("random")) == [1, 3, 4, 5]


def test_a_list_gives_the_order_and_what_cannot_be_judged_is_passed_over(picks, tmp_path, caplog):
    (tmp_path / "mine.txt").write_text("2 99 5 4 1 3")
    assert picks("next", ["mine.txt"], ["medium"]) == [5, 3]
    assert picks("next", ["mine.txt"]) == [4, 1]
    assert caplog.text.count("problem 2: it is only for paid accounts") == 3  # First, and at ends.


def test_each_project_is_made_beside_the_last(leetcode, tmp_path, monkeypatch):
    leetcode.dailies[clock.today()] = "lamps-4"
    assert solver("start", "daily").status == 0
    monkeypatch.chdir(tmp_path / lamps_id(4) / "src")
    assert f"cd ../../{lamps_id(5)} " in solver("start", "next", "--tag", "graph").stdout
    assert solver("start", "Lamps", "3").status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == [lamps_id(n) for n in (3, 4, 5)]
    assert "\nGraph, Dynamic Programming\n" in (tmp_path / lamps_id(5) / "PROBLEM.md").read_text()


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        ("next --tag grpah", "meant to be graph"),
        ("next --difficulty simple", "easy, medium or hard"),
        ("random --list blind76", "none of the lists blind75"),
        ("daily --difficulty easy", "takes no list or filter"),
        ("1 --tag array", "are for `next`"),
        ("again", "no problem is worth doing again"),
        ("lamsp 3", "one of these:\n  3. Lamps 3"),
    ],
)
def test_what_cannot_be_picked_says_why(leetcode, tmp_path, words, fault):
    result = solver("start", *words.split())
    assert (result.status, fault in result.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_each_bundled_list_has_as_many_problems_as_its_name_says():
    assert {name: len(read_list(name)) for name in bundled_names()} == {
        "blind75": 75,
        "grind75": 75,
        "neetcode150": 150,
    }
    assert read_list("Blind 75") == read_list("blind75")


@pytest.mark.parametrize(
    "text",
    [
        "20\n15\n16\n17",
        "\ufeff# Week 1\r\n20 # again\r\n\r\n#15, 16; 17, 20\r\n",
        "[20, 15-17]",
        'My list\n\nTitle;Problem ID;Rate\n"A;\nB";20.0;49\n3Sum;"15";1\nC;16\n;;\nD; 17\n',
        "| # | Title |\n| --- | --- |\n| 20 | A |\n| 15 | B |\n| 16 | C |\n| 17 | D |",
        "My list\n20,A\n15\tB\n16;C\n17: D",
        "## Stacks\n- [x] 20. Valid 2\n- [ ] 15) 3Sum\n* 16 C\n17.d",
    ],
)
def test_a_list_as_people_keep_it(tmp_path, text):
    (tmp_path / "list").write_bytes(text.encode())
    assert read_list(str(tmp_path / "list")) == [20, 15, 16, 17]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("20\n3Sum", "line 2: `3Sum`"),
        ("1. Two Sum\n2. Contains Duplicate", "counts its lines"),
        ("1. 217\n2. 242", "counts its lines"),
        ("id,title\nn/a,A\n20,B", "line 2: `n/a`"),
        ("9-3", "no problem's number or range"),
        ("two-sum", "has no problem's number"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(tmp_path, text, fault):
    (tmp_path / "list").write_text(text)
    with pytest.raises(BadInput, match=fault):
        read_list(str(tmp_path / "list"))
