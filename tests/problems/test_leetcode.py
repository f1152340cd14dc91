from datetime import date, timedelta

import pytest

from solver_dagster.core import clock
from solver_dagster.core.config.settings import LeetCodeSettings
from solver_dagster.core.errors import BadInput, Unavailable
from solver_dagster.problems import samples
from solver_dagster.problems.leetcode import LeetCode
from tests.servers.leetcode import (
    CHANGED_SCHEMA,
    CLOUDFLARE,
    CSRF,
    TOO_FAST,
    paid,
    variant,
    without_rust,
)
from tests.servers.loopback import DROP, HANG, Response

LAMPS = "count-lit-lamps"
REPLY = samples.reply(LAMPS)


def numbered(numbers):
    return [variant(REPLY, questionFrontendId=str(n), titleSlug=f"lamps-{n}") for n in numbers]


def test_a_question_is_read_like_its_saved_reply(leetcode):
    origin = {"url": f"https://leetcode.com/problems/{LAMPS}/", "from_leetcode": True}
    assert leetcode.question(LAMPS) == samples.problem(LAMPS).model_copy(update=origin)


@pytest.mark.parametrize(("change", "code"), [(paid, "paid-only"), (without_rust, "no-rust")])
def test_a_question_that_cannot_be_solved_says_why(server, leetcode, change, code):
    server.replies = [change(REPLY)]
    assert leetcode.by_number(1).unsupported.code == code


@pytest.mark.parametrize("page_rows", [100, 7])
@pytest.mark.parametrize("first", [1, 2, 120, 300, 420, 100_000, 100_001])
def test_the_listing_misses_nothing_despite_gaps_and_short_pages(
    server, leetcode, first, page_rows
):
    numbers = [*range(1, 40), *range(290, 450), 100_000]
    server.replies, server.page_rows = numbered(numbers), page_rows
    listed = [each.number for each in leetcode.listing(first)]
    assert listed == [number for number in numbers if number >= first]


def test_a_number_costs_one_page_and_one_question(server, leetcode):
    server.replies = numbered(range(1, 400))
    assert leetcode.by_number(250).slug == "lamps-250"
    assert len(server.requests) == 2


@pytest.mark.parametrize("number", [0, 2, 4, 10**9])
def test_a_missing_number_is_not_taken_for_its_neighbour(server, leetcode, number):
    server.replies = numbered([1, 3])
    with pytest.raises(BadInput, match=f"number {number};"):
        leetcode.by_number(number)


@pytest.mark.parametrize("status", [None, 200, 400])
def test_an_unknown_slug_is_bad_input(server, leetcode, status):
    if status:
        errors = [{"message": "That question does not exist."}]
        server.faults.append(Response(status, {"errors": errors, "data": {"question": None}}))
    with pytest.raises(BadInput) as refusal:
        leetcode.question("no-such-lamps")
    assert refusal.value.reason == "unknown_problem"


@pytest.mark.parametrize(
    ("fault", "reason", "requests"),
    [
        (CLOUDFLARE, "leetcode_blocked", 3),
        (CSRF, "leetcode_blocked", 1),
        (TOO_FAST, "rate_limited", 3),
        (Response(429, "", {"Retry-After": "3600"}), "rate_limited", 1),
        (Response(503, "down"), "leetcode_down", 3),
        (DROP, "unreachable", 3),
        (CHANGED_SCHEMA, "leetcode_changed", 1),
        (Response(200, "<html>Sign in</html>"), "leetcode_changed", 1),
        (Response(404, "gone"), "leetcode_changed", 1),
        (Response(200, []), "leetcode_changed", 1),
        (Response(200, {"data": {}}), "leetcode_changed", 1),
        (Response(200, {"data": {"question": None}, "errors": ["busy"]}), "leetcode_changed", 1),
        (Response(200, variant(REPLY, titleSlug="../lamps")), "leetcode_changed", 1),
        (Response(200, variant(REPLY, titleSlug="other")), "leetcode_changed", 1),
        (Response(200, variant(REPLY, content=None)), "leetcode_changed", 1),
        (Response(200, variant(REPLY, content=None, codeSnippets=None)), "leetcode_changed", 1),
    ],
)
def test_a_blocked_or_changed_endpoint_defers(server, leetcode, fault, reason, requests):
    server.faults.extend([fault] * 5)
    with pytest.raises(Unavailable) as failure:
        leetcode.question(LAMPS)
    assert (failure.value.reason, len(server.requests)) == (reason, requests)


@pytest.mark.parametrize("fault", [TOO_FAST, CLOUDFLARE])
def test_a_passing_fault_is_retried(server, leetcode, fault):
    server.faults.extend([fault, DROP])
    assert leetcode.question(LAMPS).number == 1


def test_a_hanging_server_is_given_up_on(server):
    server.faults.append(HANG)
    impatient = LeetCode(LeetCodeSettings(url=server.graphql_url, timeout_seconds=0.1, retries=0))
    with pytest.raises(Unavailable, match="did not answer within"):
        impatient.question(LAMPS)


@pytest.mark.parametrize(
    "page", [None, {"total": 0, "questions": []}, {"total": 9, "questions": []}]
)
def test_a_broken_list_is_not_taken_for_its_end(server, leetcode, page):
    server.faults.append(Response(200, {"data": {"problemsetQuestionList": page}}))
    with pytest.raises(Unavailable):
        list(leetcode.listing(1))


def test_the_daily_challenge_is_picked_by_its_date(server, leetcode):
    days = [date(2024, 2, 28), date(2024, 2, 29), clock.today()]
    server.dailies = dict(zip(days, samples.names(), strict=False))
    assert [leetcode.daily(day).number for day in days] == [1, 2, 3]


def test_yesterdays_challenge_does_not_stand_in_for_todays(server, leetcode):
    server.dailies = {clock.today() - timedelta(days=1): LAMPS}
    with pytest.raises(Unavailable) as failure:
        leetcode.daily(clock.today())
    assert failure.value.reason == "no_daily_problem"
