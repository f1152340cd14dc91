"""The inputs that are kept between commands."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from solver_dagster.core.config.settings import Settings
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.judge import suite_cache
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.suite_cache import SuiteCache
from solver_dagster.languages.registry import language_of
from solver_dagster.problems import samples
from solver_dagster.problems.problem import Example

NAME = "count-downhill-paths"
PROBLEM, EXAM = samples.problem(NAME), samples.exam(NAME)


@pytest.fixture(scope="module")
def judge():
    return Judge(language_of(settings := Settings()), settings.judge)


@pytest.fixture(scope="module")
def suite(judge):
    return judge.prepare(PROBLEM, EXAM, 5)


@pytest.fixture
def cache(tmp_path, suite):
    kept = SuiteCache(tmp_path / "inputs")
    kept.keep(PROBLEM, suite)
    return kept


def test_a_kept_suite_is_the_one_that_was_made(cache, suite):
    kept = cache.load(PROBLEM, EXAM)
    assert kept == suite
    for part in ("known", "seen", "traits", "relations"):
        assert repr(getattr(kept.space, part)) == repr(getattr(suite.space, part))
    assert cache.folder.stat().st_mode & 0o077 == 0


def test_the_kept_seed_is_used_unless_another_is_named(cache, judge, suite, monkeypatch):
    made = []

    def prepare(_judge, _problem, _source, seed, _also_valid):
        made.append(seed)
        return replace(suite, seed=seed)

    monkeypatch.setattr(Judge, "prepare", prepare)
    for named, used in [(None, 5), (5, 5), (0, 0), (None, 0)]:
        examiner = Examiner(judge, PROBLEM, cache)
        assert examiner.suite(examiner.try_exam(EXAM, named)).seed == used
    assert made == [0]


def test_it_is_not_found_once_anything_that_made_it_has_changed(cache, monkeypatch):
    one_more = (*PROBLEM.examples, Example(args=[[1]], expected=1))
    for change in ({"examples": one_more}, {"statement": PROBLEM.statement + "0"}):
        assert cache.load(PROBLEM.model_copy(update=change), EXAM) is None
    assert cache.load(PROBLEM, EXAM + "\n") is None
    monkeypatch.setattr(suite_cache, "_code_digest", lambda: "another release")
    assert cache.load(PROBLEM, EXAM) is None


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-1],
        lambda content: b"\xff" * 100,
        lambda content: content.replace(b'"expected":1,', b'"expected":2,', 1),
    ],
)
def test_a_damaged_file_is_not_used_and_is_replaced(cache, suite, damage):
    [path] = cache.folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert cache.load(PROBLEM, EXAM) is None
    cache.keep(PROBLEM, suite)
    assert cache.load(PROBLEM, EXAM) == suite


def test_an_untrusted_suite_is_not_kept(cache, suite):
    cache.keep(PROBLEM, replace(suite, faults=["Too few inputs."], seed=6))
    assert cache.load(PROBLEM, EXAM) == suite


def test_the_suite_that_was_used_longest_ago_makes_room(cache, suite):
    [path] = cache.folder.iterdir()
    small = replace(cache, most_bytes=path.stat().st_size * 5 // 2)
    small.keep(PROBLEM, replace(suite, python_source="second"))
    for age, each in enumerate(sorted(cache.folder.iterdir(), key=lambda each: each != path)):
        os.utime(each, (age, age))
    assert small.load(PROBLEM, EXAM)
    small.keep(PROBLEM, replace(suite, python_source="third"))
    found = [bool(small.load(PROBLEM, source)) for source in (EXAM, "second", "third")]
    assert found == [True, False, True]


def test_commands_side_by_side_always_find_a_whole_suite(cache, suite):
    def keep_and_load(seed):
        cache.keep(PROBLEM, replace(suite, seed=seed))
        return cache.load(PROBLEM, EXAM).cases == suite.cases

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(keep_and_load, range(8)))


def test_a_folder_that_cannot_be_made_only_costs_time(tmp_path, suite):
    (tmp_path / "file").touch()
    cache = SuiteCache(tmp_path / "file" / "inputs")
    cache.keep(PROBLEM, suite)
    assert cache.load(PROBLEM, EXAM) is None


def test_a_solution_cannot_see_the_kept_answers(judge, suite):
    """The probe is an exam, as a Rust solution may not name a file. Both run in one sandbox."""
    cache = SuiteCache.of_user()
    cache.keep(PROBLEM, suite)
    probe = "import os\ndef valid(root): return os.path.exists({!r})\n"
    sees = [
        judge.consult(PROBLEM, probe.format(str(path)), [[1]], []).valid
        for path in (Path("/usr"), cache.folder)
    ]
    assert (cache.folder.exists(), sees) == (True, [True, False])
