"""The exams that come with the package."""

import ast
import json

import pytest

from solver_dagster.core.config.settings import Settings
from solver_dagster.judge import library
from solver_dagster.judge.exam import trust
from solver_dagster.judge.exam.runner import Batch, ExamRunner
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.suite import example_cases
from solver_dagster.languages.registry import language_of
from solver_dagster.problems import samples
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.echoes_in_code import python_without_echoes
from solver_dagster.problems.reply import read_reply
from tests.requirements import SHARED, needs_shared

FILES = sorted(library.FOLDER.glob("*.py"))


@pytest.fixture(scope="module")
def judge():
    return Judge(language_of(settings := Settings()), settings.judge)


def test_each_is_labelled_and_has_a_signature_and_every_function():
    for path in FILES:
        module = ast.parse(source := path.read_text())
        defined = {node.name for node in module.body if isinstance(node, ast.FunctionDef)}
        assert "model-written" in ast.get_docstring(module), path.name
        assert source.startswith("# Signature: "), path.name
        assert defined >= {"reference", "valid", "generate"}, path.name
        assert "fast" in defined or "\nfast = " in source, path.name
    assert len(FILES) > 40


@needs_shared
def test_each_fits_its_saved_problem_and_repeats_none_of_the_statement(judge):
    replies = [it for path in FILES if (it := SHARED / f"leetcode/{path.stem}.json").exists()]
    for reply in replies:
        problem = read_reply(json.loads(reply.read_text()))
        source = library.exam(problem)
        assert source, problem.id
        assert python_without_echoes(source, Echoes(problem)) == source, problem.id
        examples = example_cases(problem)
        jobs = [{"line": example.line} for example in examples]
        batches = {task: Batch(task, jobs) for task in ("valid", "answer")}
        records = ExamRunner(judge.language.sandbox, source).run(batches).records
        faults = trust.reference_faults(problem, examples, records["valid"], records["answer"])
        assert list(faults) == [], problem.id
    assert len(replies) > len(FILES) / 2


def test_only_an_exam_from_elsewhere_is_doubted(judge, tmp_path, monkeypatch):
    """The promise holds for every input, so no `valid` can be seen to check it."""
    problem, exam = samples.problem("count-lit-lamps"), samples.exam("count-lit-lamps")
    promise = "You may assume that every lamp is wired.\n\n"
    problem = problem.model_copy(update={"statement": promise + problem.statement})
    monkeypatch.setattr(library, "FOLDER", tmp_path)
    (tmp_path / "0001-count-lit-lamps.py").write_text(exam)
    assert "every lamp is wired" in judge.prepare(problem, exam + "\n", 1).doubt
    assert judge.prepare(problem, exam, 1).doubt == ""
