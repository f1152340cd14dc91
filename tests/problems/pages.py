"""Small problems in the form of LeetCode's replies."""

from html import escape

from solver_dagster.problems import samples
from solver_dagster.problems.reply import read_reply
from tests.servers.leetcode import variant

TREE = "Option<Rc<RefCell<TreeNode>>>"


def pre_layout(given, answer):
    return (
        f"<pre>\n<strong>Input:</strong> {escape(given)}\n"
        f"<strong>Output:</strong> {escape(answer)}\n"
        "<strong>Explanation:</strong> 7 is [1].\n</pre>"
    )


def block_layout(given, answer):
    return (
        '<div class="example-block">'
        f'<p><strong>Input: </strong><span class="example-io">{escape(given)}</span></p>'
        f'<p><strong>Output:</strong>&nbsp;<span class="example-io">{escape(answer)}</span></p>'
        "<p><strong>Explanation:</strong></p><p>7 is [1].</p></div>"
    )


def function(signature):
    return f"impl Solution {{\n    pub fn {signature} {{\n\n    }}\n}}"


def read(stub, *examples, task="Solve it.", remark="", layout=pre_layout):
    shown = "".join(f"<p>Example 1:</p>{layout(*example)}" for example in examples)
    return read_reply(
        variant(
            samples.reply("count-lit-lamps"),
            content=f"<p>{task}</p>{shown}<p>{remark}</p>",
            codeSnippets=[{"langSlug": "rust", "code": stub}],
        )
    )
