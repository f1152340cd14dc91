"""One small problem of each shape, with a right solution and a nearly right one."""

from typing import NamedTuple

from solver_dagster.problems.examples import Shown
from solver_dagster.problems.judgeable import make_judgeable
from solver_dagster.problems.problem import AnswerRule, Problem
from tests.judge.made_up import LIST, TREE, problem, snippet


class Shape(NamedTuple):
    problem: Problem
    right: str
    wrong: str


def shape(stub, right, wrong, given, answered, **rule):
    """The example is read as a statement's is, since it can decide the shape."""
    read, faults = make_judgeable(problem(stub), [Shown(given, answered)])
    assert not faults
    assert read.unsupported is None
    return Shape(read.model_copy(update={"answer_rule": AnswerRule(**rule)}), right, wrong)


def function(signature, right, wrong, given, answered, **rule):
    sources = (snippet(signature, body) for body in ("", right, wrong))
    return shape(*sources, given, answered, **rule)


TALLY = """
struct Tally {{ marks: Vec<f64> }}
impl Tally {{
    fn new(first: f64) -> Self {{ Self {{ marks: vec![first] }} }}
    fn add_mark(&mut self, mark: f64) {{ self.marks.push(mark) }}
    fn mean(&self) -> f64 {{ self.marks.iter().sum::<f64>() / {count} }}
    fn is_empty(&self) -> bool {{ self.marks.is_empty() }}
}}
"""
RIGHT_TALLY = TALLY.format(count="self.marks.len() as f64")

SHAPES = {
    "in place": function(
        "mirror(rows: &mut Vec<Vec<char>>)",
        "rows.iter_mut().for_each(|row| row.reverse());",
        "rows.reverse();",
        'rows = [["\'","é"],[]]',
        '[["é","\'"],[]]',
    ),
    "first k, in any order": function(
        "drop_zeros(nums: &mut Vec<i32>) -> i32",
        "nums.sort_by_key(|n| -n); nums.iter().filter(|&&n| n != 0).count() as i32",
        "nums.sort_by_key(|n| -n); nums.len() as i32",
        "nums = [1,0,2]",
        "2, nums = [1,2,_]",
        unordered_depths=(0,),
    ),
    "borrowed text": function(
        "shout(word: &str, marks: &[char]) -> String",
        "word.to_uppercase() + &String::from_iter(marks)",
        "word.to_ascii_uppercase() + &String::from_iter(marks)",
        'word = "ré\\"🦀", marks = ["!"]',
        '"RÉ\\"🦀!"',
    ),
    "64 bits": function(
        "negate(n: i64) -> i64",
        "-n",
        "-(n as f64) as i64",
        "n = 9007199254740993",
        "-9007199254740993",
    ),
    "floats": function(
        "thirds(nums: Vec<i32>) -> Vec<f64>",
        "nums.iter().map(|&n| f64::from(n) / 3.0).collect()",
        "nums.iter().map(|&n| f64::from(n * n) / f64::from(3 * n)).collect()",
        "nums = [0,1,3]",
        "[0,0.33333,1.00000]",
    ),
    "only the outer order is free": function(
        "pairs(n: i32) -> Vec<Vec<i32>>",
        "(0..n).rev().map(|low| vec![low, low + 1]).collect()",
        "(0..n).rev().map(|low| vec![low + 1, low]).collect()",
        "n = 2",
        "[[0,1],[1,2]]",
        unordered_depths=(0,),
    ),
    "lists in a vector": function(
        f"behead(lists: Vec<{LIST}>) -> Vec<{LIST}>",
        "lists.into_iter().map(|head| head?.next).collect()",
        "lists",
        "lists = [[1,2,3],[],[4]]",
        "[[2,3],[],[]]",
    ),
    "trees in a vector": function(
        f"branches(root: {TREE}) -> Vec<{TREE}>",
        "let n = root.unwrap(); let n = n.borrow(); vec![n.right.clone(), n.left.clone()]",
        "let n = root.unwrap(); let n = n.borrow(); vec![n.left.clone(), n.left.clone()]",
        "root = [1,2,3,null,4]",
        "[[2,null,4,null,null],[3]]",
        unordered_depths=(0,),
    ),
    "nodes by value": function(
        f"sibling(root: {TREE}, node: {TREE}) -> {TREE}",
        """let top = root?; let top = top.borrow();
        let is_left = Rc::ptr_eq(top.left.as_ref()?, &node?);
        if is_left { top.right.clone() } else { top.left.clone() }""",
        "root.and(node)",
        "root = [1,2,3,null,null,4], node = 2",
        "3",
    ),
    "design": shape(
        RIGHT_TALLY.replace("&mut self", "&self"),
        RIGHT_TALLY,
        TALLY.format(count="2.0"),
        '["Tally","addMark","mean","addMark","mean","isEmpty"]\n[[1],[2.0],[],[2],[],[]]',
        "[null,null,1.5,null,1.66667,false]",
    ),
}
