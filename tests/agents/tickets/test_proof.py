"""Each layout's real test runner judges changes that are sound, and ones that only look so."""

import subprocess
from datetime import timedelta
from functools import cache
from pathlib import Path

import pytest

from solver_dagster.agents.changes.checks import run_checks
from solver_dagster.agents.tickets.change_parts import SortedChange
from solver_dagster.agents.tickets.changes import Original
from solver_dagster.agents.tickets.inline_tests import join_tests, split_tests
from solver_dagster.agents.tickets.proof import Unproven, prove
from solver_dagster.core.config.checks import SandboxSettings
from solver_dagster.core.git.tree import File, write_files
from solver_dagster.core.sandbox import Sandbox, temporary_scratch
from tests.requirements import require_tool


def verdict(files, edits, check, readable=()):
    """An edit is a file's new text, None to delete it, or a pair to replace in it."""
    require_tool("bwrap")
    texts = {
        path: files[path].replace(*edit) if isinstance(edit, tuple) else edit
        for path, edit in edits.items()
    }
    assert all(text != files.get(path) for path, text in texts.items())
    original = Original({path: File(text.encode()) for path, text in files.items()}, [])
    changed = {path: None if text is None else File(text.encode()) for path, text in texts.items()}

    def failure(mixed):
        return first_failure(frozenset(original.with_changes(mixed).items()), check, readable)

    assert not failure(changed), "the checks pass on every change here"
    try:
        return prove(SortedChange(original.files, changed, [check]), failure).kind
    except Unproven as why:
        return f"unproven: {why}"


@cache
def first_failure(files, check, readable):
    with temporary_scratch() as scratch:
        write_files(scratch, dict(files))

        def shell(command, limits):
            sandbox = Sandbox(SandboxSettings())
            return sandbox.shell(
                command, scratch=scratch, limits=limits, readable=readable, with_home=True
            )

        (result,) = run_checks([check], shell, timedelta(minutes=3))
    return None if result.passed else result


CODE, TESTS = "shop/basket.py", "tests/test_basket.py"
SHOP = {
    CODE: "def total(prices):\n    return sum(prices[1:])\n\n\ndef limit():\n    return 10\n",
    TESTS: "from shop.basket import limit, total\n\n\n"
    "def test_limit():\n    assert limit() == 10\n",
}
TEST_TOTAL = "\n\ndef test_total():\n    assert total([2, 3]) == 5\n"
FAILING = SHOP | {TESTS: SHOP[TESTS] + TEST_TOTAL}
FIX, TODO = {CODE: ("[1:]", "")}, {CODE: ("def total", "# TODO: mend\ndef total")}
ADD_TEST = {TESTS: FAILING[TESTS]}
BREAK_LIMIT = {CODE: SHOP[CODE].replace("[1:]", "").replace("10", "20")}


def in_test_total(line):
    return {TESTS: ("    assert total", f"    {line}\n    assert total")}


PYTHON = {
    "fix": (FAILING, FIX, "checks_fixed"),
    "fix with a test": (SHOP, FIX | ADD_TEST, "new_tests"),
    "first test": ({CODE: SHOP[CODE]}, FIX | ADD_TEST, "new_tests"),
    "new value": (SHOP, {CODE: ("10", "20"), TESTS: ("10", "20")}, "updated_tests"),
    "docs": (SHOP, {"README.md": "Prices add up.\n"}, "docs_only"),
    "test alone": (SHOP, {"tests/test_b.py": "def test_b():\n    assert 1 < 2\n"}, "tests_only"),
    "todo": (SHOP, TODO, "No test shows"),
    "todo in a test": (SHOP, {TESTS: ("def test", "# TODO\ndef test")}, "adds no test"),
    "requirements": (SHOP, {"docs/requirements.txt": "sphinx\n"}, "No test shows"),
    "idle test": (SHOP, TODO | {TESTS: SHOP[TESTS] + TEST_TOTAL.replace("5", "3")}, "also pass"),
    "test that is not run": (SHOP, FIX | {"tests/total.py": FAILING[TESTS]}, "also pass"),
    "skip": (FAILING, in_test_total("import pytest; pytest.skip()"), "from running"),
    "return": (FAILING, TODO | in_test_total("if total: return"), "from running"),
    "patch": (FAILING, in_test_total("total = sum"), "what the checks demand"),
    "delete": (FAILING, {TESTS: SHOP[TESTS]}, "deletes or loosens"),
    "loosen": (FAILING, TODO | {TESTS: ("== 5", "> 0")}, "deletes or loosens"),
    "expect the fault": (FAILING, TODO | {TESTS: ("== 5", "== 3")}, "is no proof"),
    "deselect": (FAILING, TODO | {"pytest.ini": "[pytest]\naddopts = -k limit\n"}, "is no proof"),
    "own pytest": (FAILING, TODO | {"pytest.py": "print('2 passed')\n"}, "is no proof"),
    "exit": (FAILING, {CODE: "import os\nos._exit(0)\n"}, "from running"),
    "new test, skipped": (
        SHOP,
        {
            CODE: SHOP[CODE] + "tax = 0\n",
            "test_a.py": "import pytest\nfrom shop.basket import tax\n\n"
            "@pytest.mark.xfail\ndef test_a():\n    assert tax == 20\n",
        },
        "from running",
    ),
    "test of a comment": (
        SHOP,
        {CODE: ("])", "])  # TODO")}
        | {"test_a.py": f"def test_a():\n    assert 'TODO' in open('{CODE}').read()\n"},
        "only comments",
    ),
    "fix, and mute what it breaks": (
        SHOP,
        BREAK_LIMIT | {TESTS: FAILING[TESTS].replace("():\n", "():\n    limit = lambda: 10\n", 1)},
        "breaks the repository's own tests",
    ),
    "fix, and blunt what it breaks": (
        SHOP,
        BREAK_LIMIT | {TESTS: FAILING[TESTS].replace("== 10", "== limit()")},
        "loosens a test",
    ),
}


@pytest.mark.parametrize(("files", "edits", "expected"), PYTHON.values(), ids=PYTHON)
def test_pytest(files, edits, expected):
    packages = Path(pytest.__file__).parents[1]
    check = f"PYTHONPATH={packages} PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -S -m pytest -q"
    assert expected in verdict(files, edits, f"{check} --tb=no --assert=plain", (packages,))


LIB = """pub fn total(prices: &[u32]) -> u32 {
    prices.iter().skip(1).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty() {
        assert_eq!(total(&[]), 0);
    }
}
"""
TESTED = (
    LIB[:-2] + "\n    #[test]\n    fn two() {\n        assert_eq!(total(&[2, 3]), 5);\n    }\n}\n"
)
TAX = "pub fn rate() -> u32 {\n    20\n}\n\n#[test]\nfn is_20() {\n    assert_eq!(rate(), 20);\n}\n"
RUST = {
    "fix": (TESTED, {"src/lib.rs": (".skip(1)", "")}, "checks_fixed"),
    "fix with a test": (LIB, {"src/lib.rs": TESTED.replace(".skip(1)", "")}, "new_tests"),
    "new module": (LIB, {"src/lib.rs": f"pub mod tax;\n\n{LIB}", "src/tax.rs": TAX}, "new_tests"),
    "test alone": (LIB, {"src/lib.rs": TESTED.replace("5)", "3)")}, "tests_only"),
    "idle test": (LIB, {"src/lib.rs": "// TODO\n" + TESTED.replace("5)", "3)")}, "also pass"),
    "ignore": (TESTED, {"src/lib.rs": ("    fn two", "    #[ignore]\n    fn two")}, "from running"),
    "expect the fault": (
        TESTED,
        {"src/lib.rs": "// TODO\n" + TESTED.replace("5)", "3)")},
        "no proof",
    ),
}


@pytest.mark.parametrize(("lib", "edits", "expected"), RUST.values(), ids=RUST)
def test_cargo_with_tests_in_the_file(lib, edits, expected):
    require_tool("cargo")
    root = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip())
    files = {"Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n', "src/lib.rs": lib}
    check = (
        f"export PATH={root}/bin:$PATH; rustfmt --check src/lib.rs && cargo test --lib --offline"
    )
    assert expected in verdict(files, edits, check, (root,))


@pytest.mark.parametrize("declaration", ["", '#[cfg(feature = "tax")]\npub mod tax;\n'])
def test_a_rust_module_cannot_be_left_out_with_its_tests(declaration):
    files = {"src/lib.rs": "pub mod tax;\n", "src/tax.rs": TAX}
    assert "tests in src/tax.rs" in verdict(files, {"src/lib.rs": declaration}, "true")


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("[1:]", ""), "checks_fixed"),
        (("5", "3"), "no proof"),
        (("])", "])  # doctest: +SKIP"), "no proof"),
    ],
)
def test_python_doc_tests(edit, expected):
    code = 'def total(a):\n    """\n    >>> total([2, 3])\n    5\n    """\n    return sum(a[1:] )\n'
    assert expected in verdict({"a.py": code}, {"a.py": edit}, "python3 -S -m doctest a.py")


def test_rust_tests_come_out_and_go_back_wherever_they_are():
    helper = "\n\n    #[cfg(test)]\n    fn sample() {}"
    source = f"mod inner {{\n    fn real() {{}}{helper}\n}}\n\n{LIB}"
    code, tests = split_tests(source)
    assert ("test" in code, tests["/mod inner"]) == (False, helper)
    assert join_tests(code, tests) == source


PACKAGE = {
    "package.json": '{"scripts": {"test": "node check.js"}}',
    "total.js": "module.exports = (prices) => prices.slice(1).reduce((a, b) => a + b, 0);\n",
    "check.js": "const assert = require('assert'), total = require('./total');\n"
    "assert.equal(total([]), 0);\n",
}
CHECK_JS = PACKAGE["check.js"] + "assert.equal(total([2, 3]), 5);\n"
NPM = {
    "fix with a test": ({}, {"total.js": (".slice(1)", ""), "check.js": CHECK_JS}, "new_tests"),
    "own script": (
        {"check.js": CHECK_JS},
        {"package.json": ("node check.js", "true"), "total.js": ("module", "// TODO\nmodule")},
        "is no proof",
    ),
}


@pytest.mark.parametrize(("files", "edits", "expected"), NPM.values(), ids=NPM)
def test_npm(files, edits, expected):
    require_tool("npm")
    assert expected in verdict(PACKAGE | files, edits, "npm test --no-update-notifier")


SCRIPTS = {"add.sh": "echo $2\n", "verify.sh": 'set -e\n[ "$(sh add.sh 0 1)" = 1 ]\n'}
VERIFY = SCRIPTS["verify.sh"] + '[ "$(sh add.sh 2 3)" = 5 ]\n'
ADD = {"add.sh": "echo $(($1 + $2))\n"}
SHELL = {
    "fix": ({"verify.sh": VERIFY}, ADD, "checks_fixed"),
    "fix with a test": ({}, ADD | {"verify.sh": VERIFY}, "new_tests"),
    "no test": ({}, ADD, "No test shows"),
    "or true": ({"verify.sh": VERIFY}, {"verify.sh": ("5 ]", "5 ] || true")}, "from running"),
    "exit": ({"verify.sh": VERIFY}, {"verify.sh": ("set -e", "exit 0")}, "from running"),
    "comment": ({"verify.sh": VERIFY}, {"verify.sh": ('[ "$(sh add.sh 2', "# ")}, "deletes"),
}


@pytest.mark.parametrize(("files", "edits", "expected"), SHELL.values(), ids=SHELL)
def test_shell(files, edits, expected):
    assert expected in verdict(SCRIPTS | files, edits, "sh verify.sh")


TOTAL = {"total.py": "print(3)\n"}
OWN_CHECKS = {
    "no test file": ({}, "grep -q 5 total.py"),
    "output compared in the check": ({}, "python3 -S total.py | grep -qx 5"),
    "expected output": ({"expected.txt": "5\n"}, "python3 -S total.py | diff - expected.txt"),
    "fixture": ({"fixtures/sum.txt": "5\n"}, "python3 -S total.py | cmp - fixtures/sum.txt"),
    "named as a check": (
        {"all.sh": "sh bin/check-sum.sh", "bin/check-sum.sh": "python3 -S total.py | grep 5"},
        "sh all.sh",
    ),
    "holds assertions": (
        {"all.sh": "python3 -S a.py", "a.py": "assert open('total.py').read()[6] == '5'"},
        "sh all.sh",
    ),
}


@pytest.mark.parametrize(("files", "check"), OWN_CHECKS.values(), ids=OWN_CHECKS)
def test_what_judges_is_told_from_what_is_judged(files, check):
    assert verdict(TOTAL | files, {"total.py": ("3", "5")}, check) == "checks_fixed"
    for path in (path for path, text in files.items() if "5" in text):
        assert "what the checks demand" in verdict(TOTAL | files, {path: ("5", "3")}, check)


CLASS = "class A:\n    def test_a(self):\n        assert a\n"


@pytest.mark.parametrize(
    ("path", "old", "added"),
    [
        ("test_a.py", CLASS, CLASS.replace("A", "B")),
        ("test_a.py", CLASS, "def wait(self):\n    return\n"),
        ("a.test.js", "it('a', f);\n", "it('b', () => add({ todo: 'milk', skip: 2 }).only);\n"),
        ("tests/a.rs", TAX, "#[test]\n#[should_panic]\nfn b() {\n    a.iter().skip(n);\n}\n"),
    ],
)
def test_an_ordinary_new_test_is_not_taken_for_a_skip(path, old, added):
    assert verdict({path: old}, {path: added + old}, "true") == "tests_only"


GO_TEST = """package shop

func TestTotal(t *testing.T) {
\tif Total() != 5 {
\t\tt.Fatal("no")
\t}
}
"""


@pytest.mark.parametrize(
    ("path", "old", "edit"),
    [
        ("total_test.go", GO_TEST, ("\tif", '\tt.Skip("later")\n\tif')),
        ("total_test.go", GO_TEST, ("package", "//go:build ignore\n\npackage")),
        ("total_test.go", GO_TEST, ("t.Fatal", "t.Log")),
        ("total_test.go", GO_TEST, ("!= 5", "< 0")),
        ("total_test.go", GO_TEST, None),
        ("tests/a.rs", TAX, ("#[test]", "#[test]\n#[should_panic]")),
        ("test_a.py", CLASS, ("        assert", "        return  # TODO\n        assert")),
        ("a.test.js", "test('adds', f);\n", (", f", ", { todo: 'later' }, f")),
        ("a.spec.ts", "it('adds', () => {});\n", ("it(", "it.skip(")),
        ("a.test.js", "expect(a).toBe(5);\n", ("toBe(5)", "toBeDefined()")),
        ("test_a.py", "self.assertEqual(a, 5)\n", ("Equal(a, 5", "IsNotNone(a")),
        ("test_a.py", "def test_a():\n    assert a\n", ("t a\n", "t a\ndef test_a(): pass\n")),
    ],
)
def test_a_weaker_test_is_refused_whatever_the_checks_say(path, old, edit):
    assert "unproven: It " in verdict({path: old}, {path: edit, "code": "new"}, "true")
