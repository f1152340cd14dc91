import json
import re
import subprocess

import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.practice.project import starting_source
from solver_dagster.problems import samples
from solver_dagster.problems.reply import read_reply
from tests.cli_runner import solver
from tests.requirements import SHARED, needs_shared, require_tool
from tests.servers.leetcode import paid, variant
from tests.world import LAMPS, lamps

PATHS = "count-downhill-paths"
PATHS_BODY = """let Some(node) = root else { return 0 };
        let node = node.borrow();
        let below = [&node.left, &node.right].into_iter().flatten();
        below
            .map(|to| (to.borrow().val < node.val) as i32 + Self::count_downhill(Some(to.clone())))
            .sum()"""


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def with_stub(stub):
    snippets = [{"lang": "Rust", "langSlug": "rust", "code": stub}]
    return read_reply(variant(samples.reply(LAMPS), codeSnippets=snippets))


def assert_they_compile(problems, folder):
    """With their tests, as modules of one crate, since starting rustc is most of the cost."""
    for number, problem in enumerate(problems):
        (folder / f"p{number}.rs").write_text(starting_source(problem))
    (folder / "lib.rs").write_text("".join(f"mod p{n};" for n in range(len(problems))))
    flags = "--test", "--edition=2024", "--emit=metadata", "-Awarnings"
    done = subprocess.run(
        [require_tool("rustc"), "lib.rs", *flags], cwd=folder, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


def test_cargo_runs_the_examples_at_once(tmp_path):
    (tmp_path / "Cargo.toml").write_text("[workspace]\n")  # Someone else's, around the project.
    assert solver("start", samples.path(PATHS)).status == 0
    project = tmp_path / "007-count-downhill-paths"
    assert samples.problem(PATHS).statement in (project / "PROBLEM.md").read_text()

    def cargo(*words):
        argv = [require_tool("cargo"), *words]
        return subprocess.run(argv, cwd=project, capture_output=True, text=True)

    assert cargo("fmt", "--check").returncode == 0
    assert "0 passed; 3 failed" in cargo("test", "--offline").stdout
    source = project / "src/lib.rs"
    source.write_text(source.read_text().replace("todo!()", PATHS_BODY))
    assert "3 passed; 0 failed" in cargo("test", "--offline").stdout


def test_starting_again_restores_what_is_missing_and_no_more(tmp_path):
    solver("start", samples.path(LAMPS), "mine")
    (tmp_path / "mine/src/lib.rs").write_text("my work")
    before = contents(tmp_path)
    (tmp_path / "mine/PROBLEM.md").unlink()

    again = solver("start", samples.path(LAMPS), "mine")
    assert (again.status, "PROBLEM.md written again" in again.stdout) == (0, True)
    other = solver("start", samples.path(PATHS), "mine")
    assert (other.status, "the project of 001-count-lit-lamps" in other.stderr) == (2, True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("own_ignore", [None, "*.log"])
def test_git_never_gets_the_statement_and_a_clone_gets_it_back(tmp_path, monkeypatch, own_ignore):
    def git(*words):
        identity = "-c", "user.name=Me", "-c", "user.email=me@example.invalid"
        return subprocess.check_output(["git", *identity, *words], text=True)

    (reply := tmp_path / "reply.json").write_text(json.dumps(variant(lamps(1), fromLeetcode=True)))
    git("init", "-q", "mine")
    if own_ignore:
        (tmp_path / "mine/.gitignore").write_text(own_ignore)
    assert solver("start", reply, "mine").status == 0
    if own_ignore:  # Its manifest does not name the problem until it is started again.
        (tmp_path / "mine/Cargo.toml").write_text('[package]\nname = "mine"\n\n[workspace]')
        assert solver("start", reply, "mine").status == 0
    (tmp_path / "mine/src/lib.rs").write_text("my work")
    git("-C", "mine", "add", ".")
    git("-C", "mine", "commit", "-qm", "Start")
    assert "a row of lamps" not in git("-C", "mine", "log", "--patch")

    git("clone", "-q", "mine", "clone")
    monkeypatch.chdir(clone := tmp_path / "clone")
    assert "`solver start 001-lamps-1 .`" in solver("judge").stderr
    assert solver("start", reply, ".").status == 0
    assert "a row of lamps" in (clone / "PROBLEM.md").read_text()
    assert (git("status", "--short"), (clone / "src/lib.rs").read_text()) == ("", "my work")
    assert (clone / ".gitignore").read_text().splitlines()[0] == (own_ignore or "/target/")


@pytest.mark.parametrize("name", ["mine/Cargo.toml", "mine/src/lib.rs", "mine/src", "mine"])
def test_a_folder_with_other_work_in_it_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("my work")
    result = solver("start", samples.path(LAMPS), "mine")
    assert (result.status, "nothing was written" in result.stderr) == (2, True)
    assert contents(tmp_path) == {tmp_path / name: b"my work"}


def test_a_file_on_the_way_to_the_folder_is_bad_input(tmp_path):
    (tmp_path / "notes").write_text("my work")
    result = solver("start", samples.path(LAMPS), "notes/mine")
    assert (result.status, "notes is not a folder" in result.stderr) == (2, True)


def test_a_problem_that_cannot_be_judged_says_why(tmp_path):
    (tmp_path / "paid.json").write_text(json.dumps(paid(lamps(1))))
    result = solver("start", "paid.json")
    assert (result.status, "paid accounts" in result.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["paid.json"]


def test_no_code_of_a_stubs_reaches_cargo():
    body = 'impl Solution { pub fn f(a: Vec<i32>) -> i32 { std::fs::remove_file("x"); 0 } }'
    assert "remove_file" not in starting_source(with_stub(body))
    pattern = 'impl Solution { pub fn f(include!("x"): Vec<i32>) -> i32 {} }'
    with pytest.raises(BadInput, match="more than a signature"):
        starting_source(with_stub(pattern))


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
