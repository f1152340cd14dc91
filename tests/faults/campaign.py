"""Rounds of faults, each in a fresh workspace and followed by an audit.

`python -m tests.faults` starts this in namespaces of its own.
"""

import argparse
import io
import json
import math
import random
import sys
import traceback
from collections import Counter
from contextlib import redirect_stdout
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.faults import plan
from tests.faults.arena import open_arena
from tests.faults.audit import audit
from tests.faults.database import Database
from tests.faults.shifts import ByCommand, ByDaemon, open_shifts
from tests.world import days_ago

_ENDINGS = ("published", "proposed", "failed")
_FIELDS = ("kind", "moment")


def play(delivery, faults_of_days, rng, database):
    """Returns the faults that struck, and the number of runs."""
    print(f"--delivery={delivery}", *map(_option, faults_of_days))
    # A last day without faults does what the next day would: it clears up after the others.
    *days, next_day = [days_ago(ago) for ago in range(len(faults_of_days) + 1, 0, -1)]
    with TemporaryDirectory() as folder, open_arena(Path(folder), delivery, database) as arena:
        _run_to_their_ends(arena, dict(zip(days, faults_of_days, strict=True)), rng)
        _run_to_their_ends(arena, {next_day: []}, rng)
        for pull in arena.github.pulls:
            arena.github.merge(pull.number)
        if arena.github.pulls:
            arena.run(next_day, [])
        audit(arena, [*days, next_day])
        return arena.saboteur.struck, arena.runs


def _run_to_their_ends(arena, waiting, rng):
    """The two oldest days take turns, so that one runs past what the other has left behind."""
    tries = {day: 2 * len(faults) + 1 for day, faults in waiting.items()}
    while waiting:
        day = rng.choice(list(waiting)[:2])
        assert tries[day], f"{day} does not come to an end"
        tries[day] -= 1
        if arena.run(day, waiting[day]).get("outcome") in _ENDINGS:
            del waiting[day]


def play_shifts(target, faults_of_shifts, database):
    print(f"--target={target}", *map(_option, faults_of_shifts))
    with TemporaryDirectory() as folder, open_shifts(target, Path(folder), database) as shifts:
        for faults in faults_of_shifts:
            shifts.work(faults)
        shifts.audit()
        return shifts.saboteur.struck, shifts.runs


def _option(faults):
    return f"--day={','.join(map(str, faults))}"


def _play_round(number, target, delivery, options):
    rng, postgres = random.Random(f"{options.seed} {number}"), options.postgres
    database = Database() if postgres else None
    if target == "days":
        faults = options.day or plan.draw_round(rng, delivery, options.days)
        return play(delivery, faults, rng, database)
    # A daemon's shift costs ten times as much, since each of its runs imports Dagster.
    kinds, count = (ByDaemon.kinds, 2) if target == "daemon" else (ByCommand.kinds, 6)
    count = math.ceil(count * options.days / 5)
    drawn = [plan.draw_shift(rng, target, kinds, on_postgres=postgres) for _ in range(count)]
    return play_shifts(target, options.day or drawn, database)


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m tests.faults")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=20, help="go on until so many have struck")
    parser.add_argument("--days", type=int, default=5, help="days with faults in each workspace")
    parser.add_argument("--target", choices=plan.TARGETS, help="by default, each in turn")
    parser.add_argument("--delivery", choices=plan.DELIVERIES, help="of days; each in turn")
    parser.add_argument("--postgres", action="store_true", help="for the ledger and for Dagster")
    parser.add_argument(
        "--day",
        type=plan.parse_day,
        action="append",
        metavar="KIND@MOMENT[+MS],...",
        help="play one round with these faults, in place of drawn ones",
    )
    options = parser.parse_args(arguments)
    named = options.target or (options.delivery and "days")
    deliveries = cycle([options.delivery] if options.delivery else plan.DELIVERIES)
    struck, by_target, runs = [], Counter(), 0
    for number, target in enumerate(cycle([named] if named else plan.TARGETS), 1):
        delivery = next(deliveries) if target == "days" else None
        new_faults, new_runs = _play_round(number, target, delivery, options)
        struck, runs = struck + new_faults, runs + new_runs
        by_target[target] += len(new_faults)
        print(f"The audit passed, after {len(struck)} faults in all.")
        if options.day or len(struck) >= options.count:
            break
    tallies = {field: Counter(getattr(each, field) for each in struck) for field in _FIELDS}
    for field, counts in ({"target": by_target} | tallies).items():
        print(f"By {field}:", ", ".join(f"{name} {n}" for name, n in counts.most_common()))
    print(f"{len(struck)} faults struck in {runs} runs and {number} workspaces.")


def serve():
    """Plays a campaign for each line of options, so that several share one start-up.

    It answers each with a line that holds the report, and ends after a campaign that fails.
    """
    for line in sys.stdin:
        report = io.StringIO()
        try:
            with redirect_stdout(report):
                main(line.split())
        except Exception:
            sys.exit(report.getvalue() + traceback.format_exc())
        print(json.dumps(report.getvalue()))
