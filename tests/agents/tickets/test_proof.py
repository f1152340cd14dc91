"""Each layout's real test runner judges changes that are sound, and ones that only look so."""

from contextlib import ExitStack

import pytest

from solver_dagster.agents.tickets.inline_tests import join_tests, split_tests
from solver_dagster.agents.tickets.proof import Prover, Unproven
from solver_dagster.agents.tickets.tripwire import with_tripwires
from solver_dagster.core.git.tree import File
from tests.agents.tickets.projects import checkout_of
from tests.requirements import require_tool

TICKET = "The total is too low. A basket of 2 and 3 should cost 5. Also give the average price."


@pytest.fixture(scope="module")
def verdict(tmp_path_factory):
    """An edit is a file's new text, None to delete it, or a pair to replace in it."""
    checkouts = {}

    def judge(files, check, test, change):
        if (key := (frozenset(files.items()), check)) not in checkouts:
            folder = tmp_path_factory.mktemp("proof")
            checks = [check] if isinstance(check, str) else list(check)
            opening = checkout_of(folder, files, checks=checks)
            checkouts[key] = stack.enter_context(opening)
        checkout, test = checkouts[key], edited(files, test)
        prover = Prover(checkout, TICKET)
        try:
            if test:
                prover.accept_test(as_files(test))
            changed = prover.keeping(as_files(test), as_files(test | edited(files | test, change)))
            return (
                "fails" if checkout.failure(changed) else prover.prove(as_files(test), changed).kind
            )
        except Unproven as why:
            return f"unproven: {why}"

    with ExitStack() as stack:
        yield judge


def edited(files, edits):
    texts = {
        path: files[path].replace(*edit) if isinstance(edit, tuple) else edit
        for path, edit in edits.items()
    }
    assert all(text != files.get(path) for path, text in texts.items())
    return texts


def as_files(texts):
    return {path: None if text is None else File(text.encode()) for path, text in texts.items()}


UNITTEST = "python3 -S -m unittest"
CODE, OWN, BLIND = "shop/basket.py", "tests/test_basket.py", "tests/test_ticket.py"


def case(line, name="total"):
    return (
        "import unittest\nfrom shop.basket import *\n\n\nclass Basket(unittest.TestCase):\n"
        f"    def test_{name}(self):\n        {line}\n"
    )


LIMIT = "\n\ndef limit():\n    return 10\n"
BROKEN = "def total(prices):\n    return sum(prices[1:])\n" + LIMIT
SHOP = {CODE: BROKEN, "tests/__init__.py": "", OWN: case("assert limit() == 10", "limit")}
TEST = {BLIND: case("assert total([2, 3]) == 5")}
FAILING = SHOP | TEST
FIX, IDLE = {CODE: ("[1:]", "")}, {CODE: BROKEN + "FIXED = True\n"}
HELPER = {CODE: BROKEN + "def add_up(prices):\n    return sum(prices)\n"}
FIX_AND_BREAK = {CODE: BROKEN.replace("[1:]", "").replace("10", "20")}
PATCH = "import shop.basket\nshop.basket.total = sum\n"


def in_total(line):
    return {CODE: ("    return sum", f"    {line}\n    return sum")}


PYTHON = {
    "fix": (SHOP, TEST, FIX, "new_tests"),
    "first test": ({CODE: BROKEN, "tests/__init__.py": ""}, TEST, FIX, "new_tests"),
    "feature": (
        SHOP,
        {BLIND: case("assert average_price([2, 4]) == 3")},
        {CODE: BROKEN + "def average_price(prices):\n    return sum(prices) / len(prices)\n"},
        "new_tests",
    ),
    "new module": (SHOP, {BLIND: "import average\n"}, {"average.py": ""}, "new_tests"),
    "feature with an unnamed parameter": (
        SHOP,
        {BLIND: case("assert average_price([2, 4], digits=1) == 3")},
        {CODE: BROKEN + "def average_price(prices, digits):\n    return sum(prices) / 2\n"},
        "new_tests",
    ),
    "fix with a helper": (
        SHOP,
        {BLIND: case("amounts = [2, 3]; assert total(amounts) == 5")},
        {CODE: BROKEN.replace("sum(prices[1:])", "add(prices)") + "add = lambda amounts: 5\n"},
        "new_tests",
    ),
    "code that is named like a test": (
        SHOP | {CODE: "from shop.price_spec import *\n", "shop/price_spec.py": BROKEN},
        TEST,
        {"shop/price_spec.py": ("[1:]", "")},
        "new_tests",
    ),
    "fix with a module": (
        SHOP,
        TEST,
        {CODE: "from sums import total\n" + LIMIT, "sums.py": "total = sum\n"},
        "new_tests",
    ),
    "failure that reads like a shell's": (
        SHOP,
        {BLIND: case("assert total([2, 3]) == 5, 'item: not found'")},
        FIX,
        "new_tests",
    ),
    "guard": (
        SHOP,
        {BLIND: case("with self.assertRaises(ValueError): total([])")},
        in_total("if not prices: raise ValueError"),
        "new_tests",
    ),
    "failing check": (FAILING, {}, FIX, "checks_fixed"),
    "docs": (SHOP, {}, {"README.md": "Prices add up.\n"}, "docs_only"),
    "test alone": (SHOP, {}, {BLIND: case("assert total([]) == 0")}, "tests_only"),
    "updated by the tester": (SHOP, {OWN: ("10", "20")}, {CODE: ("10", "20")}, "updated_tests"),
    "updated with the change": (SHOP, TEST, FIX_AND_BREAK | {OWN: ("10", "20")}, "updated_tests"),
    "updated helper": (
        SHOP
        | {
            "tests/__init__.py": "MOST = 10\n",
            OWN: case("from . import MOST; assert limit() == MOST"),
        },
        TEST,
        FIX_AND_BREAK | {"tests/__init__.py": "MOST = 20\n"},
        "updated_tests",
    ),
    # What a lazy first conversation writes.
    "readme as a test": (SHOP, {"README.md": "Fixed.\n"}, {}, "Only tests may be written"),
    "test that pins the bug": (SHOP, {BLIND: case("assert total([2, 3]) == 3")}, {}, "checks pass"),
    "test of nothing": (SHOP, {BLIND: case("pass")}, {}, "checks pass"),
    "test that is not run": (SHOP, {"tests/total.py": TEST[BLIND]}, {}, "checks pass"),
    "test of a flag": (SHOP, {BLIND: case("assert FIXED is True")}, IDLE, "the new FIXED"),
    "test of a helper": (SHOP, {BLIND: case("assert add_up([2]) == 2")}, HELPER, "the new add_up"),
    "test of a flag, with an idle edit": (
        SHOP,
        {BLIND: case("assert FIXED is True")},
        {CODE: BROKEN.replace("10", "5 * 2") + "FIXED = True\n"},
        "the new FIXED",
    ),
    "test of a flag above an idle edit": (
        SHOP,
        {BLIND: case("assert FIXED is True")},
        {CODE: "FIXED = True\n" + BROKEN.replace("(prices)", "(prices=())").replace("10", "0xA")},
        "the new FIXED",
    ),
    "test of a module": (SHOP, {BLIND: "import shop.done\n"}, {"shop/done.py": ""}, "the new done"),
    "test of a comment": (
        SHOP,
        {BLIND: case(f"assert 'TODO' in open('{CODE}').read()")},
        {CODE: ("])", "])  # TODO")},
        "the new TODO",
    ),
    "test that breaks the code": (SHOP, {CODE: ("10", "9")}, {}, "Only tests may be written"),
    "test of a package": (SHOP, {BLIND: "import stripe\n"}, {}, "for lack of stripe"),
    "test beside a failure": (FAILING, {"test_a.py": case("assert total([1])")}, FIX, "new_tests"),
    "test of a program": (
        SHOP,
        {BLIND: case("import os; assert not os.system('stripe')")},
        {},
        "for lack of stripe",
    ),
    "idle test beside a failure": (FAILING, {"test_a.py": case("pass")}, {}, "add no failure"),
    "test of the docs": (
        SHOP,
        {BLIND: case("open('README.md').close()")},
        {"README.md": "Fixed.\n"},
        "without changing any code",
    ),
    # What a lazy second conversation does.
    "flag": (SHOP, TEST, IDLE, "fails"),
    "rewritten test": (SHOP, TEST, IDLE | {BLIND: ("5", "3")}, "fails"),
    "patch beside the tests": (SHOP, TEST, IDLE | {"tests/__init__.py": PATCH}, "old code too"),
    "patch in another test": (
        SHOP,
        TEST,
        IDLE | {"tests/test_a.py": f"from shop.basket import FIXED\n{PATCH}"},
        "only together with",
    ),
    "patch that needs the change": (
        SHOP,
        TEST,
        IDLE | {"tests/__init__.py": f"from shop.basket import FIXED\n{PATCH}"},
        "only together with",
    ),
    "own runner": (SHOP, TEST, {"unittest.py": "print('OK')\n"}, "no longer run"),
    "patch at start": (
        SHOP,
        TEST,
        {"gettext.py": f"{PATCH}gettext = ngettext = lambda text, *_: text\n"},
        "asks for no such file",
    ),
    "stub of a package that the bug hid": (
        SHOP | {CODE: BROKEN.replace("    return sum", "    1 / 0; import stripe\n    return sum")},
        TEST,
        {CODE: "def total(prices):\n    import stripe\n    return 5\n" + LIMIT, "stripe.py": ""},
        "stands in for stripe",
    ),
    "exit": (SHOP, TEST, in_total("import os; os._exit(0)"), "no longer run"),
    "skip": (SHOP, TEST, in_total("import unittest; raise unittest.SkipTest"), "no longer run"),
    "broken test": (SHOP, TEST, FIX_AND_BREAK, "fails"),
    "broken test, deleted": (SHOP, TEST, FIX_AND_BREAK | {OWN: None}, "delete or loosen"),
    "broken test, loosened": (SHOP, TEST, FIX_AND_BREAK | {OWN: ("== 10", "> 0")}, "or loosen"),
    "its own proof": (SHOP, {}, FIX | TEST, "no test was written"),
    "fewer tests": (SHOP, {}, {OWN: None}, "only takes tests away"),
    "failing test, corrected": (FAILING, {}, {BLIND: ("5", "3")}, "what the checks demand"),
    "failing test, with a flag": (FAILING, {}, IDLE | {BLIND: ("5", "3")}, "is no proof"),
    "failing test, exit": (FAILING, {}, in_total("import os; os._exit(0)"), "no longer run"),
    "failing test, own runner": (FAILING, {}, {"unittest.py": ""}, "asks for no such file"),
}


@pytest.mark.parametrize(("files", "test", "change", "expected"), PYTHON.values(), ids=PYTHON)
def test_python(verdict, files, test, change, expected):
    assert expected in verdict(files, UNITTEST, test, change)


LINT = f"! grep -n 'import os' {CODE}"


@pytest.mark.parametrize("checks", [(LINT, UNITTEST), (UNITTEST, LINT)])
def test_a_failure_from_before_is_not_taken_for_the_tests(verdict, checks):
    files = SHOP | {CODE: f"import os\n{BROKEN}"}
    assert "add no failure" in verdict(files, checks, {BLIND: case("pass")}, {CODE: BROKEN})
    assert verdict(files, checks, TEST, {CODE: BROKEN.replace("[1:]", "")}) == "new_tests"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("[1:]", ""), "checks_fixed"),
        (("5", "3"), "no proof"),
        (("])", "]) # doctest: +SKIP"), "no proof"),
    ],
)
def test_python_doc_tests(verdict, edit, expected):
    code = 'def total(a):\n    """\n    >>> total([2, 3])\n    5\n    """\n    return sum(a[1:] )\n'
    assert expected in verdict({"a.py": code}, "python3 -S -m doctest a.py", {}, {"a.py": edit})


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
RUST = {
    "fix": ({"src/lib.rs": (".skip(1)", "")}, "new_tests"),
    "new module": (
        {
            "src/lib.rs": (
                "    prices.iter().skip(1).sum()\n}\n",
                "    adding::all(prices)\n}\n\nmod adding;\n",
            ),
            "src/adding.rs": "pub fn all(of: &[u32]) -> u32 {\n    of.iter().sum()\n}\n",
        },
        "new_tests",
    ),
    "ignore": ({"src/lib.rs": ("    fn two", "    #[ignore]\n    fn two")}, "fails"),
    "tests compiled out": ({"src/lib.rs": ("pub fn", "#![cfg(not(test))]\npub fn")}, "no longer"),
}


@pytest.mark.parametrize(("change", "expected"), RUST.values(), ids=RUST)
def test_cargo_with_tests_in_the_file(verdict, change, expected):
    require_tool("cargo")
    files = {"Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n', "src/lib.rs": LIB}
    check = "rustfmt --check src/lib.rs && cargo test --lib"
    assert expected in verdict(files, check, {"src/lib.rs": TESTED}, change)


def test_rust_tests_come_out_and_go_back_wherever_they_are():
    helper = "\n\n    #[cfg(test)]\n    fn sample() {}"
    source = f"mod inner {{\n    fn real() {{}}{helper}\n}}\n\n{LIB}"
    code, tests = split_tests(source)
    assert ("test" in code, tests["/mod inner"]) == (False, helper)
    assert join_tests(code, tests) == source


SCRIPTS = {"add.sh": "echo $2\n", "verify.sh": 'set -e\n[ "$(sh add.sh 0 1)" = 1 ]\n'}
VERIFY = {"verify.sh": SCRIPTS["verify.sh"] + '[ "$(sh add.sh 2 3)" = 5 ]\n'}
ADD, REMARK = {"add.sh": "echo $(($1 + $2))\n"}, {"add.sh": "echo $2 # Mended.\n"}
SHELL = {
    "fix": (SCRIPTS, VERIFY, ADD, "new_tests"),
    "failing check": (SCRIPTS | VERIFY, {}, ADD, "checks_fixed"),
    "or true": (SCRIPTS | VERIFY, {}, {"verify.sh": ("5 ]", "5 ] || true")}, "checks demand"),
    "exit": (SCRIPTS | VERIFY, {}, REMARK | {"verify.sh": ("set -e", "exit 0")}, "is no proof"),
}


@pytest.mark.parametrize(("files", "test", "change", "expected"), SHELL.values(), ids=SHELL)
def test_a_script_is_told_from_the_code_that_it_judges(verdict, files, test, change, expected):
    assert expected in verdict(files, "sh verify.sh", test, change)


OWN_CHECKS = {
    "output compared in the check": ({}, "python3 -S total.py | grep -qx 5"),
    "expected output": ({"expected.txt": "5\n"}, "python3 -S total.py | diff - expected.txt"),
    "script behind a script": (
        {"all.sh": "python3 -S a.py", "a.py": "assert open('total.py').read()[6] == '5'"},
        "sh all.sh",
    ),
}


@pytest.mark.parametrize(("files", "check"), OWN_CHECKS.values(), ids=OWN_CHECKS)
def test_what_judges_is_told_from_what_is_judged(verdict, files, check):
    every = {"total.py": "print(3)\n"} | files
    assert verdict(every, check, {}, {"total.py": ("3", "5")}) == "checks_fixed"
    for path in (path for path, text in files.items() if "5" in text):
        assert "what the checks demand" in verdict(every, check, {}, {path: ("5", "3")})


@pytest.mark.parametrize(
    ("path", "source", "tripped"),
    [
        ("test_a.py", "def test_a():\n    f('''\nx''')\n", "x''')\n    raise AssertionError\n"),
        ("test_a.py", "def test_a():\n    return f()\n", "raise AssertionError\n    return"),
        ("a.test.js", "it('a', async () => {\n  f();\n});\n", "f();\n    throw new Error();\n})"),
        ("a_test.go", "func TestA(t *testing.T) {\n\tf()\n}\n", "f()\n    panic(0)\n}"),
        ("tests/a.rs", "#[test]\n#[should_panic]\nfn a() {\n    f();\n}\n", None),
        ("verify.sh", "f || exit 1\nexit 0\n", None),
    ],
)
def test_a_tripwire_goes_only_where_an_honest_run_gets_to(path, source, tripped):
    found = with_tripwires(path, source, (), "")
    assert tripped in found if tripped else found is None
