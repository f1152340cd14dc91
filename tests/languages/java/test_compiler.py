"""What is particular to Java. The table of all languages covers what they share."""

import re
from dataclasses import replace

import pytest

from solver_dagster.core.errors import ToolMissing
from solver_dagster.judge.results import Counterexample
from solver_dagster.judge.suite import Case
from solver_dagster.languages.java.jdk import Jdk
from solver_dagster.problems import samples
from tests.judge.made_up import LIST, TREE, problem, snippet

LAMPS = samples.problem("count-lit-lamps")


def count_lit(body, more=""):
    return f"class Solution {{\n  public int countLit(int[] lamps) {{\n{body}\n  }}\n}}\n{more}"


def with_java_stub(made_up, stub):
    return made_up.model_copy(update={"stubs": {"java": stub}})


def test_every_type_comes_back_as_it_went_in(judge):
    values = {
        "words": ("Vec<Vec<String>>", "List<List<String>>", [['a"\\\n\x01', "é🦀"], []]),
        "grid": ("Vec<Vec<char>>", "char[][]", [["]", ","], []]),
        "longs": ("Vec<i64>", "List<Long>", [-(2**63), 2**53 + 1]),
        "rows": ("Vec<Vec<i32>>", "int[][]", [[-(2**31), 0], []]),
        "doubles": ("Vec<f64>", "double[]", [1e-7, -2.5, 1e300]),
        "flags": ("Vec<bool>", "boolean[]", [True, False]),
        "bits": ("u32", "int", 2**32 - 1),
        "lists": (f"Vec<{LIST}>", "ListNode[]", [[1, 2], []]),
        "trees": (f"Vec<{TREE}>", "List<TreeNode>", [[1, None, 2, 3], [4]]),
        "none": (TREE, "TreeNode", []),
    }
    rust = "".join(f"fn {k}(&self, int: {it[0]}) -> {it[0]} {{}}" for k, it in values.items())
    java = "".join(f"public {it[1]} {k}({it[1]} x) {{ return x; }}" for k, it in values.items())
    given = [value for *_, value in values.values()]
    made_up = problem(f"impl Echo {{ fn new() -> Self {{}} {rust} }}")
    source = f"public class Echo {{ {java} }}"

    calls = [["Echo", *values], [[], *([value] for value in given)]]
    run = judge.run_once(with_java_stub(made_up, source), source, calls)

    assert (run.stop, run.answer) == (None, [None, *given])


def test_the_types_are_those_of_leetcodes_stub(judge):
    made_up = problem(snippet("is_bst(n: i32) -> Vec<i32>"), (1, [1]))
    stub = "class Solution { public List<Integer> isBST(int n) {} }"
    source = "class Solution { public int[] isBST(int n) { return new int[] {n}; } }"

    judgement = judge.judge(with_java_stub(made_up, stub), source)

    assert judgement.verdict == "compile_error"
    assert "Where LeetCode calls the solution" in judgement.diagnostics
    assert "int[] cannot be converted to List<Integer>" in judgement.diagnostics


def test_an_error_on_the_first_line_is_shown_without_leetcodes_imports(judge):
    source = count_lit("return 0;").replace("{", '{ int x = "";', 1)

    place, line, caret, *_ = judge.judge(LAMPS, source).diagnostics.split("\n")

    assert place.startswith("Solution.java:1: error")
    assert (line, caret.index("^")) == ('class Solution { int x = "";', line.index('"'))


def test_an_answer_with_a_cycle_is_an_error(judge):
    source = """class ListNode { int val; ListNode next; }
    class Solution { public ListNode repack(ListNode head) { return head.next = head; } }"""

    judgement = judge.judge(samples.problem("repack-the-wagons"), source)

    assert judgement.verdict == "runtime_error"
    assert "cycle" in judgement.diagnostics


def test_an_overflow_that_no_answer_of_the_exam_shows_is_found(judge):
    freight = samples.problem("total-freight-charge")
    suite = judge.prepare(freight, samples.exam(freight.slug), seed=7)
    unanswered = [case.unanswered() for case in suite.cases if case.kind == "max"]
    source = samples.solution(freight.slug, ".java").replace("(long) ", "")

    judgement = judge.judge(freight, source, replace(suite, cases=unanswered, doubt="no search"))

    assert (judgement.verdict, judgement.counterexample.source) == ("wrong_answer", "widened")


def test_the_widened_build_compiles_wherever_an_int_is_needed(judge):
    body = """
    int big = 1 << 20, at = lamps.length - 1;
    Map<Integer, Character> seen = new HashMap<>(Map.of(at * 2, (char) ('a' + at)));
    IntUnaryOperator next = x -> { return x + 1; };
    switch (at % 2) { case 1 - 1: lamps[at - 1] += -at; }
    int rest = Math.max(0, at > 0 ? big * big : 0) % 1000;
    return rest + seen.get(at + at) - 'c' + next.applyAsInt(-1) + ("" + (at + 1)).length() - 1;"""
    case = Case.of(Counterexample(args=[[1, 0, 1]], expected=0, got=0, kind="tiny"))

    assert judge.ask_solution(LAMPS, count_lit(body), [case], widened=True) == [2**40 % 1000]


def test_what_solutions_commonly_use_is_allowed(judge):
    body = """
    enum Light { OFF, ON }
    record Lamp(Light light, long watts, double share) {}
    assert lamps.clone().length > 0;
    Map<Pair<Integer, Lamp>, BigInteger> seen = new ConcurrentSkipListMap<>((a, b) -> 0);
    seen.put(new Pair<>(1, new Lamp(Light.ON, 1L << 40, 0.25)), BigInteger.ONE);
    for (Map.Entry<?, ?> each : seen.entrySet()) System.out.printf("%s%n", each + "!");
    switch (Light.values()[1]) { case OFF: throw new IllegalStateException(); default: }
    System.arraycopy(lamps, 0, lamps, 0, 1);
    return IntStream.of(lamps).parallel().boxed().collect(Collectors.summingInt(x -> x));"""
    source = f"package mine;\nimport javafx.util.Pair;\npublic {count_lit(body)}"

    assert judge.judge(LAMPS, source).verdict == "passed_examples"


def test_whatever_is_not_known_to_be_harmless_is_refused_however_it_is_spelled(judge):
    body = r"""
    if (lamps == null) try {
      new Formatter("notes.txt");
      new java.io.PrintStream("notes.txt");
      Supplier<Object> later = Runtime::getRuntime;
      getClass().getClassLoader();
      System.\u0067etenv();
      new Worker().start();
      Executors.newSingleThreadExecutor();
      java.net.InetAddress.getLoopbackAddress();
    } catch (Exception error) {}
    return 2;"""
    more = "class Worker extends Thread {}\ninterface Place extends java.nio.file.Path {}"

    judgement = judge.judge(LAMPS, count_lit(body, more))

    assert judgement.verdict == "forbidden"
    assert set(re.findall("`(.*?)`", judgement.diagnostics)) == {
        "java.util.Formatter",
        "java.io.PrintStream",
        "java.lang.Runtime.getRuntime",
        "java.lang.Class.getClassLoader",
        "java.lang.System.getenv",
        "java.lang.Thread",
        "java.util.concurrent.Executors.newSingleThreadExecutor",
        "java.net.InetAddress.getLoopbackAddress",
        "java.nio.file.Path",
    }
    assert "line 5: `java.util.Formatter`" in judgement.diagnostics


def test_a_jdk_that_is_too_old_is_named(java, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "javac").touch()
    (tmp_path / "release").write_text('JAVA_VERSION="1.8.0_392"\n')
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setattr("solver_dagster.languages.java.jdk.find_program", lambda _: None)

    with pytest.raises(ToolMissing, match=r"is 1\.8\.0_392\. Run `sudo apt-get install default-j"):
        Jdk.find(java.sandbox)


def test_a_file_may_have_leetcodes_public_node_class_and_a_main_that_reads_its_input(judge):
    source = f"""package mine; import java.io.*;
    public class ListNode {{ int val; ListNode next; }}
    {samples.solution("repack-the-wagons", ".java")}
    class Main {{ public static void main(String[] a) throws IOException {{
      new Scanner(new BufferedReader(new InputStreamReader(System.in)).readLine()).nextInt();
    }} }}"""

    judgement = judge.judge(samples.problem("repack-the-wagons"), source)

    assert (judgement.verdict, judgement.diagnostics) == ("passed_examples", "")
