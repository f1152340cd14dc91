"""What all languages do alike. Each has its solutions to the lamps problem in `snippets/`."""

import os
import shlex
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import pytest

from solver_dagster.core.config.checks import JudgeSettings
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, ConfigError
from solver_dagster.days.publishing.publication import Publication
from solver_dagster.days.publishing.repository import SolutionsRepository
from solver_dagster.days.solving.verify import Verifier
from solver_dagster.judge.builds import Builds
from solver_dagster.judge.execution import RunLimits, execute
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.published_tests import published_tests
from solver_dagster.judge.results import Counterexample
from solver_dagster.languages.published_tests import LeftOut
from solver_dagster.languages.registry import NAMES, language_named
from solver_dagster.practice.project import language_in, start_project
from solver_dagster.problems import samples
from tests.remotes import BareRemote
from tests.requirements import require_tool

LAMPS = samples.problem("count-lit-lamps")
SHAPES = {
    "floats": "strength-of-a-blend",
    "tree": "count-downhill-paths",
    "list": "repack-the-wagons",
    "in place": "keep-the-record-throws",
    "design": "run-a-cloakroom",
    "text": "mend-a-sticky-key",
}


@pytest.fixture(params=NAMES, scope="module")
def language(request):
    require_tool("bwrap")
    return language_named(request.param, Settings())


@pytest.fixture
def judge(language):
    return Judge(language, JudgeSettings())


@pytest.fixture
def verifier(judge):
    return Verifier(judge, judge.language.gates(lambda _: None), Settings().quality)


@pytest.fixture
def snippets(language):
    return tomllib.loads(
        (Path(__file__).with_name("snippets") / f"{language.name}.toml").read_text()
    )


@cache
def lamps_suite():
    """One exam's inputs serve every language."""
    judge = Judge(language_named("rust", Settings()), JudgeSettings())
    return judge.prepare(LAMPS, samples.exam(LAMPS.slug), seed=7)


def run_tests(language, folder):
    """With the usual command, and outside the sandbox, as a person would."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        shlex.split(language.test_command),
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )


def workspace_in(folder, name, **repository):
    return Workspace(folder, Settings(repository={"language": name, **repository}))


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_passes_its_examples(judge, shape):
    source = samples.solution(SHAPES[shape], judge.language.suffix)
    judgement = judge.judge(samples.problem(SHAPES[shape]), source)
    assert (judgement.verdict, judgement.diagnostics) == ("passed_examples", "")


def test_an_input_that_the_language_cannot_represent_blames_no_solution(judge):
    problem, language = samples.problem("mend-a-sticky-key"), judge.language
    wide = Counterexample(args=["🙂🙂", "🙂"], expected="🙂", got=None, kind="tiny")
    is_narrow = language.name in ("cpp", "java")
    tests = published_tests(problem, [wide], largest=language.largest)
    assert isinstance(tests[-1], LeftOut) == is_narrow
    if is_narrow:
        source = samples.solution(problem.slug, language.suffix)
        judgement = judge.judge(problem, source, earlier=[wide])
        assert judgement.passed and "were not run" in judgement.not_checked[-1]
        with pytest.raises(BadInput, match="cannot hold"):
            judge.run_once(problem, source, wide.args)


def test_a_right_solution_recurses_deeply_and_gets_its_reach_and_cost(judge, snippets):
    judgement = judge.judge(LAMPS, snippets["recurses"], lamps_suite())
    assert (judgement.verdict, judgement.diagnostics) == ("accepted", "")
    assert judgement.reach.lines_not_run == [4]
    assert 0 < judgement.measured.memory_mb < judge.settings.memory_mb


def test_a_crash_is_shrunk_and_placed_at_its_line(judge, snippets):
    judgement = judge.judge(LAMPS, snippets["crashes"], lamps_suite())
    assert (judgement.verdict, len(judgement.counterexample.args[0])) == ("runtime_error", 8)
    assert "mine:5" in judge.language.code.located(judgement.diagnostics, Path("mine"))


def test_prints_are_kept_for_one_input(judge, snippets):
    assert judge.language.code.may_print(snippets["crashes"])
    run = judge.run_once(LAMPS, snippets["crashes"], [[1, 0, 1]])
    assert (run.answer, run.prints) == (2, "seen 3\n")


def test_a_compile_error_is_placed_at_its_line(judge, snippets):
    judgement = judge.judge(LAMPS, snippets["does_not_compile"])
    assert judgement.verdict == "compile_error"
    assert "mine:3" in judge.language.code.located(judgement.diagnostics, Path("mine"))


def test_limits_stop_a_solution_and_a_printed_answer_does_not_count(language, snippets):
    with Builds(language.compiler, LAMPS, snippets["misbehaves"], counting_lines=False) as builds:

        def run(line, seconds):
            limits = RunLimits(seconds, 2 * seconds, memory_mb=128)
            return execute(builds.plain, [line], "answer", limits, retry=False)

        assert run("[[1]]", 0.2).stop.verdict == "time_limit"
        assert run("[[1,1]]", 10).stop.verdict == "memory_limit"
        assert run("[[1,0,1]]", 10).answers == [-1]


def test_a_solution_that_exits_is_not_accepted(judge, snippets):
    assert judge.judge(LAMPS, snippets["exits"]).verdict in ("runtime_error", "forbidden")


@pytest.mark.parametrize("use", ["uses_a_file", "uses_the_network", "starts_a_process"])
def test_files_the_network_and_processes_are_forbidden(judge, snippets, use):
    assert judge.judge(LAMPS, snippets[use]).verdict == "forbidden"


def test_the_formatter_mends_and_the_linter_objects(verifier, snippets):
    gates = verifier.gates
    source = gates.completed(LAMPS, snippets["untidy"])
    tidied = gates.tidy(LAMPS, source, gates.written_tests(LAMPS, []))
    assert (tidied.format.status, tidied.lint.status) == ("passed", "failed")
    assert snippets["untidy"].strip() not in tidied.module
    if (language := verifier.judge.language).name != "rust":
        said = gates.at_original_lines(tidied.lint.detail, tidied.module, "\n" * 40 + source)
        assert f"{language.project.source}:{42 if language.name == 'java' else 43}: " in said


def test_a_practice_project_fails_its_examples_until_it_is_solved(language, judge, tmp_path):
    problem = samples.problem("share-the-lifts")  # Its answer's order is free at two depths.
    start_project(workspace_in(tmp_path, "rust"), problem, tmp_path / "mine", language)
    (tmp_path / "mine" / ".solver-problem.json").unlink()
    assert language_in(tmp_path / "mine", Settings()).name == language.name
    file = tmp_path / "mine" / language.project.source
    habit = {"cpp": "int main() {}\n", "java": "package mine;\n"}.get(language.name, "")
    source = file.read_text().replace("class Solution {", habit + "class Solution {")
    assert habit in source  # The judge accepts these, so the tests have to.
    file.write_text(source)
    tested = run_tests(language, tmp_path / "mine")
    assert tested.returncode != 0 and "example_1" in tested.stdout + tested.stderr
    assert ": error:" not in tested.stderr  # A compiler quotes the tests too.
    assert "example_1" not in language.code.without_tests(source)


def test_a_published_solution_passes_in_a_clone_and_fixes_the_language(verifier, tmp_path):
    language, problem = verifier.judge.language, samples.problem("share-the-lifts")
    earlier = Counterexample(args=[[1, 200, 2]], expected=[[200], [2, 1]], got=[], kind="tiny")
    source = samples.solution(problem.slug, language.suffix)
    passed = verifier.verify(problem, source, suite=None, earlier=[earlier])
    assert (passed.passed, passed.diagnostics) == (True, "")
    names = language.code.counterexample_test_names(passed.module)
    assert [*verifier.gates.inputs_of_tests(problem, passed.module, names).values()] == [
        [earlier.args]
    ]

    remote = BareRemote(tmp_path / "remote.git")
    workspace = workspace_in(tmp_path, language.name, remote=str(remote.path))
    publication = Publication(
        problem=problem,
        day=None,
        module=passed.module,
        snippet=passed.snippet,
        digest=passed.digest,
        explanation="Huffman coding: none. It is in C:\\users\\u000a \\",  # No comment obeys it.
    )
    SolutionsRepository(workspace).publish(publication)
    tested = run_tests(language, remote.clone(tmp_path / "clone"))
    assert tested.returncode == 0, tested.stdout + tested.stderr
    assert f"```{language.name}\n{passed.snippet}" in remote.read(f"pages/{problem.id}.md")

    other = next(name for name in NAMES if name != language.name)
    changed = workspace_in(tmp_path / "other", other, remote=str(remote.path))
    with pytest.raises(ConfigError, match="holds solutions in"):
        SolutionsRepository(changed).fetch()
