"""From a day's attempts to its page, and from a practice project to a replacement."""

import json
import re

from solver_dagster.days.delivering import missing_on_remote
from solver_dagster.days.publishing import layout
from solver_dagster.days.services import Services
from solver_dagster.judge.preview import compact
from tests.cli_runner import solver
from tests.judge.judges import RUST
from tests.world import EXAM, days_ago, lamps, lamps_id, lamps_solution

NAME = lamps_id(1)
FIRST_SEVEN = "lamps.iter().take(7).sum()"
COUNTING = "lamps.iter().filter(|&&lamp| lamp == 1).count() as i32"
SNIPPET = """use crate::Solution;
// @lc code=start
impl Solution { pub fn count_lit(lamps: Vec<i32>) -> i32 {
    BODY
} }
// @lc code=end
fn main() { std::fs::read("input.txt"); }
"""
WRONG_WHEN_LONG = "\ndef reference(lamps):\n    return sum(lamps) + (len(lamps) > 20)\n"


def test_a_days_mistake_is_on_its_page_and_outlives_a_replacement(world, tmp_path, monkeypatch):
    world.solutions.append(lamps_solution(FIRST_SEVEN))
    assert world.run()[1]["outcome"] == "published"
    mistake, _ = json.loads(world.remote.read(layout.evidence_path(NAME)))["attempts"]
    case, page = mistake["counterexample"], world.remote.read(layout.page_path(NAME))
    lit = json.loads(case["input"].removeprefix("lamps = "))
    assert (case["expected"], case["got"]) == (str(sum(lit)), str(sum(lit[:7])))
    assert case["input"] in page and f"-        {FIRST_SEVEN}\n" in page
    assert "pub struct Solution" not in page and "| lamps.length | 1 to 10,000 | 1 to " in page
    assert world.solver("pages", "--json").lines[0]["outcome"] == "unchanged"

    # A challenge with no statement is still a PROBLEM.
    challenge = world.remote.clone(tmp_path / "clone") / layout.manifest_path(NAME)
    assert world.solver("start", challenge, tmp_path / "mine").status == 0
    monkeypatch.chdir(tmp_path / "mine")
    assert "/PROBLEM.md" in (tmp_path / "mine/.gitignore").read_text()
    source, heads = tmp_path / "mine/src/lib.rs", world.remote.heads()
    stub = source.read_text()
    source.write_text(stub.replace("todo!()", FIRST_SEVEN))
    wrong = solver("submit", "--replace")
    assert (wrong.status, "wrong_answer" in wrong.stderr, world.remote.heads()) == (1, True, heads)

    [verdict] = solver("judge", "--json").lines
    assert verdict["expected_from"]["confirmed_by"] == ["solution", "second_exam"]
    assert "Witnesses\n  The first exam (" in world.solver("show", "today").stdout

    module = RUST.repository.module_path(NAME)
    source.write_text(world.remote.read(module).replace("lamps.iter().sum()", COUNTING))
    [receipt] = solver("submit", "--replace", "--explanation", "Count, in O(n).", "--json").lines
    assert (receipt["outcome"], receipt["commit"]) == ("published", world.remote.heads()["main"])
    page = world.remote.read(layout.page_path(NAME))
    assert all(part in page for part in (COUNTING, "**Claimed:** Count, in O(n).", case["input"]))
    assert world.remote.read(module).count("BEGIN GENERATED") == 1

    services = Services(world.workspace)
    day = services.days.get(days_ago(0))
    assert missing_on_remote(services, day) is None
    world.remote.commit({module: world.remote.read(module).replace("== 1", "== 0")})
    assert "not the verified one" in missing_on_remote(services, day)


def test_mistakes_made_with_no_workspace_are_on_a_persons_page(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (reply := tmp_path / "reply.json").write_text(json.dumps(lamps(1)))
    (exam := tmp_path / "exam.py").write_text(EXAM)
    (wrong_exam := tmp_path / "wrong.py").write_text(EXAM + WRONG_WHEN_LONG)

    def judge(name, body, exam):
        (tmp_path / name).write_text(SNIPPET.replace("BODY", body))
        return solver("judge", reply, name, "--exam", exam, "--json").lines[0]

    assert judge("mine.rs", "todo!()", exam)["verdict"] == "runtime_error"
    assert judge("theirs.rs", "lamps.len() as i32", exam)["failed_on"] == "examples"
    assert judge("mine.rs", COUNTING, wrong_exam)["verdict"] == "wrong_answer"
    [lit] = judge("mine.rs", FIRST_SEVEN, exam)["counterexample"]["args"]
    (tmp_path / "mine.rs").write_text(SNIPPET.replace("BODY", COUNTING))
    world.configure(leetcode={"retry_seconds": 0})
    assert (
        solver("send", 1, "mine.rs", workspace=world.root, env=world.leetcode.cookies).status == 0
    )
    assert world.solver("submit", reply, "mine.rs", "--exam", exam).status == 0

    page = world.remote.read(layout.page_path(NAME))
    assert re.findall(r"### Attempt .*", page) == [f"### Attempt {n}: a wrong answer" for n in "12"]
    assert f"lamps = {compact(lit)}" in page and "lamps.len()" not in page
    assert re.findall(r"(?m)^[-+] {4}.*", page) == [f"-    {FIRST_SEVEN}", f"+    {COUNTING}"]
    assert "LeetCode's own judge accepted it" in page and "not submitted" not in page
    assert "fn counterexample_1()" in world.remote.read(RUST.repository.module_path(NAME))
    assert solver("progress", "--json").lines[0]["again"] == [NAME]


def test_what_is_not_rust_is_not_submitted(world, tmp_path):
    (tmp_path / "mine.py").write_text("def count_lit(lamps):\n    return sum(lamps)\n")
    result = world.solver("submit", 1, tmp_path / "mine.py")
    assert (result.status, "looks like Python" in result.stderr, world.requests) == (1, True, [])
