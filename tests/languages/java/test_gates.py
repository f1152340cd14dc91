"""Java's linter, the mending of a snippet, and how its published tests compare answers."""

import pytest

from solver_dagster.core.sandbox import Limits
from solver_dagster.languages.java.texts import JavaTexts
from solver_dagster.languages.java.tools import JavaTools
from solver_dagster.problems import samples
from tests.judge.made_up import problem, snippet
from tests.requirements import require_tool


@pytest.fixture
def tools(java):
    require_tool("checkstyle")
    return JavaTools(java.sandbox)


def test_a_snippet_loses_what_ties_it_to_a_file_and_its_main(java):
    source = """package mine;
    public class Solution { public int f() { return 1; } public static void main(String[] a) {} }"""

    cleaned = java.code.cleaned(samples.problem("count-lit-lamps"), source)

    assert " ".join(cleaned.split()) == "class Solution { public int f() { return 1; } }"


def test_a_snippet_loses_a_public_node_class_and_what_only_its_main_needed(java):
    kept = "import java.util.Map; class Solution { int main(Map<Long, Long> m) { return 1; } }"
    source = f"""import java.util.Scanner; {kept} public class ListNode {{ int val; }}
    public class Main {{ public static void main(String[] a) {{ new Scanner(System.in); }} }}"""

    assert java.code.cleaned(samples.problem("repack-the-wagons"), source).strip() == kept


def test_the_linter_names_the_line(tools):
    complaint = tools.lint('class Solution {\n  boolean f(String s) { return s == "a"; }\n}\n')

    assert complaint.startswith("Solution.java:2:")
    assert "StringLiteralEquality" in complaint


def test_what_the_linter_cannot_parse_is_not_blamed_on_its_installation(tools):
    assert tools.lint("class Solution { int f( }").startswith("Checkstyle cannot read this")


def test_published_tests_compare_as_the_judge_does(tools, tmp_path):
    texts, made_up = JavaTexts(), problem(snippet("same(rows: Vec<Vec<f64>>) -> Vec<Vec<f64>>"))
    expectations = {
        "near": ('"[[1.000001,2],[3]]"', True),
        "far": ('"[[1.001,2],[3]]"', False),
        "shorter": ('"[[1.0,2.0]]"', False),
        "ordered": ('"[[3.0],[1.0,2.0]]"', False),
        "outer": ('"[[3.0],[1.0,2.0]]", "[0]"', True),
        "inner": ('"[[3.0],[2.0,1.0]]", "[0]"', False),
        "both": ('"[[3.0],[2.0,1.0]]", "[0,1]"', True),
        "varies": ('"null"', True),
        "gap": ('"[[1.0,2.0],null]"', False),
    }
    checks = [f'check("{name}", "[[[1,2],[3]]]", {it})' for name, (it, _) in expectations.items()]
    source = "class Solution { double[][] same(double[][] rows) { return rows; } }\n"

    assert tools.build_tests(source + texts.tests(made_up, checks), tmp_path) is None
    finished = tools.run_tests(tmp_path, Limits())

    passed = [line.startswith("ok ") for line in finished.stdout.splitlines()]
    assert passed == [passes for _, passes in expectations.values()]
    assert finished.exit_code == 1
