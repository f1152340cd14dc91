"""A clock that a test moves for `solver up` and every process under it."""

import os
import threading
import time
from pathlib import Path
from types import SimpleNamespace

from solver_dagster.core.config.files import replace_file
from tests.processes import STARTUP

_VARIABLE = "CLOCK_OFFSET_FILE"


class MovedClock:
    """The clock of each `solver` that is started with `env`. A file holds its lead in seconds."""

    def __init__(self, file):
        self._file = file
        self.env = STARTUP | {_VARIABLE: str(file)}
        replace_file(file, "0")

    def set(self, moment):
        replace_file(self._file, str(moment.timestamp() - time.time()))


def follow():
    """Moves this process's clock from now on, if it was started with a `MovedClock.env`."""
    if _VARIABLE not in os.environ:
        return
    import time_machine
    from grpc import _channel, _common, _server
    from grpc._cython import cygrpc

    file = Path(os.environ[_VARIABLE])
    offset = float(file.read_text())
    traveller = time_machine.travel(time.time() + offset).start()
    threading.Thread(target=_keep_up, args=(file, traveller, offset), daemon=True).start()

    # gRPC hands its deadlines to C, whose clock is not moved.
    for module in (_channel, _common, _server, cygrpc):
        module.time = SimpleNamespace(**vars(time) | {"time": time_machine.escape_hatch.time.time})


def _keep_up(file, traveller, offset):
    while True:
        time.sleep(0.2)
        if (wanted := float(file.read_text())) != offset:
            traveller.shift(wanted - offset)
            offset = wanted
