"""How long the real sensors take over 1,000 manifests and 200 duties.

    .venv/bin/python benchmarks/automation_tick.py

Each tick is also given as a multiple of the time to read and parse the same files, measured in the
same run. It exits with 1 if a later tick of all three takes 2 seconds of CPU time or more.
"""

import os
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import dagster as dg
import tomlkit

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.host.instance import open_instance

MANIFESTS = 1000
DUTIES = 200
SENSORS = ("automations_due", "duties_due", "inbox_changed")
TARGET_SECONDS = 2
DAYS_DOWN = 30
RULES = (
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR,SA,SU;BYHOUR={hour};BYMINUTE={minute}",
    "RRULE:FREQ=DAILY;BYHOUR={hour},23;BYMINUTE={minute};BYSECOND=0",
    "DTSTART;TZID=Asia/Tokyo:20260105T08{minute:02}00\nRRULE:FREQ=DAILY",
    "RRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR={hour}",
    "FREQ=MINUTELY;INTERVAL=1{minute}",
    "DTSTART:19700101T00{minute:02}00Z\nRRULE:FREQ=MINUTELY;INTERVAL=7",
    "FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30",
    "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=31;BYHOUR={hour}",
)


def write_workspace(root: Path) -> list[Path]:
    paths = [root / "automations" / f"task-{n}" / "automation.toml" for n in range(MANIFESTS)]
    for number, path in enumerate(paths):
        manifest = {
            "version": 1,
            "id": path.parent.name,
            "name": f"Task {number}",
            "prompt": "Summarise what changed since yesterday.\n" * 40,
            "status": "ACTIVE",
            "rrule": RULES[number % len(RULES)].format(hour=number % 23, minute=number % 59),
            "model": "gemini-3.8-flash",
            "cwds": ["~/notes"],
            "created_at": 1_767_225_600_000 + number,
        }
        path.parent.mkdir(parents=True)
        path.write_text(tomlkit.dumps(manifest))
    (root / "duties").mkdir()
    for number in range(DUTIES):
        duty = {"bot": "clerk", "department": "office", "what": f"Do {number}.", "every": "1d"}
        (root / "duties" / f"duty-{number}.toml").write_text(tomlkit.dumps(duty))
    (root / "solver.toml").write_text("[automations]\nenabled = true\n")
    saved = time.time() - DAYS_DOWN * 86_400
    for path in (root / "solver.toml", *paths):
        os.utime(path, (saved, saved))
    return paths


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        paths = write_workspace(Path(folder))
        workspace = Workspace.open(folder)
        Ledger.open(workspace)
        definitions = build_definitions(workspace)
        with (
            open_instance(workspace) as instance,
            dg.build_sensor_context(
                instance=instance, definitions=definitions, resources=definitions.resources
            ) as context,
        ):

            def tick(name: str) -> None:
                result = definitions.resolve_sensor_def(name).evaluate_tick(context)
                if not (result.run_requests or "pages changed" in (result.skip_message or "")):
                    raise SystemExit(f"{name} found nothing to do, so it measured nothing.")

            ticks = {
                f"{when} tick of {name}": timed(partial(tick, name))
                for when in ("first", "later")
                for name in SENSORS
            }
        _, parsing = timed(lambda: [tomllib.loads(path.read_text()) for path in paths])
    print(f"{MANIFESTS:,} active manifests after {DAYS_DOWN} days; parsing takes {parsing:.2f} s")
    for name, (wall, cpu) in ticks.items():
        print(f"{name}: {wall:.2f} s, {cpu:.2f} s of CPU time, {cpu / parsing:.1f} x parsing")
    later = sum(cpu for name, (_, cpu) in ticks.items() if name.startswith("later"))
    print(f"a later tick of all three: {later:.2f} s of CPU time, {later / parsing:.1f} x parsing")
    return int(later >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
