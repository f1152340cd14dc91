import subprocess

import pytest

from solver_dagster.agents.changes.strict_shell import strictly

FAILING = [
    "false && test -s tax-return.csv; true",
    "if true; then false && true; true; fi",
    "if false; then :; else ! true; true; fi",
    "case a in a) false && true; true;; esac",
    "n=$(false; echo 1)",
    "false | tail -1",
    "false; true",
    "false && echo ok; echo done",
    "! true; true",
    "! false | grep -q x",
    "! seq 999999 | grep -q 1",
    "(seq 999999; exit 3) | head -1",
    "for a in 1 2; do test $a = 2 && echo ok; done",
    "(false; true) && true",
    "false\ntrue",
    "if false | grep -q x; then exit 1; fi",
    "(! false | grep -q x)",
    "exit 7",
    "false 2>&1 | tee /dev/null > /dev/null",
]
PASSING = [
    "{ yes || true; } | head -1",
    "grep x /dev/null | grep -q y && exit 1 || exit 0",
    "if false; then false; elif true; then true; else false; fi",
    "case b in a) false;; b|c) true; true;; esac",
    "! seq 9 | grep -q x",
    "seq 999999 | head -1",
    "false || true",
    "false | cat || true",
    "false && exit 1; true",
    "cat <<E | grep -q x\nx\nE\ntrue # a; b",
    'echo "a;b|c" | grep -q "a;b|c"',
    "if echo a | grep -q x; then exit 1; fi",
    "((1+1)); true",
    "true |\n cat",
    'test "$(grep x /dev/null | wc -l)" = 0',
    "n=$(seq 3 | wc -l); test $n = 3",
    "{ grep x /dev/null || true; } | wc -l",
    "seq 3 | while read a; do test $a != 0; done",
    "(exit 10)|| true",
    "! (exit 10)",
    "true;",
]


@pytest.mark.parametrize("command", FAILING + PASSING)
def test_a_line_fails_if_any_part_fails_that_it_does_not_allow_for(command):
    done = subprocess.run(["sh", "-c", strictly(command)], capture_output=True, check=False)
    assert (done.returncode == 0, done.stderr) == (command in PASSING, b"")
