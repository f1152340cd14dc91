"""From a day's attempts to its page, and from a practice project to a replacement."""

import json

from solver_dagster.days.delivering import missing_on_remote
from solver_dagster.days.publishing import layout
from solver_dagster.days.services import Services
from tests.cli_runner import solver
from tests.judge.judges import RUST
from tests.world import days_ago, lamps_id, lamps_solution

NAME = lamps_id(1)
FIRST_SEVEN = "lamps.iter().take(7).sum()"
COUNTING = "lamps.iter().filter(|&&lamp| lamp == 1).count() as i32"


def test_a_days_mistake_is_on_its_page_and_outlives_a_replacement(world, tmp_path, monkeypatch):
    world.solutions.append(lamps_solution(FIRST_SEVEN))
    assert world.run()[1]["outcome"] == "published"
    mistake, _ = json.loads(world.remote.read(layout.evidence_path(NAME)))["attempts"]
    case, page = mistake["counterexample"], world.remote.read(layout.page_path(NAME))
    lamps = json.loads(case["input"].removeprefix("lamps = "))
    assert (case["expected"], case["got"]) == (str(sum(lamps)), str(sum(lamps[:7])))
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


def test_what_is_not_rust_is_not_submitted(world, tmp_path):
    (tmp_path / "mine.py").write_text("def count_lit(lamps):\n    return sum(lamps)\n")
    result = world.solver("submit", 1, tmp_path / "mine.py")
    assert (result.status, "looks like Python" in result.stderr, world.requests) == (1, True, [])
