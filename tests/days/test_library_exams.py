"""Which commands use the library's exam, and what they say of it.

The library here holds one exam, for the first of the lamps problems.
"""

import json

import pytest

from solver_dagster.days.publishing import layout
from solver_dagster.judge import library
from tests.cli_runner import solver
from tests.days.test_recheck import SHORT_SIGHTED, exam_wrong_on_long_rows, page, publish, verify
from tests.world import EXAM, RIGHT, lamps, lamps_id

SIGNATURE = "# Signature: (i32[]) -> i32\n"
SHIPPED = SIGNATURE + EXAM
ON_THE_PAGE = "an exam from solver-dagster's library of model-written exams"


@pytest.fixture(autouse=True)
def exam_file(tmp_path, monkeypatch):
    monkeypatch.setattr(library, "FOLDER", tmp_path)
    (path := tmp_path / "0001-lamps-1.py").write_text(SHIPPED)
    return path


@pytest.fixture
def solution(tmp_path):
    (path := tmp_path / "solution.rs").write_text(SHORT_SIGHTED)
    return path


def evidence(world):
    return json.loads(world.remote.read(layout.evidence_path(lamps_id(1))))


def test_a_day_costs_one_request(world):
    assert (world.run()[0], world.requests) == (0, ["solution"])
    assert evidence(world)["exam_model"] == library.AUTHOR
    assert world.remote.read(layout.exam_path(lamps_id(1))) == SHIPPED
    assert ON_THE_PAGE in page(world)


def test_a_day_does_not_take_the_librarys_word_against_an_attempt(world, exam_file):
    exam_file.write_text(SIGNATURE + exam_wrong_on_long_rows())
    assert (world.run()[0], world.requests) == (0, ["solution", "exam"])
    assert evidence(world)["second_opinion"] == "overruled"
    assert ON_THE_PAGE not in page(world)


def test_verify_and_submit_need_no_key(world, solution):
    publish(world, SHORT_SIGHTED)
    world.env.clear()
    assert verify(world, "--all") == (1, ["wrong_answer"])
    assert (ON_THE_PAGE in page(world), "no key with which to ask" in page(world)) == (True, True)
    solution.write_text(RIGHT)
    assert world.solver("submit", "1", solution, "--replace").status == 0
    assert (evidence(world)["exam_model"], world.requests) == (library.AUTHOR, [])


def test_it_is_the_blind_witness_for_a_repair_that_obeyed_a_wrong_exam(world):
    repaired = {"attempts": [{"number": 1, "verdict": "wrong_answer", "failed_gate": "judge"}]}
    files = {
        layout.evidence_path(lamps_id(1)): json.dumps(repaired),
        layout.exam_path(lamps_id(1)): EXAM.replace("lamps.count(1)", "lamps[:7].count(1)"),
    }
    publish(world, SHORT_SIGHTED, **files)
    world.env.clear()
    assert verify(world) == (1, ["wrong_answer"])
    assert world.remote.read(layout.exam_path(lamps_id(1))) == SHIPPED


def test_a_new_exam_is_asked_for_and_then_goes_before_the_librarys(world, solution):
    def author(*options):
        [verdict] = world.solver("judge", "1", solution, "--json", *options).lines
        return verdict["expected_from"]["model"]

    assert (author(), world.requests) == (library.AUTHOR, [])
    assert author("--new-exam") == author() != library.AUTHOR
    assert world.requests == ["exam"]


@pytest.mark.parametrize(
    ("source", "verdict", "said"),
    [
        (SHIPPED, "wrong_answer", "The expected answer is from the library's exam"),
        (SHIPPED.replace("-> i32", "-> i64"), "passed_examples", "is for another signature"),
        (SHIPPED.replace("count(1)", "count(0)"), "passed_examples", "does not fit: On example 1"),
    ],
    ids=["fits", "signature", "examples"],
)
def test_with_no_workspace_it_is_used_if_it_fits(
    exam_file, solution, monkeypatch, source, verdict, said
):
    monkeypatch.chdir(solution.parent)
    exam_file.write_text(source)
    solution.with_name("problem.json").write_text(json.dumps(lamps(1)))
    result = solver("judge", "problem.json", solution)
    assert (f": {verdict} (" in result.stdout, said in result.stdout + result.stderr) == (True,) * 2
