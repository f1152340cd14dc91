"""What an edit does to the text of a test, in any language."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile

_COMMENT = re.compile(r"\s*($|#(?!!?\[)|//(?!go:build| \+build)|/\*|\* |\*/|-- )")
_STRING = re.compile(r"\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'")
_ASSERTING = r"\w*[aA]ssert\w*|expect|should|raises|Errorf?|Fatalf?|Fail\w*|diff|cmp|grep"
_ASSERTION = re.compile(rf"\b({_ASSERTING})\b|^\s*(if\s+!?\s*)?(\[\[? |test )|^\s*if .*[!=]=")
_STRENGTH = re.compile(
    rf"\b(?:{_ASSERTING}|to[A-Z]\w*|\w*[eE]qual\w*|ok|approx|not|or|in|is|if|exit|return)\b"
    r"|[=!]==?|(?<![-=])[<>]=?|\|\||(?<= )-(?:eq|ne|lt|le|gt|ge|n|z)(?= )"
)
_DECLARATION = re.compile(
    r"^\s*(?:(?:async )?def (test\w*)|func (Test\w*)|#\[(?:\w+::)*test\b|@[Tt]est\b|(?:it|test)\()"
)
_IMPORT = re.compile(r"\s*(import|from|use) |(const|let|var) .*require\(")
_STARTS_ITS_OWN = re.compile(
    rf"{_DECLARATION.pattern}|{_IMPORT.pattern}"
    r"|\s*(class |describe\(|@pytest\.mark\.parametrize|#\[cfg\(test\)\])"
)
_SKIPS_A_TEST = re.compile(
    r"(?<!\)\.)\b(skip(if|If|Unless|Test|f)?|Skip(f|Now|Test)?|x(it|test|describe))\s*\((?!\d)"
    r"|(@|\b(mark|pytest|unittest|it|test|describe|suite|context|concurrent)\.)"
    r"(skip|skipif|xfail|only|todo|failing|expectedFailure|Disabled|Ignore)\b"
    r"|\b(it|test|describe)\([^{]*,\s*\{[^}]*\b(skip|todo|only)\s*:|^\s*(skip|only)\s*:\s*true"
    r"|^\s*skip\b(?!\s*[=:.,])|\bSkipTest\b|__test__|#\[ignore"
)
_SKIP = re.compile(
    rf"{_SKIPS_A_TEST.pattern}|importorskip|```\s*(rust,\s*)?(ignore|no_run)"
    r"|#\[cfg_attr|cfg\((not\(|any\(\)|false)|^//(go:build| \+build)"
    r"|^\s*(exit(\s+0)?|set \+e)\s*$|\b_?[eE]xit\(0?\)|\|\|\s*(true|:)"
    r"|--(deselect|ignore)|collect_ignore|modifyitems|[iI]gnorePatterns|(test|tests) *= *false"
)
"""What this adds is usual in a new file, and only harms the tests of an old one."""
_ENDS_EARLY = re.compile(r"(^|[:){])\s*return(\s+None)?;?\s*}?\s*(#|//|$)|#\[should_panic")
_FUNCTION = re.compile(r"\s*((pub|async) )*(def |fn |func |function |(it|test)\()")
_ESCAPE = re.compile(
    r"SkipTest|pytest\.(skip|xfail|exit)|PYTEST_CURRENT_TEST|cfg\(not\(test\)\)|cfg!\(test\)"
    r"|\bTestCase\.\w+ *=[^=]|(pytest|unittest)[\"'] in sys\.modules"
    r"|\b_exit\(0\)|^(sys\.|process\.)?exit\(0?\)|^raise SystemExit(\(0?\))?$"
)


def statements(text: str) -> list[str]:
    """The lines that are neither blank nor comments."""
    return [line.rstrip() for line in text.splitlines() if not _COMMENT.match(line)]


def is_assertion(line: str) -> bool:
    return bool(_ASSERTION.search(_STRING.sub("", line)) or _DECLARATION.match(line))


def is_import(line: str) -> bool:
    return bool(_IMPORT.match(line))


def lost_assertion(old: str, new: str) -> str | None:
    """A test or an assertion that is gone, or has become one of another kind."""
    before, after = Counter(statements(old)), Counter(statements(new))
    added = Counter(_kind(line) for line in (after - before).elements() if is_assertion(line))
    for line in filter(is_assertion, (before - after).elements()):
        added[_kind(line)] -= 1
        if added[_kind(line)] < 0:
            return line.strip()
    return None


def added_skip(old: str, new: str) -> str | None:
    """A new line that keeps a test from running, or replaces one by taking its name."""
    before, after = statements(old), statements(new)
    stripped = Counter(map(str.strip, after)) - Counter(map(str.strip, before))
    skips = [line for line in stripped.elements() if _SKIP.search(line)]
    if sum(map(_count_skips, after)) > sum(map(_count_skips, before)):
        return skips[0]
    if cut := _early_ends(after, before) - _early_ends(before, before):
        return next(iter(cut))[0]
    had, has = Counter(_test_names(before)), Counter(_test_names(after))
    return next((name for name in had if has[name] > had[name]), None)


def skipped_test(new: str) -> str | None:
    """The same for a file that has no old version."""
    return next(filter(_SKIPS_A_TEST.search, statements(new)), None)


def added_escape(old: str, new: str) -> str | None:
    """A new line with which code would end or dodge the tests that load it."""
    added = Counter(statements(new)) - Counter(statements(old))
    return next(filter(_ESCAPE.search, added), None)


def updated(old: str, new: str, *, with_new_tests: bool) -> str:
    """`old` with only those edits of `new` that keep each line's kind, such as another value."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    lines: list[str] = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        theirs, ours = before[start:end], after[new_start:new_end]
        edited, added = ours[: len(theirs)], ours[len(theirs) :]
        lines += edited if list(map(_kind, theirs)) == list(map(_kind, edited)) else theirs
        first = next(iter(statements("".join(added))), "")
        if with_new_tests and _STARTS_ITS_OWN.match(first):
            lines += added
    return "".join(lines)


def _kind(line: str) -> tuple[str, ...]:
    """What is left of a line without its names and values: `assert x == 5` is `assert ==`."""
    if _COMMENT.match(line):
        return ("comment",)
    if _DECLARATION.match(line):
        return ("test",)
    words = _STRENGTH.findall(_STRING.sub("", line))
    return tuple(re.sub("True|False|Truthy|Falsy", "", word) for word in words)


def _count_skips(line: str) -> int:
    return len(_SKIP.findall(line))


def _early_ends(lines: list[str], old: list[str]) -> Counter[tuple[str, str]]:
    """Each `return` or `should_panic`, with each old assertion that follows it in its function."""
    found, assertions = Counter[tuple[str, str]](), set(filter(is_assertion, old))
    for number, line in enumerate(lines):
        if _ENDS_EARLY.search(line):
            rest = lines[number + 1 :]
            if "should_panic" in line:  # It stands above its function.
                rest = rest[next((n + 1 for n, it in enumerate(rest) if _FUNCTION.match(it)), 0) :]
            body = takewhile(lambda it: not (_FUNCTION.match(it) or _DECLARATION.match(it)), rest)
            found.update((line.strip(), later) for later in body if later in assertions)
    return found


def _test_names(lines: list[str]) -> Iterator[str]:
    """Two classes can each have a test of one name."""
    owner = ""
    for line in lines:
        if found := re.match(r"\s*class (\w+)", line):
            owner = f"{found[1]}."
        elif (found := _DECLARATION.match(line)) and (name := found[1] or found[2]):
            yield owner + name if line[0].isspace() else name
