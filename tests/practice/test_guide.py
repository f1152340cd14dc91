"""The guide's own commands and solutions, with no key and no workspace."""

from tests.manual import follow, saved_problems
from tests.requirements import needs_shared

CHANGING = r"\d+ cases, seed \d+|(?<=Input:    ).*|On an? .* input"


@needs_shared
def test_the_guide_leads_from_nothing_to_a_result(leetcode, tmp_path):
    leetcode.replies = saved_problems(217, 242)
    ran = follow("practice", tmp_path, keys=leetcode.cookies, changing=CHANGING)
    assert ran == ["start", "judge", "judge", "progress", "send", "start"]
