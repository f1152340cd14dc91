import pytest

from solver_dagster.practice.sources import between_markers, saves, why_not_code
from solver_dagster.problems import samples
from tests.judge.judges import RUST


@pytest.mark.parametrize(
    ("source", "clue"),
    [
        (
            "class Solution:\n    def count(self, a: List[int]) -> int:\n        return 1\n",
            "Python",
        ),
        ("class Solution {\npublic:\n    int count(vector<int>& a) { return 1; }\n};", "C++"),
        ("class Solution {\n    public int count(int[] a) { return 1; }\n}", "Java"),
        ("func count(a []int) int {\n    return 1\n}", "Go"),
        ("var count = function(a) {\n    return 1;\n};", "JavaScript"),
        ("Here it is:\n```rust\nimpl Solution { pub fn count() {} }\n```\n", "Markdown"),
        ("<html><pre>impl Solution { pub fn count(a: Vec&lt;i32&gt;) {} }</pre>", "HTML"),
        (r"{\rtf1\ansi impl Solution \{ pub fn count() \{\} \}}", "rich text"),
        ('{"data": {"question": null}}', "JSON"),
        ("Add up the lamps.", "no `fn`"),
        (" \n", "empty"),
    ],
)
def test_what_is_not_rust_is_named(source, clue):
    why = why_not_code(RUST, source)
    assert "not Rust" in why and clue in why


@pytest.mark.parametrize(
    "source",
    [
        "impl Solution {\n    pub fn count(a: Vec<i32>) -> i32 { a.len( }",
        "impl Solution {\n    pub def count(a) {}\n}",
        "pub struct Solution;",
        "/*\n```\ndef count(a):\n```\n*/\nimpl Solution { pub fn count() {} }",
        *map(samples.solution, samples.names()),
    ],
    ids=lambda _: "",
)
def test_rust_is_left_to_rustc_also_with_mistakes(source):
    assert why_not_code(RUST, source) is None


def test_each_way_of_saving_is_noticed_and_other_files_are_not(tmp_path):
    one, other, draft = (tmp_path / name for name in ("one.rs", "other.rs", "draft"))
    one.write_text("1")
    other.write_text("1")
    saved = saves([one, other])
    assert next(saved) == [one, other]

    one.write_text("12")  # While the first verdict is still being made.
    assert next(saved) == [one]
    draft.write_text("2")
    draft.replace(other)
    one.unlink()
    assert next(saved) == [other]
    one.write_text("12")
    assert next(saved) == [one]
    saved.close()


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("// @lc code=start", "// @lc code=end"),
        ("# @lc code=begin", "  #@LC code=end "),
        ("// @leet imports start\n// @leet imports end\n// @leet start", "// @leet end"),
        (
            "//leetcode submit region begin(Prohibit modification and deletion)",
            "//leetcode submit region end(Prohibit modification and deletion)",
        ),
    ],
)
def test_what_stands_between_a_plug_ins_markers_counts_on_its_own_line(start, end):
    source = f"// @lc app=leetcode id=1\nabove\n{start}\nmine\n{end}\nbelow\n"
    assert between_markers(source) == "\n" * source.splitlines().index("mine") + "mine\n"


def test_a_lone_marker_still_cuts_and_a_mention_of_one_does_not():
    assert between_markers("above\n// @lc code=start\nmine") == "\n\nmine\n"
    assert between_markers("mine\n// @lc code=end\nbelow") == "mine\n"
    mention = 'let a = "// @lc code=start";\n// See @lc code=end\n'
    assert between_markers(mention) == mention
