"""A workspace that a release wrote, kept as text, and what that release's commands printed of it.

To record a release, run this file from its checkout, with its Python. PATH is this folder:

    PYTHONPATH=. python PATH/workspace.py PATH/releases/COMMIT

Dagster's storage and the copy of the remote are left out, as both are made again when missing.
"""

import json
import os
import shlex
import sqlite3
import sys
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from tests.agents.routines.office import DUTY, MANIFEST
from tests.agents.tickets.desk import FILES, KEY, MEND
from tests.servers import github, jira
from tests.servers.gemini import CUT_SHORT, OVERLOADED, call
from tests.servers.jev import JevServer
from tests.world import EXAM, RIGHT, WRONG, make_world

PUBLISHED, VERIFIED, DEFERRED, FAILED = DAYS = [date(2025, 1, day) for day in (6, 7, 8, 9)]
LEDGER = ".solver/ledger.db"
BOOKS = f"departments/{DUTY['department']}/books.csv"
NOTE = "The bank fee of 4.00 comes every month."
QUESTION = "Is the 12,500.00 to Harbour ours?"

# These print what is stored, so their values are recorded.
READING = [
    *(f"show {day}" for day in DAYS),
    "inbox",
    "duty notes reconcile",
    *(f"duty show {name}" for name in ("reconcile", "review", "broken")),
    "duty show reconcile --run 1",
    "automation journal brief",
    "automation show brief",
    "ticket list",
    "duty show tidy --run 1",
]
# Of these, only the names of the fields are. They run in this order, after those above.
ACTING = [
    "status",
    "duty list",
    "automation list",
    "problem 1",
    "check-models",
    "maintain-models",
    f"run --day {VERIFIED}",
    f"run --day {DEFERRED}",
    f"backfill --from {PUBLISHED} --to {FAILED}",
    "answer 1 'Yes, it is the rent.'",
    "duty run review",
    "duty run reconcile",
    "automation run brief",
    "automation run brief --online",
    f"ticket run {KEY}",
    "judge 1 {folder}/wrong.rs",
    "submit 9 {folder}/right.rs --exam {folder}/exam.py --dry-run",
    "employee schedule {folder}/ana.json --out {folder}/employees",
]


@contextmanager
def services(folder):
    """A world with Jira, GitHub and Jev too. `places` are the paths and addresses that vary."""
    with ExitStack() as stack:
        world = stack.enter_context(make_world(folder))
        tracker = stack.enter_context(jira.JiraServer())
        shop = stack.enter_context(github.GitHubServer(folder / "shop.git", repo="me/shop"))
        jev = stack.enter_context(JevServer())
        tracker.add(KEY, "The total is too low", "A basket of 2 and 3 should cost 5.")
        shop.remote.commit(FILES)
        world.env |= {"JIRA_API_TOKEN": jira.TOKEN, "GITHUB_TOKEN": github.TOKEN} | jev.environment
        servers = {"leetcode": world.leetcode, "gemini": world.gemini, "jev": jev}
        servers |= {"jira": tracker, "github": shop}
        world.places = {f"@{name}@": server.url for name, server in servers.items()}
        world.places["@folder@"] = str(folder)
        yield world


def fill(world):
    places, model = world.places, world.gemini
    project = {"remote": f"{places['@folder@']}/shop.git", "repo": "me/shop", "paths": ["src/"]}
    world.configure(
        schedule={"start": PUBLISHED},
        jev={"base_url": places["@jev@"]},
        github={"api_url": places["@github@"]},
        jira={"base_url": places["@jira@"], "email": jira.EMAIL, "jql": "project = ENG"},
        tickets={"projects": {"ENG": project | {"checks": ["python3 -S test_basket.py"]}}},
    )

    def expect(status, command, *replies):
        model.script(*replies)
        result = world.solver(*shlex.split(command))
        assert result.status == status, result.stderr

    options = shlex.join(f"--{key.replace('_', '-')}={value}" for key, value in DUTY.items())
    for name in ("reconcile", "review", "broken"):
        expect(0, f"duty new {name} {options}")
    expect(0, "duty run review", call("escalate", question=QUESTION))
    expect(0, "duty run reconcile", call("note", key="fee", value=NOTE), "Nothing differs.")
    for _ in range(3):
        expect(1, "duty run broken", CUT_SHORT)
    expect(0, f"duty new tidy {options} --produces total.txt")
    _write(world.root / BOOKS, "2\n3\n")
    edits = [call("write_file", path=path, content="5\n") for path in ("total.txt", "books.csv")]
    expect(0, "duty run tidy", *edits, "The total is 5.")
    expect(0, "duty pause tidy")
    expect(0, f"start 1 {world.root}/practice")
    keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in MANIFEST.items())
    _write(world.root / "automations/brief/automation.toml", f'id = "brief"\n{keys}')
    expect(0, "automation run brief --online", "All is quiet.")
    expect(0, f"ticket run {KEY}", *MEND)

    expect(0, f"run --day {PUBLISHED}")
    expect(0, f"run --day {VERIFIED} --dry-run")
    world.solutions += [WRONG, *[OVERLOADED] * 20]
    expect(3, f"run --day {DEFERRED}")
    world.solutions.clear()
    world.solutions += [WRONG] * 3
    expect(1, f"run --day {FAILED}")


def play(world, commands):
    """Each command's result, with the requests that the model got for it as `asked`."""
    folder, answer_a_day = world.root.parent, world.gemini.responder
    task = {"name": "Brief", "prompt": "Write the brief.", "rrule": "FREQ=DAILY"}
    employee = {"id": "ana", "name": "Ana", "model": MANIFEST["model"], "schedule": [task]}
    files = {
        "wrong.rs": WRONG,
        "right.rs": RIGHT,
        "exam.py": EXAM,
        "ana.json": json.dumps(employee),
    }
    for name, text in files.items():
        _write(folder / name, text)
    world.gemini.responder = lambda asked: answer_a_day(asked) if asked.fields else "Done."
    results = {}
    for command in commands:
        before = len(world.gemini.asked)
        words = (word.format(folder=folder) for word in shlex.split(command))
        result = results[command] = world.solver(*words, "--json")
        result.stdout = _without_places(world, result.stdout)
        result.asked = world.gemini.asked[before:]
    return results


def save(world, release):
    with closing(sqlite3.connect(world.root / LEDGER)) as ledger:
        _write(release / "ledger.sql", _without_places(world, "\n".join(ledger.iterdump()) + "\n"))
    _write(release / "remote.fast-import", world.remote.git("fast-export", "--all"))
    paths = {str(path.relative_to(world.root)): path for path in sorted(world.root.rglob("*"))}
    files = {
        name: _without_places(world, path.read_text())
        for name, path in paths.items()
        if path.is_file() and (name.startswith(".solver/changes/") or not name.startswith("."))
    }
    _write(release / "files.json", json.dumps(files, indent=1) + "\n")


def restore(world, release):
    for name, text in json.loads((release / "files.json").read_text()).items():
        _write(world.root / name, _with_places(world, text))
    (world.root / "departments" / DUTY["department"]).mkdir(parents=True, exist_ok=True)
    (world.root / LEDGER).parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(world.root / LEDGER)) as ledger:
        ledger.execute("PRAGMA journal_mode=WAL")
        ledger.executescript(_with_places(world, (release / "ledger.sql").read_text()))
    world.remote.git("fast-import", "--quiet", stdin=(release / "remote.fast-import").read_bytes())


def leaves(value, path=""):
    """Each plain value by its path, as `0.evidence.gates.2.name`."""
    if not (value and isinstance(value, dict | list)):
        return {path: value}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {
        place: leaf
        for key, child in children
        for place, leaf in leaves(child, f"{path}.{key}".lstrip(".")).items()
    }


def fields(lines):
    """The paths of all fields, without the positions in lists."""
    paths = [[part for part in path.split(".") if not part.isdigit()] for path in leaves(lines)]
    return sorted({".".join(path[: n + 1]) for path in paths for n in range(len(path))} - {""})


def _without_places(world, text):
    for mark, place in world.places.items():
        text = text.replace(place, mark)
    return text


def _with_places(world, text):
    for mark, place in world.places.items():
        text = text.replace(mark, place)
    return text


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o644)  # Kept changes record a file's mode.


def record(release):
    with TemporaryDirectory() as folder, services(Path(folder)) as world:
        fill(world)
        save(world, release)
    with TemporaryDirectory() as folder, services(Path(folder)) as world:
        restore(world, release)
        results = play(world, READING + ACTING)
    rows = []
    for command, result in results.items():
        assert result.lines, (command, result.stderr)
        printed = (
            {"lines": result.lines} if command in READING else {"fields": fields(result.lines)}
        )
        rows.append(f"{json.dumps(command)}: {json.dumps({'status': result.status} | printed)}")
    _write(release / "printed.json", "{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    # No key of whoever runs this can reach a service or the record.
    kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    rust = {name: value for name, value in os.environ.items() if name.startswith(("RUST", "CARGO"))}
    with mock.patch.dict(os.environ, kept | rust, clear=True):
        record(Path(sys.argv[1]))
