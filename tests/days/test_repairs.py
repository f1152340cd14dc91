"""The exam, repairs and disputes, through whole days."""

import json
import re

from solver_dagster.days.publishing import layout
from solver_dagster.problems import samples
from tests.servers.gemini import CUT_SHORT, PER_DAY
from tests.world import EXAM, NOT_JSON, RIGHT, lamps_id, lamps_solution

BROKEN_EXAM = EXAM.replace("lamps.count(1)", "-1")
SHORT_SIGHTED = lamps_solution("lamps.iter().take(7).sum()")
WITHOUT_CHECK = """
del check
any_free_berth = reference
def reference(berths, booked):
    return 3 if (berths, booked) == (5, [1, 4, 1]) else any_free_berth(berths, booked)
"""


def exam_wrong_on_long_rows(by):
    return EXAM.replace("lamps.count(1)", f"lamps.count(1) + {by} * (len(lamps) > 7)")


def evidence(world):
    return json.loads(world.remote.read(f"state/evidence/{lamps_id(1)}.json"))


def test_a_broken_contract_goes_back_to_the_model_with_its_diagnostics(world):
    world.solutions += [CUT_SHORT, RIGHT.replace("lamps: Vec<i32>", "lamps: &[i32]")]
    status, record = world.run()
    assert (status, record["attempts"]) == (0, 3)
    _exam, first, second, third = (asked.text for asked in world.gemini.asked)
    assert "rejected" not in first.split("<problem>")[1]
    assert "cut short" in second
    assert "&[i32]" in third


def test_the_exam_catches_what_passes_the_examples_and_the_module_keeps_the_case(world):
    world.solutions.append(SHORT_SIGHTED)
    assert world.run()[1]["attempts"] == 2
    first, second = world.show()["evidence"]["solution"]["attempts"]
    judgement = first["verification"]["judgement"]
    [row] = judgement["counterexample"]["args"]
    assert (judgement["failed_on"], len(row)) == ("exam", 8), "the smallest that can fail"
    assert world.requests == ["exam", "solution", "exam", "solution"]
    assert json.dumps([row]) in world.gemini.asked[-1].text
    assert judgement["seed"] != second["verification"]["judgement"]["seed"]
    module = world.remote.read("src/problems/001_lamps_1.rs")
    assert ",".join(map(str, row)) in "".join(module.split())
    assert "take(7)" not in world.gemini.asked[0].text


def test_an_exam_gets_one_repair(world):
    world.exams.append(BROKEN_EXAM)
    assert world.run()[0] == 0
    assert world.requests == ["exam", "exam", "solution"]
    assert "return -1" in world.gemini.asked[1].text


def test_with_no_usable_exam_the_day_fails_unless_examples_alone_are_allowed(world):
    world.exams += [BROKEN_EXAM, NOT_JSON] * 2
    status, record = world.run()
    assert (status, record["reason"], world.requests) == (1, "no_usable_exam", ["exam", "exam"])
    world.configure(judge={"allow_examples_only": True})
    assert world.run(0, "--retry")[0] == 0
    assert evidence(world)["judged_on"] == "examples only"


def test_a_second_exam_that_sides_with_the_candidate_replaces_the_first(world):
    world.exams.append(exam_wrong_on_long_rows(by=1))
    status, record = world.run()
    assert (status, record["attempts"]) == (0, 1)
    assert world.requests == ["exam", "solution", "exam"]
    assert world.gemini.asked[0].model != world.gemini.asked[2].model
    second_request = world.gemini.asked[-1].text
    assert "iter().sum()" not in second_request
    assert "len(lamps) > 7" not in second_request
    assert evidence(world)["second_opinion"] == "overruled"
    page = world.remote.read(layout.page_path(lamps_id(1)))
    assert re.search(r"The second exam .+ and attempt 1 .+ agreed on \d+ inputs", page)
    assert re.search(r"and the first exam .+ agreed on \d+ inputs, and differed on \d+", page)
    assert "Mistakes" not in page
    [published_exam] = [path for path in world.remote.paths() if path.endswith(".py")]
    assert world.remote.read(published_exam).endswith(EXAM)


def test_a_second_exam_that_agrees_with_neither_fails_the_day_as_disputed(world):
    world.exams += [exam_wrong_on_long_rows(by=1), exam_wrong_on_long_rows(by=2)]
    status, record = world.run()
    assert (status, record["reason"], world.published()) == (1, "disputed", [])


def test_with_no_second_exam_to_be_had_the_day_waits_and_then_goes_on(world):
    world.exams += [exam_wrong_on_long_rows(by=1), *[PER_DAY] * 3]
    status, record = world.run()
    assert (status, record["reason"], world.requests.count("solution")) == (3, "quota_spent", 1)
    assert (world.run()[1]["attempts"], world.requests.count("solution")) == (1, 1)


def test_an_answer_that_cannot_be_checked_is_never_published(world):
    slug = "pick-a-free-berth"
    world.solver("add", samples.path(slug))
    world.exams.append(samples.exam(slug) + WITHOUT_CHECK)
    status, record = world.run()
    assert (status, record["reason"], record["attempts"]) == (1, "undecided", 1)


def test_the_model_that_really_answered_is_recorded(world):
    world.gemini.always["gemini-3.8-flash"] = PER_DAY
    assert world.run()[0] == 0
    assert "// Model: gemini-3.6-flash" in world.remote.read("src/problems/001_lamps_1.rs")


def test_past_days_leave_the_reserve_to_today(world):
    world.configure(model={"daily_requests": 8, "fallbacks": []}, schedule={"cron": "59 23 * * *"})
    status, record = world.run(1)
    assert (status, record["reason"], world.requests) == (3, "quota_spent", ["exam"])
    assert world.run(0)[0] == 0
