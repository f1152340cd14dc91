"""What must hold once every day has been run to its end."""

import json
import re
from collections import Counter

from solver_dagster.days.publishing import failures, layout
from solver_dagster.days.records import Days
from solver_dagster.languages.rust.repository import MODULE_INDEX, MODULES, CrateFiles
from tests.faults.arena import NEEDS_A_REPAIR, UNSOLVABLE


def audit(arena, days):
    ledger = arena.world.ledger
    records = Days(ledger).since()
    assert [record.day for record in records] == sorted(days)
    _each_day_has_its_honest_outcome(arena, records)
    _no_problem_is_doubled_or_lost(arena, records)
    _the_remote_agrees(arena, records)
    _progress_matches_the_files(arena)
    _nothing_is_left_over(arena)
    assert not ledger.backlog.claimed(), "a claim is stuck"
    assert not ledger.work.leased("day"), "a lease is stuck"
    assert not arena.saboteur.paid_twice, f"asked again for {arena.saboteur.paid_twice}"


def _each_day_has_its_honest_outcome(arena, records):
    """No fault may cost a solution an attempt, or turn a day into a failure."""
    for record in records:
        number = layout.number_of(record.problem)
        honest = {UNSOLVABLE: ("failed", 1), NEEDS_A_REPAIR: ("published", 2)}
        assert (record.outcome, record.attempts) == honest.get(number, ("published", 1)), record
        assert record.outcome == "published" or record.reason == "forbidden", record
    prompts = {asked.text for asked in arena.world.gemini.asked}
    numbers = Counter(int(re.search(r"Lamps (\d+)", prompt)[1]) for prompt in prompts)
    for number, count in numbers.items():
        needed = 3 if number == NEEDS_A_REPAIR else 2
        assert count <= needed, f"sound work on problem {number} was sent back for repair"


def _no_problem_is_doubled_or_lost(arena, records):
    published = [record.problem for record in records if record.outcome == "published"]
    assert sorted([*published, *arena.rival.solved]) == sorted(arena.world.published())
    added = [subject for subject in arena.world.remote.subjects() if subject.startswith("feat:")]
    assert sorted(added) == [f"feat: add LeetCode {name} solution" for name in sorted(published)]
    tried = {
        layout.number_of(name) for name in (*(r.problem for r in records), *arena.rival.solved)
    }
    assert tried == set(range(1, max(tried) + 1)), f"the sequence has a gap: {sorted(tried)}"
    if arena.delivery == "pull_request":
        branches = [layout.PROPOSAL_PREFIX + name for name in sorted(published)]
        assert sorted(pull.branch for pull in arena.github.pulls) == branches
        heads = arena.world.remote.heads().keys() - {"main", layout.FAILURES_BRANCH}
        assert sorted(heads) == branches


def _the_remote_agrees(arena, records):
    remote, completed = arena.world.remote, arena.world.progress()["completed"]
    dated = [(each["day"], each["id"], each["commit"]) for each in completed if "day" in each]
    published = [record for record in records if record.outcome == "published"]
    assert sorted(dated) == [(str(each.day), each.problem, each.commit) for each in published]

    has_branch = layout.FAILURES_BRANCH in remote.heads()
    told = json.loads(remote.read(failures.PATH, layout.FAILURES_BRANCH)) if has_branch else []
    failed = [str(record.day) for record in records if record.outcome == "failed"]
    assert [failure["day"] for failure in told] == failed

    history = set(remote.git("rev-list", "main").split())
    assert history >= {*arena.rival.commits, *(record.commit for record in published)}
    remote.git("fsck", "--no-dangling")


def _progress_matches_the_files(arena):
    remote, listed = arena.world.remote, sorted(arena.world.published())
    paths, modules = remote.paths(), [CrateFiles().module_path(name) for name in listed]
    found = {path for path in paths if path.startswith(f"{MODULES}/")}
    assert sorted(found - {MODULE_INDEX}) == modules
    declared = re.findall(r'#\[path = "(.+)"\]', remote.read(MODULE_INDEX))
    assert sorted(f"{MODULES}/{name}" for name in declared) == modules
    for name in set(listed) - arena.rival.solved:
        own = (
            layout.manifest_path,
            layout.evidence_path,
            layout.exam_path,
            CrateFiles().snippet_path,
        )
        assert {path_of(name) for path_of in own} <= paths
        assert remote.read("README.md").count(f"[{name}]") == 1


def _nothing_is_left_over(arena):
    left = [path.name for path in arena.tmp.folder.iterdir()]
    assert not left, f"left in the temporary folder: {left}"
    for path in filter(lambda path: path.is_file(), arena.world.root.rglob("*")):
        content = path.read_bytes()
        assert not any(key.encode() in content for key in arena.keys), f"{path} holds a key"
