"""Keeping the latest suite of each exam between commands, since making it is the costly part.

A file is named for everything but the seed that a suite depends on, so a stale one is never
found. Its first line is a digest of that name and the rest, so a damaged one is never used. Files
are replaced whole, so commands may run side by side. The expected answers are in them, and no
sandbox mounts the folder.
"""

import logging
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from solver_dagster import judge, problems
from solver_dagster.core.config.files import replace_file
from solver_dagster.core.sandbox import MIB
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.judge.suite import Suite
from solver_dagster.languages.build_cache import user_cache
from solver_dagster.problems.bounds import read_bounds
from solver_dagster.problems.problem import Problem, interface_of
from solver_dagster.problems.quantities import Arguments, Quantity

logger = logging.getLogger(__name__)


class _KeptSuite(BaseModel, arbitrary_types_allowed=True):
    """The suite's input space is stored as what it is made from: `known` and `seen`."""

    suite: Suite
    known: list[Arguments]
    seen: list[tuple[Quantity, tuple[int | float, int | float]]]


@dataclass(frozen=True)
class SuiteCache:
    """It only saves time, so nothing that goes wrong with its folder is an error."""

    folder: Path
    most_bytes: int = 200 * MIB

    @classmethod
    def of_user(cls) -> Self:
        return cls(user_cache() / "inputs")

    def load(self, problem: Problem, python_source: str) -> Suite | None:
        path = self._path(problem, python_source)
        try:
            digest, _, content = path.read_bytes().partition(b"\n")
            if digest != _digest(path, content).encode():
                return None
            kept = _KeptSuite.model_validate_json(content)
        except (OSError, ValueError):
            return None
        with suppress(OSError):
            os.utime(path)
        bounds = read_bounds(problem, interface_of(problem))
        space = InputSpace(bounds, problem.statement, kept.known)
        space.note(dict(kept.seen))
        return replace(kept.suite, space=space)

    def keep(self, problem: Problem, suite: Suite) -> None:
        """An untrusted suite is not kept: another seed, or a calmer machine, may do better."""
        if not (suite.trusted and suite.space):
            return
        path = self._path(problem, suite.python_source)
        try:
            content = _KeptSuite(
                suite=replace(suite, space=None),
                known=list(suite.space.known),
                seen=list(suite.space.seen.items()),
            ).model_dump_json()
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(path, f"{_digest(path, content.encode())}\n{content}")
            self._trim()
        except (OSError, ValueError) as error:
            logger.info("The inputs cannot be kept for the next command: %s", error)

    def _path(self, problem: Problem, python_source: str) -> Path:
        made_from = ascii((_code_digest(), sys.version, problem.model_dump(), python_source))
        return self.folder / sha256(made_from.encode()).hexdigest()

    def _trim(self) -> None:
        """Deletes the files that were used longest ago, and with them any abandoned draft."""
        files = []
        for path in self.folder.iterdir():
            with suppress(FileNotFoundError):  # Another command has just trimmed it.
                status = path.stat()
                files.append((status.st_mtime_ns, status.st_size, path))
        room = self.most_bytes
        for _, size, path in sorted(files, reverse=True):
            if (room := room - size) < 0:
                path.unlink(missing_ok=True)


def _digest(path: Path, content: bytes) -> str:
    return sha256(path.name.encode() + content).hexdigest()


@cache
def _code_digest() -> str:
    """Of the code that makes suites, which a checkout changes without a new version number."""
    digest = sha256()
    for package in (judge, problems):
        for path in sorted(Path(package.__path__[0]).rglob("[a-z]*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
