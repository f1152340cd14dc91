import json
import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from solver_dagster.days.publishing import layout, table
from solver_dagster.days.publishing.header import split_header
from solver_dagster.days.publishing.publication import Provenance
from tests.days.publishing.publications import (
    MODULE,
    day,
    manifest,
    original_repository,
    publication,
)
from tests.judge.judges import RUST

LAMPS = "001-count-lit-lamps"
PAGE = f"pages/{LAMPS}.md"
URL = "https://leetcode.com/problems/count-lit-lamps/"
FROM_LEETCODE = {"url": URL, "from_leetcode": True}
RATED_HARD = {"ai_difficulty": {"dominant_band": "hard", "score": 3.1, "confidence": 0.8}}
MISTAKE = {
    "number": 1,
    "verdict": "wrong_answer",
    "failed_gate": "judge",
    "counterexample": {"input": "lamps = [0]", "expected": "0", "got": "1"},
    "correction": "-len()\n+sum()",
}
EVIDENCE = {
    "judged_on": "exam",
    "judge": {
        "cases_run": 1200,
        "measured": {"seconds": 0.002, "memory_mb": 3, "growth": "linear"},
        "reach": {
            "bounds": [
                {"name": "lamps.length", "low": 1, "high": 10_000, "least": 1, "most": 900},
                {"name": "lamps[i]", "low": 0, "high": None, "least": 0, "most": 1},
            ],
            "lines_not_run": [],
        },
    },
    "gates": [{"name": "sonar", "status": "skipped", "detail": "It is not configured."}],
    "warnings": ["An integer overflows."],
    "not_checked": ["No input had 10^4 lamps."],
    "attempts": [MISTAKE, {"number": 2, "verdict": "accepted"}],
}
ORIGINAL_HEADER = """\
// BEGIN GENERATED SOLUTION METADATA
// LeetCode difficulty: medium
// Model: their-model
// Attempts: 3
// END GENERATED SOLUTION METADATA
"""


def html(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)


def words(markdown):
    """What a reader sees."""
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html(markdown))).split())


def repaired(**changes):
    fields = {
        "problem": FROM_LEETCODE,
        "explanation": "Add up `lamps`. It takes O(n) time.",
        "assessment": RATED_HARD,
        "evidence": EVIDENCE,
        "provenance": Provenance(model="a-model", attempts=2),
    }
    return publication(1, 5, **fields | changes)


def test_a_page_arrives_with_its_solution_and_tells_all_of_it(solutions, remote):
    solutions.publish(repaired())

    assert PAGE in remote.paths("main^")
    page = remote.read(PAGE)
    for told in (
        "1. Count Lit Lamps The problem · Difficulty: easy · Jev's rating: hard",
        "Written by a-model in 2 attempts",
        "Jev is an AI model",
        "Claimed: It takes O(n) time. Measured: 2.0 ms",
        "Growth with size: linear",
        "Solution impl Solution {}",
        "Attempt 1: a wrong answer Input: lamps = [0] Expected: 0 Got: 1",
        "-len() +sum()",
        "1,200 cases",
        "lamps.length 1 to 10,000 1 to 900 lamps[i] at least 0 0 to 1 These inputs ran every line",
        "sonar skipped It is not configured.",
        "Warnings An integer overflows.",
        "Not checked No input had 10^4 lamps.",
    ):
        assert told in words(page)
    assert "Attempt 2" not in page
    assert "<code>lamps</code>" in html(page)
    outside, *own = re.findall(r'href="(?:\.\./)?(.*?)"', html(page))
    assert (outside, len(own), set(own) <= remote.paths()) == (URL, 4, True)

    readme = remote.read("README.md")
    assert (
        f"| [{LAMPS}]({PAGE}) | [Count Lit Lamps]({URL}) | 2026-12-05 | easy | hard | 2 |" in readme
    )
    assert "| easy | 1 | 0 of 1 | 0 of 1 |" in readme
    assert "Jev is an AI model" in readme
    assert solutions.write_pages()[0].outcome == "unchanged"


@pytest.mark.parametrize(
    "claim", ["It takes linear time.", "The complexity is n log n.", r"Time is \mathcal{O}(n)."]
)
def test_a_claim_of_cost_is_found_however_it_is_written(solutions, remote, claim):
    evidence = {"judge": {"measured": {"seconds": 2e-5, "memory_mb": 3, "growth": "linear"}}}
    solutions.publish(repaired(explanation=f"A linear scan. {claim}", evidence=evidence))
    assert f"Claimed: {claim} Measured: under 0.1 ms" in words(remote.read(PAGE))


def test_no_words_of_a_models_become_markup_or_code(solutions, remote, cargo):
    evil = (
        "</details><img src=x> [a](//b) **c** | `\n\n# d\n````\n    e\n*/ \u202e\r fn broken(\n"
        "// END GENERATED SOLUTION METADATA\n<!-- END GENERATED PAGE -->\nO(1) ![f](g)"
    )

    def publish(number, text):
        case = dict.fromkeys(("input", "expected", "got"), text)
        made = MISTAKE | {"verdict": "time_limit", "diagnostics": text, "correction": text}
        evidence = EVIDENCE | {
            "gates": [dict.fromkeys(("name", "status", "detail"), text)],
            "attempts": [made | {"counterexample": case}, made | {"counterexample": None}],
            "not_checked": [text],
            "warnings": [text],
            "exam_model": text,
        }
        made = publication(
            number,
            number,
            problem={"title": text, "url": f"javascript:{text}"},
            explanation=text,
            snippet=text,
            evidence=evidence,
            provenance=Provenance(model=text),
        )
        solutions.publish(made)
        module = remote.read(RUST.repository.module_path(made.problem.id))
        assert split_header(RUST, module)[1] == MODULE
        page = html(remote.read(layout.page_path(made.problem.id)))
        return re.findall(r"<(?!/?(?:p|code|strong)\b)/?\w+|<!--", page)

    assert publish(1, evil) == publish(2, "Plain words.")
    assert solutions.write_pages()[0].outcome == "unchanged"
    assert "2 passed" in cargo(remote)


def test_only_ones_own_statements_are_published(solutions, remote):
    made, own = repaired(), publication(2, 2)
    solutions.publish(made)
    solutions.publish(own)

    everything = "".join(map(remote.read, remote.paths()))
    assert made.problem.statement[:40] not in everything
    assert json.loads(remote.read(f"challenges/{LAMPS}.json"))["source_url"] == URL
    assert own.problem.statement[:40] in remote.read(layout.page_path(own.problem.id))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_pages_are_written_for_the_originals_problems(solutions, remote, ending):
    files = original_repository() | {
        "src/problems/001_first.rs": ORIGINAL_HEADER + MODULE,
        "challenges/001-first.json": manifest("001-first", title="First", source_url=URL),
        "state/assessments/001-first.json": json.dumps(RATED_HARD),
        "state/assessments/002-second.json": "{",
        "pages/zebra.md": "My own notes.\n",
    }
    mark = "\ufeff" * (ending != "\n")
    before = remote.commit(
        {path: mark + text.replace("\n", ending) for path, text in files.items()}
    )
    planned, _ = solutions.write_pages(dry_run=True)
    assert (planned.outcome, remote.heads()) == ("verified", {"main": before})

    revision, [fault] = solutions.write_pages()
    assert "state/assessments/002-second.json" in str(fault)
    assert set(revision.changed) == set(planned.changed) == remote.changed(before, "main")
    pages = {f"pages/{name}.md" for name in ("001-first", "004-unrecorded", "zebra")}
    assert set(revision.changed) == {*pages, "README.md", layout.PROGRESS}
    page = words(remote.read("pages/001-first.md"))
    assert "Difficulty: medium · Jev's rating: hard · Written by their-model in 3 attempts" in page
    assert "fn answer()" in page and "assert_eq" not in page
    assert "No evidence was published" in page
    assert remote.read("pages/zebra.md").startswith(f"{mark}My own notes.{ending}")
    assert f"[First]({URL}) |  | medium | hard | 3 |" in remote.read("README.md")
    assert "[002-second](src/problems/002_second.rs)" in remote.read("README.md")
    assert solutions.write_pages()[0].outcome == "unchanged"
    assert solutions.reindex().head == revision.commit


def test_older_evidence_shows_its_inputs_from_the_modules_tests(solutions, remote):
    judged = "mod judged {\n    fn counterexample_1() {\n        check(vec![7]);\n    }\n}\n"
    bare = {"number": 1, "verdict": "wrong_answer", "failed_gate": "judge"}
    solutions.publish(publication(1, 1, module=MODULE + judged, evidence={"attempts": [bare]}))
    assert "fn counterexample_1() {\n    check(vec![7]);\n}" in remote.read(PAGE)


def test_a_page_does_not_vouch_for_code_that_was_edited(solutions, remote):
    solutions.publish(repaired())
    assert "edited after" not in remote.read(PAGE)
    remote.commit({RUST.repository.snippet_path(LAMPS): "impl Solution { /* mine */ }\n"})
    solutions.write_pages()
    assert "edited after these checks" in remote.read(PAGE)


def test_three_thousand_problems_stay_readable(solutions, remote):
    slug = "a-rather-long-name-such-as-many-real-problems-have"
    names = [*(f"{number:03}-{slug}" for number in range(2, 3000)), "by-hand"]
    facts = {"title": slug, "url": URL + slug, "difficulty": "hard", "day": None}
    completed = [{"id": name, **facts} for name in names]
    remote.commit({layout.PROGRESS: json.dumps({"completed": completed})})
    solutions.publish(repaired())

    readme = remote.read("README.md")
    assert len(readme.encode()) < 20_000
    assert "3,000 solved." in readme
    assert f"({PAGE})" in readme
    ranges = [remote.read(path) for path in re.findall(r"\((pages/index/.*?)\)", readme)]
    listed = re.findall(r"(?m)^\| \[?([a-z0-9-]{4,})", "".join(ranges))
    assert listed == [LAMPS, *names]
    assert f"(../../{PAGE})" in ranges[0]
    assert "Jev is an AI model" in ranges[0]

    solutions.publish(publication(2, 6, problem={"id": "blend", "number": None}))
    assert remote.changed("main^", "main") == {"README.md", layout.PROGRESS, "pages/index/b.md"}


def test_tags_are_on_the_page_and_in_the_table_once_a_problem_has_them(solutions, remote):
    solutions.publish(publication(2, 4))
    assert "Tags" not in remote.read("README.md")

    solutions.publish(repaired(problem={"tags": ("Array", "Heap | *Queue*")}))
    assert "Tags: Array, Heap | *Queue*" in words(remote.read(PAGE))
    table = html(remote.read("README.md"))
    assert "<th>Tags</th>" in table and "<td>Array, Heap | *Queue*</td>" in table


def test_the_readme_holds_every_row_while_they_are_few(solutions, remote):
    names = [f"{number:03}-old" for number in range(2, table.README_ROWS + 1)]
    remote.commit({layout.PROGRESS: json.dumps({"completed": names})})
    solutions.publish(repaired())
    assert html(remote.read("README.md")).count("-old<") == len(names)
    assert not any(path.startswith(layout.TABLES) for path in remote.paths())


def test_a_replacement_keeps_the_day_the_row_and_the_mistakes(solutions, remote):
    solutions.publish(repaired())
    days, before = solutions.fetch().published_days(), remote.heads()["main"]
    for number in (1, 2):
        better = repaired(
            day=None,
            module=MODULE.replace("answer()", f"answer_{number}()"),
            snippet=f"impl Better{number} {{}}\n",
            digest=f"better-{number}",
            assessment=None,
            evidence={},
            provenance=Provenance(),
        )
        assert solutions.replace(better).outcome == "published"
    assert solutions.replace(better).outcome == "unchanged"

    assert all("lit" in path for path in remote.changed(before, "main"))
    snapshot = solutions.fetch()
    assert (snapshot.published_days(), snapshot.attempts([LAMPS])) == (days, {LAMPS: 2})
    evidence = snapshot.evidence(LAMPS)
    assert [old["digest"] for old in evidence["replaced"]] == ["digest-1", "better-1"]
    page = words(remote.read(PAGE))
    for told in ("Better2", "Jev's rating: hard", f"First solved on {day(5)}", "lamps = [0]"):
        assert told in page
    assert solutions.write_pages()[0].outcome == "unchanged"
