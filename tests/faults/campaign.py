"""Rounds of faults, each in a fresh workspace and followed by an audit.

`python -m tests.faults` starts this in namespaces of its own.
"""

import argparse
import random
from collections import Counter
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.faults import plan
from tests.faults.arena import open_arena
from tests.faults.audit import audit
from tests.world import days_ago

_ENDINGS = ("published", "proposed", "failed")


def play(delivery, faults_of_days, rng):
    """Returns the faults that struck, and the number of runs."""
    scripts = (f"--day={','.join(map(str, faults))}" for faults in faults_of_days)
    print(f"--delivery={delivery}", *scripts)
    # A last day without faults does what the next day would: it clears up after the others.
    *days, next_day = [days_ago(ago) for ago in range(len(faults_of_days) + 1, 0, -1)]
    with TemporaryDirectory() as folder, open_arena(Path(folder), delivery) as arena:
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


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=20, help="go on until so many have struck")
    parser.add_argument("--days", type=int, default=5, help="days with faults in each workspace")
    parser.add_argument("--delivery", choices=plan.DELIVERIES, help="by default, each in turn")
    parser.add_argument(
        "--day",
        type=plan.parse_day,
        action="append",
        metavar="KIND@MOMENT[+MS],...",
        help="play one round with these faults, in place of drawn ones",
    )
    options = parser.parse_args()
    deliveries = [options.delivery] if options.delivery else plan.DELIVERIES
    struck, runs = [], 0
    for number, delivery in enumerate(cycle(deliveries), 1):
        rng = random.Random(f"{options.seed} {number}")
        faults_of_days = options.day or plan.draw_round(rng, delivery, options.days)
        new_faults, new_runs = play(delivery, faults_of_days, rng)
        struck, runs = struck + new_faults, runs + new_runs
        if options.day or len(struck) >= options.count:
            break
    for field in ("kind", "moment"):
        counts = Counter(getattr(fault, field) for fault in struck).most_common()
        print(f"By {field}:", ", ".join(f"{name} {count}" for name, count in counts))
    print(f"{len(struck)} faults in {runs} runs and {number} workspaces; every audit passed")
