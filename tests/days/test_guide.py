"""The guide's own commands, from an empty folder to a published page."""

from tests.cli_runner import configure
from tests.manual import follow, saved_problems
from tests.requirements import needs_shared

CHANGING = r"\d{4}-\d\d-\d\d|commit \w+|\d+ cases"
TWO_SUM = """\
pub struct Solution;

impl Solution {
    pub fn two_sum(nums: Vec<i32>, target: i32) -> Vec<i32> {
        let mut seen = std::collections::HashMap::new();
        let pair = nums.into_iter().zip(0..).find_map(|(number, at)| {
            let earlier = seen.get(&(target - number)).copied();
            seen.insert(number, at);
            earlier.map(|earlier| vec![earlier, at])
        });
        pair.unwrap_or_default()
    }
}
"""


@needs_shared
def test_the_guide_leads_from_nothing_to_a_published_page(world, tmp_path):
    world.leetcode.replies = saved_problems(1, 217)
    world.solutions.append(TWO_SUM)

    def use_the_loopback_servers(line):
        if line.startswith("solver init"):
            leetcode, model = {"url": world.leetcode.graphql_url}, {"base_url": world.gemini.url}
            configure(tmp_path / "solver", leetcode=leetcode, model=model)

    ran = follow(
        "daily", tmp_path, keys=world.env, after=use_the_loopback_servers, changing=CHANGING
    )
    assert ran == ["init", "doctor", "run", "show", "status", "inbox", "add"]
    assert world.requests == ["solution"], "the exam of problem 1 comes with the package"
