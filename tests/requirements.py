"""What a test needs from outside the project."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

needs_shared = pytest.mark.skipif(
    not (SHARED / "leetcode").is_dir(),
    reason="LeetCode's statements are not part of the project, and ../shared/leetcode is absent",
)


def require_tool(*names):
    """The path of the first of these programs. A missing one fails in CI and skips elsewhere."""
    for name in names:
        if path := shutil.which(name):
            return path
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop(f"{names[0]} is not installed; `make test` installs it")
