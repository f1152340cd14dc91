"""With this folder on PYTHONPATH, `solver`, Dagster's code server and its runs join the tests."""

import sys

if {"solver_dagster", "dagster", "--multiprocessing-fork"} & {*sys.orig_argv}:
    from tests import gate_results, moved_clock, processes

    gate_results.reuse()
    moved_clock.follow()
    processes.fork_runs()
