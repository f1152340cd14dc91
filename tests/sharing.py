"""What one run of pytest works out once, for all its workers and the processes that they start."""

import os
import pickle
from pathlib import Path

from filelock import FileLock

FOLDER_VARIABLE = "TESTS_SHARED_RESULTS"
"""Names a folder that lasts as long as the run, so no result outlives the code that gave it."""


def is_on():
    """False outside pytest: benchmarks and the long fault campaign take no shortcut."""
    return FOLDER_VARIABLE in os.environ


def once(name, compute):
    """What `compute` returned to the run's first caller with this name."""
    file = Path(os.environ[FOLDER_VARIABLE], name)
    with FileLock(f"{file}.lock"):
        if file.exists():
            return pickle.loads(file.read_bytes())
        result, draft = compute(), Path(f"{file}.draft")
        draft.write_bytes(pickle.dumps(result))
        draft.rename(file)  # Tests kill processes at any moment.
        return result
