import json
import subprocess
import sys

import pytest

from solver_dagster.problems import samples
from tests.cli_runner import solver
from tests.requirements import require_tool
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


def test_judging_in_a_project_loads_no_ledger_network_or_html_parser(leetcode):
    """They would double the time that `solver judge` takes to start."""
    solver("start", 1, "mine")
    script = "import sys; from solver_dagster.cli import main; main(['judge'])\n"
    script += "print({'sqlalchemy', 'httpx', 'bs4'} & sys.modules.keys())"
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd="mine", capture_output=True, text=True, check=True
    )
    assert "runtime_error" in ran.stdout and ran.stdout.endswith("set()\n")
