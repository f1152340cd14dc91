"""One sweep over LeetCode's real replies, which are read where they lie."""

import json
import re
from datetime import date

from solver_dagster.problems.challenge import challenge_files, read_challenge
from solver_dagster.problems.reference import read_problem_file
from tests.requirements import SHARED, needs_shared

UNORDERED_DEPTHS = {
    1: (0,),
    22: (0,),
    27: (0,),
    46: (0,),
    417: (0,),
    15: (0, 1),
    49: (0, 1),
    2215: (1,),
}
UNORDERED_DEPTHS |= dict.fromkeys([54, 950, 1030, 1078, 2197], ())
SEVERAL_ANSWERS = dict.fromkeys([5, 162, 1030, 1405, 2099, 2178], True)
SEVERAL_ANSWERS |= dict.fromkeys([1, 349, 643, 689, 950, 1574, 2197], False)
# Their test cases are binary literals, or differ from what the statement shows.
OWN_INPUTS = {190, 191, 1402, 2609, 2610, 3389, 3743, 3933}


# One test, so that parallel workers do not each repeat the sweep.
@needs_shared
def test_real_replies_are_understood():
    problems = {}
    for path in sorted((SHARED / "leetcode").glob("*.json")):
        problem = read_problem_file(path)
        problems[problem.number] = problem
        question = json.loads(path.read_text())["data"]["question"]
        assert not _hidden_text(question, problem), path.name
        if problem.unsupported is None:
            _check_examples(problem, question)
            files = challenge_files(problem, date(2026, 12, 1))
            kept = problem.model_copy(update={"stubs": {}, "tags": (), "hints": None})
            assert read_challenge(next(iter(files)), files.__getitem__) == kept

    with_rust = [problem for problem in problems.values() if problem.stub]
    unsupported = [problem.unsupported.detail for problem in with_rust if problem.unsupported]
    assert len(unsupported) <= len(with_rust) // 100
    assert not [detail for detail in unsupported if "no usable example" in detail]
    rules = {number: problem.answer_rule for number, problem in problems.items()}
    assert {n: rules[n].unordered_depths for n in UNORDERED_DEPTHS} == UNORDERED_DEPTHS
    assert {n: rules[n].several_answers for n in SEVERAL_ANSWERS} == SEVERAL_ANSWERS


def _hidden_text(question, problem):
    hidden = re.findall(r"opacity: 0;[^>]*>([^<]{9,})", question["content"] or "")
    return [text for text in hidden if text in problem.statement]


def _check_examples(problem, question):
    """LeetCode lists the examples' inputs a second time, as JSON."""
    if problem.number not in OWN_INPUTS:
        listed = [json.loads(line) for line in question["exampleTestcases"].split("\n") if line]
        shown = [value for example in problem.examples for value in example.args]
        assert _without_trailing_nulls(shown) == _without_trailing_nulls(listed), problem.id


def _without_trailing_nulls(values):
    return json.loads(re.sub(r"(, null)+\]", "]", json.dumps(values)))
