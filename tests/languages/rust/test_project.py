"""The source that a practice project starts with."""

import json
import re
import subprocess

import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.judge.published_tests import published_tests
from solver_dagster.languages.rust.project import starting_source
from solver_dagster.problems import samples
from solver_dagster.problems.reply import read_reply
from tests.requirements import SHARED, needs_shared, require_tool
from tests.servers.leetcode import variant
from tests.world import LAMPS


def source_of(problem):
    return starting_source(problem, published_tests(problem))


def with_stub(stub):
    snippets = [{"lang": "Rust", "langSlug": "rust", "code": stub}]
    return read_reply(variant(samples.reply(LAMPS), codeSnippets=snippets))


def assert_they_compile(problems, folder):
    """With their tests, as modules of one crate, since starting rustc is most of the cost."""
    for number, problem in enumerate(problems):
        (folder / f"p{number}.rs").write_text(source_of(problem))
    (folder / "lib.rs").write_text("".join(f"mod p{n};" for n in range(len(problems))))
    flags = "--test", "--edition=2024", "--emit=metadata", "-Awarnings"
    done = subprocess.run(
        [require_tool("rustc"), "lib.rs", *flags], cwd=folder, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


def test_no_code_of_a_stubs_reaches_cargo():
    body = 'impl Solution { pub fn f(a: Vec<i32>) -> i32 { std::fs::remove_file("x"); 0 } }'
    assert "remove_file" not in source_of(with_stub(body))
    pattern = 'impl Solution { pub fn f(include!("x"): Vec<i32>) -> i32 {} }'
    with pytest.raises(BadInput, match="more than a signature"):
        source_of(with_stub(pattern))


def test_every_sample_compiles(tmp_path):
    keyword = with_stub("impl Solution { pub fn count(box: Vec<i32>) -> i32 {} }")
    assert_they_compile([*map(samples.problem, samples.names()), keyword], tmp_path)


@needs_shared
def test_every_distinct_real_interface_compiles(tmp_path):
    """Interfaces count as distinct here if they take or return other types."""
    replies = {}
    for path in sorted((SHARED / "leetcode").glob("*.json")):
        reply = json.loads(path.read_text())
        for snippet in reply["data"]["question"]["codeSnippets"] or ():
            if snippet["langSlug"] == "rust":
                declared = "\n".join(re.findall(r"(?m)^ *(?:pub )?fn \w+(.*)", snippet["code"]))
                replies.setdefault(frozenset(re.findall(r"(?::|->) [^,(){]*", declared)), reply)
    problems = [problem for problem in map(read_reply, replies.values()) if not problem.unsupported]
    assert len(problems) > 150
    assert_they_compile(problems, tmp_path)
