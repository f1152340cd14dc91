"""Real results of preparing an exam and of the gates, reused where all their inputs are the same.

Most tests of a day need the same solution to pass, and are about something else. A test that is
about the gates takes the marker `fresh_gates`, and a process that needs them takes `FRESH`.
"""

import dataclasses
import hashlib
import os
import secrets
import shutil
from collections.abc import Mapping, Set
from enum import Enum
from functools import cache, wraps
from pathlib import PurePath
from types import SimpleNamespace

from pydantic import BaseModel

from solver_dagster.days.solving import exams
from solver_dagster.days.solving.verify import Verifier
from solver_dagster.judge.judge import Judge
from tests import sharing

FRESH = {"TESTS_FRESH_GATES": "1"}
_SEED = 7
_FOUND_ON_PATH = ("bwrap", "prlimit")  # Rust's tools are named by the toolchain.


@cache
def reuse():
    """From now on, in this process."""
    Judge.prepare = _reusing(Judge.prepare)
    Verifier.verify = _reusing(Verifier.verify)
    exams.secrets = SimpleNamespace(randbelow=_draw_seed)


def _is_reusing():
    return sharing.is_on() and FRESH.keys().isdisjoint(os.environ)


def _draw_seed(limit):
    return _SEED if _is_reusing() else secrets.randbelow(limit)


def _reusing(method):
    @wraps(method)
    def reused(*arguments, **options):
        """The first argument is the instance, which holds the settings and the toolchain."""
        if not _is_reusing():
            return method(*arguments, **options)
        inputs = _plain([arguments, options, *map(shutil.which, _FOUND_ON_PATH)])
        key = hashlib.sha256(ascii(inputs).encode()).hexdigest()
        return sharing.once(f"{method.__name__}-{key}", lambda: method(*arguments, **options))

    return reused


def _plain(value):
    """All that the value holds, in a form that is the same in every process."""
    if value is None or isinstance(value, str | bytes | int | float | PurePath | Enum | type):
        return value
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Mapping):
        return [(_plain(name), _plain(each)) for name, each in value.items()]
    if isinstance(value, Set):
        return sorted(ascii(_plain(each)) for each in value)
    if isinstance(value, BaseModel):
        return type(value), _plain(value.model_dump())
    if dataclasses.is_dataclass(value):
        compared = (field.name for field in dataclasses.fields(value) if field.compare)
        return type(value), [_plain(getattr(value, name)) for name in compared]
    if callable(value):
        raise TypeError(f"{value!r} may depend on anything, so it cannot be part of a key")
    return type(value), _plain(vars(value))
