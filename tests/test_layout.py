"""What the design says of the code, and no import contract can hold."""

import re

from tests.manual import PROJECT

PACKAGE = PROJECT / "solver_dagster"


def test_only_work_writes_a_works_row():
    writers = {
        str(path.relative_to(PACKAGE))
        for path in PACKAGE.rglob("*.py")
        if re.search(r"\.work\.(record|update)\(", path.read_text())
    }
    assert writers == {"core/work/item.py"}
