"""What is particular to C++. A compilation takes a second, so each one serves many inputs."""

import pytest

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import Limits
from solver_dagster.judge.builds import Builds
from solver_dagster.judge.execution import RunLimits, execute
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.preview import compact
from solver_dagster.languages.cpp.allowed import is_allowed
from solver_dagster.languages.cpp.texts import CppTexts
from solver_dagster.languages.cpp.tools import CppTools
from solver_dagster.languages.registry import language_named
from solver_dagster.problems import samples
from solver_dagster.problems.stub import read_stub
from tests.requirements import require_tool

LAMPS = samples.problem("count-lit-lamps")
LIMITS = RunLimits(5, 10, memory_mb=512)
LIST, TREE = "Option<Box<ListNode>>", "Option<Rc<RefCell<TreeNode>>>"

FAULTS = """\
int open = 1, judge = 2;
int main() {}
struct Solution {
    int down(int n) { volatile char frame[4096] = {}; return n ? down(n + 1) + frame[9] : 0; }
    int countLit(vector<int>& lamps) {
        ListNode* node = lamps[0] == 2 ? nullptr : new ListNode;
        if (lamps[0] == 1) return lamps[1] * lamps[1];
        if (lamps[0] == 2) return node->val;
        if (lamps[0] == 3) return stoi("lamp");
        if (lamps[0] == 4) return down(1);
        if (lamps[0] == 5) return vector<long>(1L << 32).at(lamps[0]);
        if (lamps[0] == 6) sleep(60);
        if (lamps[0] == 7) return (new string(50 << 20, 'x'))->at(lamps[1]) + lamps[1];
        ios::sync_with_stdio(false);
        for (int line = 0; line < 2000; ++line) cerr << string(1000, 'x') << endl;
        return open + judge;
    }
};
"""


@pytest.fixture(scope="module")
def cpp():
    require_tool("g++")
    return language_named("cpp", Settings())


@pytest.fixture(scope="module")
def faults(cpp):
    with Builds(cpp.compiler, LAMPS, FAULTS, counting_lines=False) as builds:

        def run(*inputs):
            lines = [compact([lamps]) for lamps in inputs]
            return execute(builds.plain, lines, "answer", LIMITS, retry=False)

        yield run


def design(*methods):
    """A problem with a class `Box`, and these Rust methods."""
    functions = "".join(f"fn {method} {{}}\n" for method in ("new() -> Self", *methods))
    return LAMPS.model_copy(update={"interface": read_stub(f"impl Box {{\n{functions}}}")})


@pytest.mark.parametrize(
    ("fault", "verdict", "words"),
    [
        (1, "runtime_error", "at solution.cpp:7: signed integer overflow: 50000 * 50000"),
        (2, "runtime_error", "at solution.cpp:8: member access within null pointer"),
        (3, "runtime_error", "at solution.cpp:9: uncaught exception: stoi"),
        (4, "runtime_error", "overflowed a stack of 256 MB at solution.cpp:4"),
        (5, "memory_limit", "more than 512 MB"),
        (6, "time_limit", "slept"),
    ],
)
def test_each_fault_has_its_words(faults, fault, verdict, words):
    stop = faults([fault, 50_000]).stop
    assert (stop.verdict, stop.is_overflow) == (verdict, fault == 1)
    assert words in stop.message


def test_its_own_main_its_globals_and_a_flood_of_prints_do_not_disturb_the_driver(faults):
    assert faults([0]).answers == [3]


def test_what_earlier_inputs_leaked_does_not_count_against_later_ones(faults):
    run = faults(*([7, number] for number in range(12)))
    assert (run.answers, run.stop) == ([ord("x") + number for number in range(12)], None)


def test_every_type_comes_back_as_it_went_in(cpp):
    values = {
        "words": ("Vec<Vec<String>>", [['a"\\\n\x01,]', "é🦀", ""], []]),
        "grid": ("Vec<Vec<char>>", [["]", ","], []]),
        "longs": ("Vec<i64>", [-(2**63), 2**53 + 1]),
        "doubles": ("Vec<f64>", [1e-7, -2.0, 1e300]),
        "flags": ("Vec<bool>", [True, False]),
        "bits": ("u32", 2**32 - 1),
        "lists": (f"Vec<{LIST}>", [[1, 2], []]),
        "trees": (f"Vec<{TREE}>", [[1, None, 2, 3], []]),
    }
    problem = design(
        *(f"{name}(&self, it: {rust}) -> {rust}" for name, (rust, _) in values.items())
    )
    source = CppTexts().starting_snippet(problem)
    source = source.replace('throw logic_error("not solved yet")', "return it")
    given = [value for _, value in values.values()]
    args = [["Box", *values], [[], *([value] for value in given)]]
    run = Judge(cpp, Settings().judge).run_once(problem, source, args)
    assert compact(run.answer) == compact([None, *given])


def test_published_tests_compare_as_the_judge_does_and_count_lines(cpp, tmp_path):
    problem = design("rows(&self, it: Vec<Vec<f64>>) -> Vec<Vec<f64>>")
    source = """struct Box {
        vector<vector<double>> rows(vector<vector<double>>& it) {
            if (it.empty())
                return {};
            return it;
        }
    };
    """
    arguments = r'"[[\"Box\",\"rows\"],[[],[[[1,2],[3]]]]]"'
    expected = {
        "near": '"[null,[[1.000001,2.0],[3.0]]]"',
        "far": '"[null,[[1.001,2.0],[3.0]]]"',
        "any": '"[null,null]"',
        "free_rows": '"[null,[[3.0],[1.0,2.0]]]", "[1]"',
        "fixed_items": '"[null,[[3.0],[2.0,1.0]]]", "[1]"',
        "twice": '"[null,[[3.0],[3.0]]]", "[1,2]"',
    }
    checks = [f'check("{name}", {arguments}, {answer})' for name, answer in expected.items()]
    tools = CppTools(cpp.sandbox)
    assert tools.build_tests(source + CppTexts().tests(problem, checks), tmp_path) is None
    finished = tools.run_tests(tmp_path, Limits())
    passed = [line[3:] for line in finished.stdout.splitlines() if line.startswith("ok ")]
    assert (finished.exit_code, passed) == (1, ["near", "any", "free_rows"])
    assert [tools.line_counts(tmp_path)[line] for line in (4, 5)] == [0, len(checks)]


def test_a_copy_of_a_node_type_gives_way_and_a_wrong_signature_is_explained(cpp):
    source = "struct ListNode {\n int val;\n};\nstruct Solution { int repack() { return no; } };"
    said = Judge(cpp, Settings().judge).judge(samples.problem("repack-the-wagons"), source)
    places = [
        line.partition(" error")[0] for line in said.diagnostics.split("\n") if " error" in line
    ]
    assert places == ["solution.cpp:4:41:", "Where LeetCode calls the solution:"]


def test_assembly_is_forbidden_however_it_is_spelt(cpp):
    source = '#define JOIN(a, b) a##b\nint f() { JOIN(as, m)("nop"); return 0; }\n'
    source += samples.solution(LAMPS.slug, ".cpp")
    assert Judge(cpp, Settings().judge).judge(LAMPS, source).verdict == "forbidden"


@pytest.mark.parametrize(
    "symbol",
    [
        *("fopen", "syscall", "getenv", "environ", "dlsym", "mmap", "fork", "remove", "__open_2"),
        *("pthread_create", "_ZNSt10filesystem6removeERKNS_7__cxx114pathE"),
        *("_ZNSt12__basic_fileIcE4openEPKcSt13_Ios_Openmodei", "_ZNSt6chrono8get_tzdbEv"),
    ],
)
def test_a_symbol_that_reaches_outside_is_not_allowed(symbol):
    assert not is_allowed(symbol)


@pytest.mark.parametrize(
    ("line", "is_published"),
    [
        ("#define MOD 1000000007", True),
        ("int bits = __builtin_popcountll(5);  // #if cout __asm__", True),
        ("#ifdef LOCAL", False),
        ("/* a\ncomment */ #if 0", False),
        ("%:if 0", False),
        ('#include "notes"', False),
        ("#define JOIN(a, b) a##b", False),
        ("#define SHOW cout", False),
        ("bool elsewhere = __GNUC__ > 20;", False),
        ("[[gnu::constructor]] void early() {}", False),
        ("int main() {}", False),
    ],
)
def test_only_code_that_is_the_same_on_every_machine_is_published(cpp, line, is_published):
    faults = cpp.code.broken_terms(LAMPS, f"{line}\n{samples.solution(LAMPS.slug, '.cpp')}")
    assert (not faults) == is_published


def test_a_compiler_that_is_not_there_is_named(cpp, monkeypatch):
    monkeypatch.setenv("CXX", "g++-99")
    with pytest.raises(ToolMissing, match="CXX names 'g\\+\\+-99'"):
        cpp.check_tools()


def test_a_snippet_loses_its_main_and_its_standard_headers(cpp):
    right = samples.solution("count-lit-lamps", ".cpp")
    source = f"#include <limits.h>\n#include <map> // m\n{right}signed main() {{ cout << 1; }}"
    assert cpp.code.cleaned(samples.problem("count-lit-lamps"), source) == right
