"""The fork server that stands between Dagster's code server and its runs."""

import signal
from multiprocessing.util import register_after_fork

from tests import moved_clock, preloaded


def _begin_run(_):
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    moved_clock.follow()


# Its death would look like a crash of every run. It ends by itself after the last of them.
signal.signal(signal.SIGTERM, signal.SIG_IGN)
register_after_fork(preloaded, _begin_run)
