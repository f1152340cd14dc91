"""What is Python's own. `test_every_language.py` has the rest."""

import json
import subprocess
import sys
import textwrap

import pytest

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import ConfigError
from solver_dagster.days.publishing.repository import SolutionsRepository
from solver_dagster.days.solving.verify import Verifier
from solver_dagster.judge.judge import Judge
from solver_dagster.languages.registry import language_named
from solver_dagster.problems import samples
from solver_dagster.problems.reply import read_reply
from tests.requirements import require_tool
from tests.servers.github import TOKEN, GitHubServer
from tests.servers.leetcode import variant
from tests.world import LAMPS, lamps, lamps_id

PYTHON = language_named("python", Settings())
RIGHT = samples.solution(LAMPS, ".py")
FIRST_SEVEN = RIGHT.replace("sum(lamps)", "sum(lamps[:7])")


@pytest.fixture
def judge():
    require_tool("bwrap")
    return Judge(PYTHON, Settings().judge)


def solution(method, body):
    return f"class Solution:\n    def {method}(self, given):\n{textwrap.indent(body, ' ' * 8)}\n"


def verify(judge, source):
    verifier = Verifier(judge, PYTHON.gates(lambda _: None), Settings().quality)
    return verifier.verify(samples.problem(LAMPS), source, suite=None)


@pytest.mark.parametrize(
    ("slug", "source", "said"),
    [
        (LAMPS, solution("countLit", "return float(sum(given))"), "returned 2.0 where"),
        (LAMPS, solution("count_lit", "return 2"), "has no method `countLit`"),
        (LAMPS, f"import numpy\n{RIGHT}", "the judge has no `numpy`"),
        ("repack-the-wagons", solution("repack", "given.next = given\nreturn given"), "a cycle"),
        ("keep-the-record-throws", solution("keepRecords", "return 9"), "the length 9 for 5"),
    ],
)
def test_a_fault_is_named(judge, slug, source, said):
    assert said in judge.judge(samples.problem(slug), source).diagnostics


def test_leetcodes_library_and_any_iterable_will_do(judge):
    source = solution("stillInside", "return SortedSet(x for x in given if given.count(x) % 2)")
    assert judge.judge(samples.problem("guests-still-inside"), source).passed


def test_a_method_has_the_name_that_leetcodes_stub_gives_it(judge):
    reply = samples.reply(LAMPS)
    stub = "# def other(x):\nclass Solution:\n    def countLIT(self, lamps: List[int]) -> int:"
    snippets = [*reply["data"]["question"]["codeSnippets"], {"langSlug": "python3", "code": stub}]
    problem = read_reply(variant(reply, codeSnippets=snippets))
    assert PYTHON.stub(problem) == stub
    assert judge.judge(problem, RIGHT.replace("countLit", "countLIT")).passed


def test_what_is_marked_as_generated_is_never_published(judge):
    hidden = "# BEGIN GENERATED TESTS\nimport os\n# END GENERATED TESTS\n"
    noisy = RIGHT.replace("        return", "        print(lamps)\n        return")
    verified = verify(judge, f'{noisy}{hidden}if __name__ == "__main__":\n    Solution()\n')
    assert (verified.passed, verified.snippet) == (True, RIGHT)
    assert "import os" not in verified.module


def test_the_main_function_that_only_a_main_block_calls_is_not_published():
    main = 'def main():\n    print(input())\nif __name__ == "__main__":\n    main()\n'
    assert PYTHON.code.cleaned(samples.problem(LAMPS), RIGHT + main) == RIGHT
    helper = (
        f"def main(lamps):\n    return sum(lamps)\n{solution('countLit', 'return main(given)')}"
    )
    assert PYTHON.code.cleaned(samples.problem(LAMPS), helper) == helper


def test_a_future_import_and_prints_at_the_top_level_are_not_published(judge):
    node = "class Node:\n    def __lt__(self, other: Node | None) -> bool: ...\n\n\n"
    trials = "print(Solution().countLit([1]))\nfor n in (0, 1):\n    print(abs(n))\n"
    verified = verify(judge, f"from __future__ import annotations\n{node}{RIGHT}{trials}")
    assert verified.diagnostics == ""
    assert verified.snippet == node.replace("Node | None", '"Node | None"') + RIGHT


def test_each_gate_can_name_the_lines_of_the_original_file():
    original = "import os\n\n\nx = [\n    1,\n]; y = 2\nz = 3\n"
    said = "contract: line 2: `y`\nLine 3 prints.\nlint: solution.py:1:5: x\nInput: line 2"
    moved = PYTHON.gates(lambda _: None).at_original_lines(said, "x = [1]\ny = 2\nz = 3", original)
    assert moved == "contract: line 6: `y`\nLine 7 prints.\nlint: solution.py:4: x\nInput: line 2"


def test_a_solution_that_waits_for_ever_is_stopped_soon(judge):
    source = "from queue import Queue\n" + solution("countLit", "return Queue().get()")
    assert "slept or waited" in judge.judge(samples.problem(LAMPS), source).diagnostics


def test_no_comment_switches_a_gate_off(judge):
    dead = "if not lamps:  # pragma: no cover\n    x = 1\n    y = x\n    return z  # noqa\n"
    source = RIGHT.replace("        return", textwrap.indent(f"{dead}return", " " * 8))
    failed = [gate.name for gate in verify(judge, source).gates if gate.status == "failed"]
    assert failed == ["lint", "coverage"]


@pytest.mark.fresh_gates
def test_a_day_is_repaired_published_checked_again_and_replaced(world, tmp_path):
    world.configure(repository={"language": "python"})
    world.solutions.extend([FIRST_SEVEN, f"```python\n{RIGHT}```"])
    status, record = world.run()
    assert (status, record["outcome"], record["attempts"]) == (0, "published", 2)
    asked = world.gemini.asked[1]
    assert "source" in asked.fields and "<python_stub>\nclass Solution:" in asked.texts[0]
    name = lamps_id(1)
    assert world.remote.read(f"snippets/{name}.py") == RIGHT
    assert "-        return sum(lamps[:7])" in world.remote.read(f"pages/{name}.md")
    assert not any(path.endswith((".rs", "Cargo.toml")) for path in world.remote.paths())

    module = world.remote.read(f"solutions/{name}.py")
    world.remote.commit({f"solutions/{name}.py": module.replace(RIGHT, FIRST_SEVEN)})
    [found] = world.solver("verify", "--all", "--dry-run", "--json").lines
    assert found["verdict"] == "wrong_answer"

    faulty = "import math\n" * 20 + solution("countLit", "return sum(given) if self else unknown")
    (tmp_path / "mine.py").write_text(faulty)
    refused = world.solver("submit", 1, tmp_path / "mine.py", "--replace")
    assert "solution.py:23: F821" in refused.stdout + refused.stderr

    (tmp_path / "mine.py").write_text(RIGHT.replace("sum(lamps)", "lamps.count(1)"))
    [receipt] = world.solver("submit", 1, tmp_path / "mine.py", "--replace", "--json").lines
    assert receipt["outcome"] == "published"
    assert "lamps.count(1)" in world.remote.read(f"solutions/{name}.py")


def test_a_problem_that_an_older_release_stored_gets_its_stub(world, tmp_path):
    reply = variant(lamps(1), fromLeetcode=True)
    question = reply["data"]["question"]
    stored = read_reply(reply).model_dump(mode="json", exclude={"stubs"})
    world.ledger.backlog.remember(lamps_id(1), number=1, slug="lamps-1", document=stored)
    stub = {"lang": "Python3", "langSlug": "python3", "code": "def countLIT(self, lamps):"}
    world.leetcode.replies[0] = variant(reply, codeSnippets=[*question["codeSnippets"], stub])
    assert world.solver("start", 1, tmp_path / "mine", "--language", "Python").status == 0
    assert "def countLIT(" in (tmp_path / "mine/solution.py").read_text()
    assert json.loads((tmp_path / "mine/.solver-problem.json").read_text())["language"] == "python"


def test_a_stub_that_was_fetched_for_an_older_problem_is_kept(world, tmp_path, monkeypatch):
    reply = variant(lamps(1), fromLeetcode=True)
    stored = read_reply(reply).model_dump(mode="json", exclude={"stubs"})
    world.ledger.backlog.remember(lamps_id(1), number=1, slug="lamps-1", document=stored)
    stub = {"lang": "Python3", "langSlug": "python3", "code": "def countLit(self, lamps):"}
    snippets = [*reply["data"]["question"]["codeSnippets"], stub]
    world.leetcode.replies[0] = variant(reply, codeSnippets=snippets)
    assert world.solver("start", 1, tmp_path / "mine").status == 0
    (tmp_path / "mine/own.py").write_text(RIGHT)
    monkeypatch.chdir(tmp_path / "mine")
    assert world.solver("send", "own.py", "--dry-run").status == 0
    kept = json.loads((tmp_path / "mine/.solver-problem.json").read_text())["problem"]
    for problem in (kept, world.ledger.backlog.document(1)):
        assert problem["stubs"]["python3"] == stub["code"]


def test_sonar_is_refused_with_another_language(world):
    world.configure(repository={"language": "python"}, sonar={"project_key": "mine"})
    result = world.solver("status")
    assert (result.status, "Sonar checks only Rust" in result.stderr) == (2, True)


def test_a_proposal_passes_its_tests_as_soon_as_it_is_merged(world, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with GitHubServer(world.remote) as github:
        world.configure(
            repository={"language": "python", "delivery": "pull_request"},
            github={"api_url": github.url, "repo": github.repo},
        )
        assert world.run()[1]["outcome"] == "proposed"
        changed = Settings(repository={"language": "java", "remote": str(world.remote.path)})
        with pytest.raises(ConfigError, match="a solution in Python on the branch"):
            SolutionsRepository(Workspace(tmp_path / "other", changed)).fetch()
        github.merge(1)
        clone = world.remote.clone(tmp_path / "clone")
        tested = subprocess.run([sys.executable, "-m", "unittest"], cwd=clone, capture_output=True)
        assert (tested.returncode, b"Ran 2 tests" in tested.stderr) == (0, True)


def test_the_language_can_change_until_something_is_published(world):
    assert world.run(0, "--dry-run")[1]["outcome"] == "verified"
    world.configure(repository={"language": "python"})
    assert (world.run()[1]["attempts"], world.requests) == (1, ["exam", "solution", "solution"])
    assert world.remote.read(f"snippets/{lamps_id(1)}.py") == RIGHT
