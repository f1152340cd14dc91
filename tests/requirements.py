"""What a test needs from outside the project. What is missing fails it in CI, and else skips it."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

needs_shared = pytest.mark.usefixtures("shared_problems")


def require_shared_problems():
    """LeetCode's statements are not part of the project, so they lie beside the checkout."""
    if not (SHARED / "leetcode").is_dir():
        _stop("../shared/leetcode is absent")


def require_tool(*names):
    """The path of the first of these programs."""
    for name in names:
        if path := shutil.which(name):
            return path
    return _stop(f"{names[0]} is not installed; `make test` installs it")


def _stop(reason):
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
