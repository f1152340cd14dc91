import os
import subprocess
from dataclasses import dataclass, field

import pytest

from solver_dagster.core.config.checks import JudgeSettings, QualitySettings
from solver_dagster.days.solving.digest import digest
from solver_dagster.days.solving.results import Verification, gate_names
from solver_dagster.days.solving.verify import Verifier
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.results import Counterexample
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems import samples
from tests.judge.judges import RUST

pytestmark = pytest.mark.fresh_gates

TREE, DESIGN, SEVERAL = "count-downhill-paths", "run-a-cloakroom", "pick-a-free-berth"
PROBLEM, RIGHT = samples.problem(TREE), samples.solution(TREE)
START = "let mut downhill = 0;"
LIKELY_BUG = f"{START} assert!(downhill - downhill == 0);"

PLAIN_SNIPPET = """\ufeff// Pasted from an editor.\r
use std::{cell::RefCell, rc::Rc};\r
impl Solution {\r
  /// ```
  /// panic!("a doctest ran");
  /// ```
  pub fn count_downhill(root: Option<Rc<RefCell<TreeNode>>>) -> i32 {
    let Some(root) = root else { return 0 };
    let (hut, mut count) = (root.borrow(), 0);
    let children = [hut.left.clone(), hut.right.clone()];
    for i in 0..2 { if let Some(child) = &children[i] {
      count = count + (child.borrow().val < hut.val) as i32
        + Self::count_downhill(children[i].clone());
    } }
    return count;
  }
}
/**
 *     panic!("another doctest ran");
 */"""


@dataclass(frozen=True)
class WatchedJudge(Judge):
    sources: list = field(default_factory=list)

    def judge(self, problem, source, *args, **options):
        self.sources.append(source)
        return super().judge(problem, source, *args, **options)


@pytest.fixture(scope="module")
def judge():
    return WatchedJudge(RUST, JudgeSettings())


@pytest.fixture(scope="module")
def verify(judge):
    def run(source, problem=PROBLEM, files=(), suite=None, **options):
        verifier = Verifier(judge, RUST.gates(dict(files).get), QualitySettings())
        return verifier.verify(problem, source, suite=suite, **options)

    return run


@pytest.fixture(scope="module")
def verified_snippet(verify):
    return verify(PLAIN_SNIPPET, by_person=True)


def failed(verification):
    assert not verification.passed
    return [gate.name for gate in verification.gates if gate.status == "failed"]


def test_a_right_solution_passes_on_its_final_bytes(verify, judge):
    earlier = Counterexample(args=[[9, 1, 2]], expected=2, got=0, kind="tiny")
    verification = verify(RIGHT.replace(START, "let  mut downhill=(0);"), earlier=[earlier])
    assert [(gate.name, gate.status) for gate in verification.gates] == [
        (name, "passed") for name in gate_names("clippy")
    ]
    assert verification.shown_source == RIGHT
    assert "fn counterexample_1" in verification.module
    assert judge.sources[-1] == verification.module
    assert verification.digest == digest(verification.module, PROBLEM, None)
    assert verification.coverage == 100
    assert Verification.model_validate_json(verification.model_dump_json()).passed
    solution = RIGHT[RIGHT.index("impl Solution") : RIGHT.index("\n#[cfg(test)]")]
    assert verification.snippet == f"use std::cell::RefCell;\nuse std::rc::Rc;\n\n{solution}"


def test_verified_modules_pass_under_plain_cargo(verify, verified_snippet, judge, tmp_path):
    suite = judge.prepare(samples.problem(SEVERAL), samples.exam(SEVERAL), seed=1)
    private_design = samples.solution(DESIGN).replace("pub ", "").partition("#[cfg(test)]")[0]
    verified = {
        "snippet": verified_snippet,
        "design": verify(private_design, samples.problem(DESIGN), by_person=True),
        "several": verify(samples.solution(SEVERAL), samples.problem(SEVERAL), suite=suite),
    }
    assert {name: each.diagnostics for name, each in verified.items() if not each.passed} == {}
    assert judge.sources[-1] == verified["several"].module
    assert "struct Cloakroom" in verified["design"].snippet
    assert "#![" not in verified["design"].snippet
    files = {
        "Cargo.toml": '[package]\nname = "solutions"\nedition = "2024"\n\n[workspace]\n',
        "src/lib.rs": "#![forbid(unsafe_code)]\n\npub mod problems;\n",
        "src/problems/mod.rs": "".join(f"pub mod {name};\n" for name in sorted(verified)),
    }
    for name, verification in verified.items():
        files[f"src/problems/{name}.rs"] = f"// A header.\n{verification.module}"
    (tmp_path / "src" / "problems").mkdir(parents=True)
    for path, text in files.items():
        (tmp_path / path).write_text(text)
    env = os.environ | {
        "PATH": f"{Toolchain.find(RUST.sandbox).sysroot / 'bin'}:{os.environ['PATH']}"
    }
    for command in (
        "test --offline",
        "clippy --offline --all-targets -- -D warnings",
        "fmt --check",
    ):
        cargo = ["cargo", *command.split()]
        ran = subprocess.run(cargo, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr


def test_a_published_module_verifies_again_unchanged(verify, verified_snippet):
    published = verified_snippet.module
    assert verify(published, by_person=True).module == published


@pytest.mark.parametrize(
    "source",
    [
        RIGHT.replace(START, f"{START} std::process::exit(0);"),
        RIGHT.replace(START, f"{START} std::io::stdin();"),
        f"{RIGHT}fn main() {{ std::process::exit(0); }}",
    ],
    ids=["exit", "stdin", "in main"],
)
def test_a_forbidden_construct_stops_everything(verify, judge, source):
    judged_before = len(judge.sources)
    verification = verify(source)
    assert (failed(verification), verification.forbidden) == (["contract"], True)
    assert len(judge.sources) == judged_before


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("", "has to contain `pub fn count_downhill"),
        (RIGHT.replace("-> i32", "-> i64"), "has to be the stub's"),
        (RIGHT.replace("pub struct Solution;", ""), "pub struct Solution;"),
        (RIGHT.replace(START, f"{START} if cfg!(test) {{ downhill += 0; }}"), "`cfg!`"),
        (RIGHT + "//" * 60_000, "longer than"),
        ('r#"' * 33_000, "to parse"),
    ],
    ids=["empty", "signature", "type", "test_variant", "length", "parse_time"],
)
def test_any_other_broken_contract_can_be_repaired(verify, source, said):
    verification = verify(source)
    assert (failed(verification), verification.forbidden) == (["contract"], False)
    assert said in verification.diagnostics


@pytest.mark.parametrize(
    "source",
    [
        RIGHT[: RIGHT.index(START)],
        RIGHT.replace("std::rc", "std::rcs"),
        RIGHT.replace(START, 'let mut downhill = "";'),
    ],
    ids=["cut_short", "misspelt", "wrong_type"],
)
def test_what_does_not_compile_is_the_judges_compile_error(verify, source):
    verification = verify(source)
    assert (failed(verification), verification.forbidden) == (["judge"], False)
    assert verification.judgement.verdict == "compile_error"


def test_a_wrong_answer_is_reported_before_any_lint(verify):
    verification = verify(RIGHT.replace(START, f"{LIKELY_BUG} downhill += 1;"))
    assert failed(verification) == ["judge"]
    assert verification.judgement.verdict == "wrong_answer"


def test_an_undecided_answer_does_not_pass(verify):
    verification = verify(samples.solution(SEVERAL), samples.problem(SEVERAL))
    assert verification.judgement.undecided
    assert failed(verification) == ["judge"]


def test_a_candidate_cannot_switch_clippy_off_and_hears_of_every_fault_at_once(verify):
    untested = "fn rare(n: i32) -> i32 { let a = n * n; let b = a * a; let c = b * b; c * c }\n"
    start = f"{LIKELY_BUG} if downhill > 0 {{ return rare(downhill); }}"
    source = "#![allow(warnings, clippy::all)]\n" + RIGHT.replace(START, start) + untested
    verification = verify(source)
    assert failed(verification) == ["clippy", "coverage"]
    line = verification.shown_source[: verification.shown_source.index("assert!")].count("\n") + 1
    assert f"solution.rs:{line}:" in verification.diagnostics


@pytest.mark.parametrize("expected", ["7", '"zero"'], ids=["failing", "not_compiling"])
def test_the_candidates_own_tests_have_to_pass(verify, expected):
    assert failed(verify(RIGHT.replace("(None), 0)", f"(None), {expected})"))) == ["tests"]


def test_a_solution_that_needs_its_own_node_type_fails_as_a_snippet(verify):
    source = RIGHT.replace("derive(Debug", "derive(Default, Debug")
    source = source.replace(START, "let mut downhill = TreeNode::default().val;")
    assert failed(verify(source)) == ["snippet"]


def test_a_solutions_own_methods_on_a_node_type_stay_in_the_snippet(verify):
    source = RIGHT.replace(
        "impl TreeNode {", "impl TreeNode { fn height(&self) -> i32 { self.val }"
    )
    verification = verify(source.replace("< hut.val", "< hut.height()"))
    assert verification.passed
    assert "fn height" in verification.snippet
    assert "fn new" not in verification.snippet


def test_the_destinations_edition_applies(verify):
    source = RIGHT.replace("pending", "gen")
    assert verify(source, files={"Cargo.toml": 'package.edition = "2021"'}).passed
    assert verify(source).judgement.verdict == "compile_error"


def test_the_digest_covers_the_module_the_problem_and_the_exam():
    other = PROBLEM.model_copy(update={"examples": PROBLEM.examples[1:]})
    subjects = [("a", PROBLEM, None), ("b", PROBLEM, None), ("a", other, None), ("a", PROBLEM, "")]
    assert len({digest(*subject) for subject in subjects}) == len(subjects)
