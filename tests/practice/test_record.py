from pathlib import Path

import pytest

from solver_dagster.judge.case_runner import wrong_answer
from solver_dagster.judge.results import Judgement
from solver_dagster.judge.suite import Case
from solver_dagster.problems.reply import read_reply
from tests.cli_runner import solver
from tests.servers.leetcode import variant
from tests.world import lamps, lamps_id

ACCEPTED = Judgement(verdict="accepted")
TOO_SLOW = Judgement(verdict="time_limit", failed_on="exam", diagnostics="It took too long.")
MINE = Path("mine.rs")


def wrong_on(line, kind="tiny"):
    return wrong_answer(Case(kind, line, 1), 0)


def summary(*words):
    return solver("progress", "--json", *words).lines[0]


@pytest.fixture
def practise(leetcode, record):
    def note(number, *judgements):
        problem = read_reply(variant(leetcode.replies[number - 1], fromLeetcode=True))
        for draft, judgement in enumerate(judgements):
            record.note_verdict(problem, MINE, f"draft {draft}", judgement)
        return problem

    return note


def test_progress_counts_each_mistake_once_by_list_tag_and_kind(practise, record):
    stub = Judgement(verdict="runtime_error", cases_run=1, failed_on="examples")
    typing_error = Judgement(verdict="compile_error")
    practise(1, stub, typing_error, wrong_on("[[1]]", "example"), ACCEPTED)
    practise(3, wrong_on("[[1]]"), wrong_on("[[1]]"), wrong_on("[[0,1]]"), TOO_SLOW, ACCEPTED)
    practise(4, Judgement(verdict="passed_examples"))
    practise(5, TOO_SLOW, ACCEPTED, wrong_on("[[1]]"))
    record.note_verdict(read_reply(lamps(11)), MINE, "", ACCEPTED)  # It is not LeetCode's 11.

    told = summary("--list", "blind75")
    assert (told["solved"], told["mistakes"]) == (4, {"wrong_answer": 4, "time_limit": 2})
    assert [(it["name"], it["solved"], it["total"]) for it in told["lists"] + told["tags"]] == [
        ("blind75", 3, 75),
        ("Array", 2, 2),
        ("Dynamic Programming", 2, 2),
        ("Graph", 1, 2),
    ]
    assert told["again"] == [lamps_id(3), lamps_id(5)]
    shown = " ".join(solver("progress").stdout.split())
    assert f"not solved yet status mistakes hints {lamps_id(4)} passed_examples" in shown
    assert "time_limit, found by the exam\n  It took too long." in solver("progress", 5).stdout


def test_hints_come_one_at_a_time_and_a_clean_second_go_clears_the_problem(practise, tmp_path):
    solver("start", 1)
    assert solver("hint", 1).stdout == "Hint 1 of 2: Count 1.\n"
    practise(1, ACCEPTED)
    for _ in range(2):
        assert solver("hint", 1).stdout.endswith("1.\nHint 2 of 2: Add.\n")
    assert solver("hint", 3).stdout.startswith("Lamps 3 has no hints.")
    assert (summary()["problems"][0]["hints"], summary()["again"]) == (1, [lamps_id(1)])

    assert f"in {lamps_id(1)}-2\n" in solver("start", "again").stdout
    assert "Add." not in (tmp_path / lamps_id(1) / "PROBLEM.md").read_text()
    practise(1, ACCEPTED)
    assert (summary()["solved"], summary()["again"]) == (1, [])


def test_the_judge_here_cannot_overrule_leetcode_on_the_same_source(practise, record):
    problem = practise(1, ACCEPTED)
    record.note_verdict(problem, MINE, "draft 0", TOO_SLOW, by_leetcode=True)
    practise(1, ACCEPTED)
    assert summary()["solved"] == 0
    practise(1, ACCEPTED, ACCEPTED)
    assert summary()["solved"] == 1


def test_a_damaged_record_is_left_alone_and_stops_nothing(practise, record):
    practise(1, ACCEPTED)
    (damaged := record.folder / f"{lamps_id(3)}.json").write_text('{"id": ')
    started = solver("start", 3)
    assert (started.status, str(damaged) in started.stderr) == (0, True)
    assert (summary()["solved"], damaged.read_text()) == (1, '{"id": ')
