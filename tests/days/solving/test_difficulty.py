import pytest

from solver_dagster.core.config.models import JevSettings
from solver_dagster.days.solving.difficulty import Assessment, assess
from solver_dagster.problems.problem import Problem
from tests.servers.jev import KEY, MODEL, OVERLOADED, JevServer

PROBLEM = Problem(
    id="999-count-lit-lamps",
    number=999,
    slug="count-lit-lamps",
    title="Count Lit Lamps",
    difficulty="easy",
    statement="Count the lamps that are lit.",
)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    with JevServer(algorithmic_difficulty=3) as server:
        yield server


def assess_with(server):
    return assess(PROBLEM, JevSettings(base_url=server.url, retries=0))


def test_jevs_opinion_is_kept_apart_from_leetcodes_label(server):
    assessment = Assessment.model_validate_json(assess_with(server).model_dump_json())

    assert (assessment.available, assessment.score, assessment.band) == (True, 3.1, "hard")
    assert server.requests[0].json["state"] == {
        "title": PROBLEM.title,
        "statement": PROBLEM.statement,
    }
    document = assessment.document()
    assert (document["leetcode_difficulty"], document["model"]) == ("easy", MODEL)
    assert document["ai_difficulty"]["dominant_level"] == "hard"
    assert document["ai_difficulty"]["probabilities"] == {
        "0": 0,
        "1": 0,
        "2": 0,
        "3": 0.9,
        "4": 0.1,
    }
    assert [level["index"] for level in document["question"]["levels"]] == [0, 1, 2, 3, 4]


def test_with_no_key_the_record_says_so(server, monkeypatch):
    monkeypatch.delenv("TYPESAFE_API_KEY")
    assessment = assess_with(server)
    assert (assessment.available, assessment.band, server.requests) == (False, None, [])
    assert assessment.document()["ai_difficulty"] is None
    assert assessment.document()["unavailable"] == "TYPESAFE_API_KEY is not set"


def test_with_jev_down_or_wrong_the_record_says_so(server):
    server.faults.append(OVERLOADED)
    assert "Jev is unavailable" in assess_with(server).why_not
    server.answers["algorithmic_difficulty"] = {"score": 9.0}
    assert "outside 0 to 4" in assess_with(server).why_not
