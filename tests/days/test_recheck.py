"""`solver verify`, on solutions as the original project and earlier releases published them."""

import json

import pytest

from solver_dagster.days.publishing import layout
from tests.days.publishing.publications import manifest
from tests.servers.gemini import PER_DAY
from tests.servers.github import TOKEN, GitHubServer
from tests.world import EXAM, RIGHT, WRONG, lamps_id, lamps_solution

HEADER = """\
// BEGIN GENERATED SOLUTION METADATA
// Model: an-old-model
// Attempts: 2
// END GENERATED SOLUTION METADATA
"""
SHORT_SIGHTED = lamps_solution("lamps.iter().take(7).sum()")
CRASHES = lamps_solution("lamps.iter().sum::<i32>() + [0; 8][lamps.len().min(8)]")
RARE_ROW = [1, 0, 0, 1, 1, 1, 0] * 5


def exam_wrong_on_long_rows(by=1):
    return EXAM.replace("lamps.count(1)", f"lamps.count(1) + {by} * (len(lamps) > 7)")


def module_path(number):
    return f"src/problems/{lamps_id(number).replace('-', '_')}.rs"


def publish(world, *sources, **others):
    """As the original project did, for problems 1, 2 and so on."""
    files = {}
    for number, source in enumerate(sources, start=1):
        url = f"https://leetcode.com/problems/lamps-{number}/"
        files[layout.manifest_path(lamps_id(number))] = manifest(lamps_id(number), source_url=url)
        files[module_path(number)] = HEADER + source
    return world.remote.commit(files | others)


def verify(world, *options):
    result = world.solver("verify", "--json", *options)
    return result.status, [line["verdict"] for line in result.lines]


def page(world, number=1):
    return world.remote.read(layout.page_path(lamps_id(number)))


def exams_asked(world):
    return world.requests.count("exam")


def test_right_and_wrong_ones_are_recorded_and_their_code_is_kept(world):
    before = publish(world, RIGHT.replace("\n", "\r\n"), SHORT_SIGHTED, WRONG)
    world.leetcode.replies[0]["data"]["question"]["topicTags"] = [{"name": "Array", "slug": "a"}]
    verdicts = ["accepted", "wrong_answer", "wrong_answer"]
    assert verify(world, "--dry-run") == (1, verdicts)
    assert (world.remote.heads(), world.inbox()) == ({"main": before}, [])
    assert exams_asked(world) == 3, "one, two, and none for what fails an example"

    asked = len(world.requests)
    assert (verify(world), len(world.requests)) == ((1, verdicts), asked)
    assert not [path for path in world.remote.changed(before, "main") if path.startswith("src/")]
    right, wrong = page(world, 1), page(world, 2)
    for part in ("an-old-model in 2 attempts", "Add them up.", "the published solution agreed"):
        assert part in right
    assert "Tags: Array" in right and "| Array |" in world.remote.read("README.md")
    item, _ = world.inbox()
    [shown] = [line for line in item["question"].splitlines() if line.startswith("Input:")]
    assert ("is wrong" in right, "is wrong" in wrong, shown in wrong) == (False, True, True)

    heads = world.remote.heads()
    assert verify(world) == (1, verdicts[1:])
    assert verify(world, "lamps-2") == (1, ["wrong_answer"])
    assert (world.remote.heads(), len(world.requests)) == (heads, asked)
    assert world.solver("pages", "--json").lines[0]["outcome"] == "unchanged"

    world.remote.commit({module_path(2): HEADER + RIGHT})
    assert verify(world, "2") == (0, ["accepted"])
    assert ([item["key"] for item in world.inbox()], "is wrong" in page(world, 2)) == (
        [lamps_id(3)],
        False,
    )
    assert world.run()[0] == 0
    assert "001_lamps_1" not in world.remote.read("src/problems/mod.rs"), "it was left out"


def test_one_exam_cannot_make_a_solution_wrong(world):
    publish(world, RIGHT, RIGHT)
    world.exams += [exam_wrong_on_long_rows(), EXAM, *map(exam_wrong_on_long_rows, (1, 2))]
    assert verify(world) == (3, ["accepted", "disputed"])
    assert world.remote.read(layout.exam_path(lamps_id(1))) == EXAM
    assert layout.exam_path(lamps_id(2)) not in world.remote.paths()
    assert ("is disputed" in page(world, 2), world.inbox()) == (True, [])


def test_a_crash_is_shown_without_an_answer_that_nothing_confirmed(world):
    publish(world, CRASHES)
    assert verify(world) == (1, ["runtime_error"])
    assert ("Input:" in page(world), "Expected:" in page(world)) == (True, False)


def test_a_repair_that_obeyed_a_wrong_exam_is_found_out(world):
    """The mistake is on an input that only the evidence and the module's test hold."""
    test = f"fn counterexample_1() {{ assert_eq!(Solution::count_lit(vec!{RARE_ROW}), 21); }}"
    obedient = lamps_solution(f"lamps.iter().sum::<i32>() + i32::from(lamps == {RARE_ROW})")
    obedient += f"#[cfg(test)]\nmod judged {{ use super::Solution; #[test] {test} }}\n"
    case = {"input": f"lamps = {RARE_ROW}", "expected": "21", "got": "20"}
    mistake = {"number": 1, "verdict": "wrong_answer", "failed_gate": "judge"}
    files = {
        layout.evidence_path(lamps_id(1)): json.dumps(
            {"attempts": [mistake | {"counterexample": case}]}
        ),
        layout.exam_path(lamps_id(1)): EXAM.replace(
            "count(1)", f"count(1) + (lamps == {RARE_ROW})"
        ),
    }
    publish(world, obedient, **files)
    assert (verify(world), exams_asked(world)) == ((1, ["wrong_answer"]), 2)
    assert world.remote.read(layout.exam_path(lamps_id(1))) == EXAM
    for part in ("Attempt 1: withdrawn", "Expected: 20", "not confirm the test judged::counter"):
        assert part in page(world)
    assert "Expected: 21" not in page(world)


def test_a_run_that_the_quota_stops_goes_on_where_it_was(world):
    publish(world, RIGHT, RIGHT)
    world.exams += [EXAM, *[PER_DAY] * 3]
    stopped = world.solver("verify", "--all", "--new-exam")
    assert (stopped.status, "1 of 2 are left" in stopped.stderr) == (3, True)
    assert f"[1/2] {lamps_id(1)}: accepted" in stopped.stdout
    assert "**accepted**" in page(world, 1)
    asked = exams_asked(world)
    assert verify(world, "--all", "--new-exam") == (0, ["accepted", "accepted"])
    assert exams_asked(world) == asked + 1
    assert "Add them up." in page(world, 1)


def test_with_no_key_it_passes_the_examples_and_stays_to_be_verified(world):
    publish(world, SHORT_SIGHTED)
    world.env.clear()
    assert [verify(world), verify(world)] == [(0, ["passed_examples"])] * 2
    assert "Only the examples ran" in page(world)


def test_findings_gather_in_one_pull_request(world):
    before = publish(world, WRONG, WRONG)
    with GitHubServer(world.remote) as github:
        address = {"api_url": github.url, "repo": github.repo}
        world.configure(repository={"delivery": "pull_request"}, github=address)
        world.env["GITHUB_TOKEN"] = TOKEN
        assert [verify(world, number)[0] for number in "12"] == [1, 1]
        assert len(github.pulls) == 1
    assert world.remote.heads()["main"] == before
    pages = {layout.page_path(lamps_id(number)) for number in (1, 2)}
    assert pages <= world.remote.changed(before, layout.RECHECK_BRANCH)


@pytest.mark.parametrize(("words", "said"), [(["5"], "no published"), (["1", "--all"], "not both")])
def test_wrong_usage_says_so(world, words, said):
    publish(world, RIGHT)
    result = world.solver("verify", *words)
    assert (result.status, said in result.stderr, world.requests) == (2, True, [])


def test_what_was_not_run_or_rests_on_one_valid_is_not_called_wrong(world):
    publish(world, lamps_solution("unsafe { lamps.get_unchecked(..).iter().sum() }"), CRASHES)
    world.exams += [EXAM, "pass"]
    assert (verify(world), world.inbox()) == ((3, ["disputed", "disputed"]), [])
