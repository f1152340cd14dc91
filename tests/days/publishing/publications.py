"""Publications of the sample problems, and a repository as the original project leaves one."""

import json
from dataclasses import replace
from datetime import date

from solver_dagster.days.publishing.publication import Provenance, Publication
from solver_dagster.problems import samples

MODULE = """\
pub struct Solution;

impl Solution {
    pub fn answer() -> i32 {
        42
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn answers() {
        assert_eq!(super::Solution::answer(), 42);
    }
}
"""


def day(number):
    return date(2026, 12, number)


def publication(number, on, *, problem=None, **changes):
    """Sample `number` on that day of December, or submitted by a person if `on` is None."""
    sample = samples.problem(samples.names()[number - 1])
    plain = Publication(
        problem=sample.model_copy(update=problem),
        day=on and day(on),
        module=MODULE,
        snippet="impl Solution {}\n",
        digest=f"digest-{number}",
        explanation="It counts.",
        exam_source="def reference(): ...\n",
        evidence={"coverage": 100.0},
        provenance=Provenance(model="a-model", tokens=(5, 3, 2, 10), seconds=1.5),
    )
    return replace(plain, **changes)


def manifest(problem_id, challenge_date="2026-11-01", **fields):
    return json.dumps({"id": problem_id, "challenge_date": challenge_date, **fields})


def original_repository():
    progress = {
        "completed": [
            "001-first",
            {
                "id": "002-second",
                "published_at": "2026-11-02T04:20:00Z",
                "commit": "a" * 40,
                "x": 1,
            },
        ],
        "skipped": [{"id": "003-paid-only", "reason": "paid-only", "skipped_at": "2026-11-03"}],
        "updated_at": "2026-11-03T04:20:00Z",
        "note": "caf\u00e9",
    }
    return {
        "Cargo.toml": '[package]\nname = "theirs"\nversion = "0.1.0"\nedition = "2021"\n',
        "README.md": "# Theirs\n\nWritten by hand.\n",
        "src/lib.rs": "//! Theirs.\n#![forbid(unsafe_code)]\n\npub mod problems;\n",
        "src/problems/mod.rs": "//! Problems.\n"
        + "".join(
            f'\n#[path = "{stem}.rs"]\npub mod _{stem};\n'
            for stem in ("001_first", "002_second", "004_unrecorded")
        )
        + "\npub mod zebra;\n",
        "src/problems/001_first.rs": MODULE,
        "src/problems/002_second.rs": MODULE,
        "src/problems/004_unrecorded.rs": MODULE,
        "src/problems/zebra.rs": MODULE,
        "challenges/001-first.json": manifest("001-first"),
        "challenges/004-unrecorded.json": manifest("004-unrecorded"),
        "challenges/005-later.json": manifest("005-later", "2026-11-09"),
        "challenges/by-hand.json": manifest("by-hand", "2026-11-05", remark="mine"),
        "challenges/by-hand-too.json": manifest("by-hand-too", "2026-11-05"),
        "challenges/bodies/001-first.json": "{}",
        "state/progress.json": json.dumps(progress, indent=2) + "\n",
    }
