"""The calls of `check` at the end of each solution, as unit tests."""

import importlib.util
import json
import math
import sys
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .calls import Caller

Test = Callable[[unittest.TestCase], None]

_TOLERANCE = 1e-5


def tests_of(pattern: str) -> type[unittest.TestCase]:
    """A test for each check in the project's files that match the pattern."""
    tests: dict[str, Test] = {}
    for path in sorted(Path(__file__).parent.parent.glob(pattern)):
        tests |= _tests_in(path)
    return type("TestSolutions", (unittest.TestCase,), tests)


def _tests_in(path: Path) -> dict[str, Test]:
    stem, tests = path.stem.replace("-", "_"), dict[str, Test]()
    spec = importlib.util.spec_from_file_location(f"solution_{stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    def checker(*interface: Any, **options: Any) -> Callable[..., None]:
        caller = Caller(*interface, **options)

        def check(name: str, args: str, expected: str, unordered_depths: str = "[]") -> None:
            """All but the name are JSON. An expected `null` is not compared."""

            def test(case: unittest.TestCase) -> None:
                got, wanted = caller.answer(json.loads(args)), json.loads(expected)
                if caller.is_design:
                    pairs = zip(got, wanted, strict=True)
                    got = [None if other is None else one for one, other in pairs]
                depths = json.loads(unordered_depths)
                if wanted is not None and not _same(_sorted(got, depths), _sorted(wanted, depths)):
                    case.fail(f"on {args}, expected {wanted!r} but got {got!r}")

            tests[f"test_{stem}__{name}"] = test

        return check

    getattr(module, "generated_tests", lambda _: None)(checker)
    return tests


def _sorted(value: Any, depths: list[int], depth: int = 0) -> Any:
    if not isinstance(value, list):
        return value
    items = [_sorted(item, depths, depth + 1) for item in value]
    return sorted(items, key=_rank) if depth in depths else items


def _rank(value: Any) -> tuple[bool, Any]:
    return value is None, list(map(_rank, value)) if isinstance(value, list) else value


def _same(got: Any, wanted: Any) -> bool:
    if isinstance(got, list) and isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(_same, got, wanted))
    if isinstance(got, float):
        return math.isclose(got, wanted, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    return bool(got == wanted)
