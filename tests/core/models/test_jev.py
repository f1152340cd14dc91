import pytest

from solver_dagster.core.config.models import JevSettings
from solver_dagster.core.errors import BadKey, Unavailable
from solver_dagster.core.models.jev import ChoiceQuestion, Jev, ScoreQuestion
from tests.servers import jev as faults
from tests.servers.jev import MISSING, JevServer
from tests.servers.loopback import DROP, HANG, Response

QUESTIONS = {
    "level": ScoreQuestion("How hard?", ["easy", "medium", "hard"]),
    "route": ChoiceQuestion("Which?", {"small": "when it is small", "large": None}),
}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", faults.KEY)
    with JevServer() as server:
        yield server


def ask(server, **settings):
    jev = Jev(JevSettings(base_url=server.url, retry_pause_seconds=0, **settings))
    return jev.ask({"text": "long enough to be compressed " * 100}, QUESTIONS)


def test_scores_and_choices_come_back_under_their_names(server):
    server.answers = {"level": 2, "route": "large"}
    answers = ask(server)
    assert answers.scores["level"].probabilities == [0, 0.1, 0.9]
    assert answers.scores["level"].score == 1.9
    assert answers.choices["route"].choice == "large"
    assert answers.choices["route"].probabilities == {"small": 0.1, "large": 0.9}
    assert (answers.model, answers.usage.total) == (faults.MODEL, 723)
    assert server.requests[0].json["model"] == "jev-latest"


@pytest.mark.parametrize(
    "answers",
    [
        {"level": MISSING},
        {"route": MISSING},
        {"level": {"score": 9.0}},
        {"level": {"score": -0.1}},
        {"level": {"score": float("nan")}},
        {"level": {"score": "high"}},
        {"level": {"confidence": 7.0}},
        {"level": {"probabilities": {"0": 0.2}}},
        {"level": {"probabilities": {"0": 1.5, "1": -0.5}}},
        {"level": {"probabilities": {"5": 1.0}}},
        {"route": "medium"},
    ],
    ids=str,
)
def test_an_impossible_answer_is_refused(server, answers):
    server.answers = answers
    with pytest.raises(Unavailable) as failure:
        ask(server)
    assert failure.value.reason == "jev_bad_answer"


@pytest.mark.parametrize("fault", [faults.RATE_LIMITED, faults.OVERLOADED, DROP])
def test_a_passing_fault_is_retried_within_bounds(server, fault):
    server.faults.extend([fault] * 4)
    with pytest.raises(Unavailable):
        ask(server)
    assert len(server.requests) == 3
    assert ask(server).model == faults.MODEL


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (faults.UNPROCESSABLE, "jev_rejected"),
        (Response(429, {}, {"Retry-After": "600"}), "rate_limited"),
        (Response(200, "<html>"), "jev_bad_answer"),
        (Response(200, b"[" * 100_000), "jev_bad_answer"),
        (Response(200, b"\xff\xfe"), "jev_bad_answer"),
    ],
)
def test_a_lasting_fault_is_not_retried(server, fault, reason):
    server.faults.append(fault)
    with pytest.raises(Unavailable) as failure:
        ask(server)
    assert (failure.value.reason, len(server.requests)) == (reason, 1)


def test_a_hanging_server_is_given_up_on(server):
    server.faults.append(HANG)
    with pytest.raises(Unavailable, match="Jev did not answer"):
        ask(server, timeout_seconds=0.1, retries=0)


def test_a_refused_key(server, monkeypatch):
    server.faults.append(faults.FORBIDDEN)
    monkeypatch.setenv("TYPESAFE_API_KEY", "a-wrong-key")
    for status in (403, 401):
        with pytest.raises(BadKey, match=f"{status}.*check TYPESAFE_API_KEY"):
            ask(server)
