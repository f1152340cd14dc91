"""`init`, `doctor`, `status`, and what every command does with bad input."""

import socket
import subprocess
import sys
import tomllib

import pytest

from solver_dagster.cli.app import COMMANDS
from solver_dagster.core import clock
from solver_dagster.days import endings
from solver_dagster.days.records import Days
from tests.cli_runner import solver
from tests.servers.leetcode import paid
from tests.world import days_ago, lamps, lamps_id


def test_init_makes_a_workspace_that_needs_only_a_key(tmp_path):
    root = tmp_path / 'a "new" place'
    assert solver("init", root, env={"TZ": "UTC"}).status == 0
    settings = tomllib.loads((root / "solver.toml").read_text())
    assert settings["schedule"]["start"] == clock.today()
    assert (root / "solutions.git" / "HEAD").exists()

    doctor = solver("doctor", env={"SOLVER_WORKSPACE": str(root)})
    assert doctor.status == 2
    assert [line for line in doctor.stdout.splitlines() if not line.startswith("ok")] == [
        "MEND  gemini   GEMINI_API_KEY is not set; set it to your key for gemini"
    ]
    assert solver("doctor", workspace=root, env={"GEMINI_API_KEY": "some-key"}).status == 0
    assert solver("init", root).status == 2


def test_init_with_a_remote_that_is_not_there_writes_nothing(tmp_path):
    result = solver("init", tmp_path / "new", "--remote", tmp_path / "absent.git")
    assert (result.status, "absent.git" in result.stderr) == (3, True)
    assert list(tmp_path.iterdir()) == []


def test_init_without_git_writes_nothing(tmp_path):
    result = solver("init", tmp_path / "new", env={"PATH": str(tmp_path)})
    assert (result.status, list(tmp_path.iterdir())) == (3, [])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[schedule\n", "is not valid TOML"),
        (
            "[model]\nfallback = []\n",
            "unknown key `model.fallback` (did you mean `model.fallbacks`?)",
        ),
        ('[model]\napi_key = "do-not-repeat-me"\n', "unknown key `model.api_key`"),
        ('[schedule]\ncron = "0 0 30 2 *"\n', "`schedule.cron`: must be a cron line"),
        ('[schedule]\ntimezone = "Mars/Base"\n', "`schedule.timezone`: must be a time zone"),
        ('[repository]\ndelivery = "mail"\n', "`repository.delivery`"),
        ('[leetcode]\nurl = "leetcode"\n', "`leetcode.url`: must be an address"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 1_000_001, "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_settings_get_one_message(tmp_path, text, fault):
    (tmp_path / "solver.toml").write_text(text)
    result = solver("run", "--json", workspace=tmp_path)
    assert (result.status, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert fault in result.stderr
    assert "do-not-repeat-me" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["solver.toml"]


def test_settings_as_windows_saves_and_people_type_them(tmp_path):
    text = f'\n[schedule]\nstart = "{days_ago(1)}"\n\n[repository]\ndelivery = " Dry_Run "\n'
    (tmp_path / "solver.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert len(solver("status", "--json", workspace=tmp_path).lines) == 2


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["run", "--day", "25/12/2026"], "is not a day"),
        (["run", "--day", days_ago(-2)], "has not begun"),
        (["show", days_ago(61)], "before the first day"),
        (["backfill", "--from", "today", "--to", "yesterday"], "is after"),
        (["add", "1", "no-such-problem"], "no-such-problem"),
        (["add", "1", "12"], "not supported"),
        (["frobnicate"], "No such command"),
    ],
)
def test_wrong_usage_does_nothing(world, arguments, fault):
    world.leetcode.replies[-1] = paid(lamps(12))
    result = world.solver(*arguments)
    assert (result.status, fault in result.stderr) == (2, True)
    assert (world.ledger.backlog.queued(), world.requests) == ([], [])


def test_a_command_outside_a_workspace_says_how_to_make_one(tmp_path):
    result = solver("status", workspace=tmp_path)
    assert (result.status, "solver init" in result.stderr) == (2, True)


def test_up_refuses_a_busy_port(world):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = world.solver("up", "--port", taken.getsockname()[1])
    assert (result.status, "--port" in result.stderr) == (3, True)


def test_status_tells_every_day_apart(world):
    world.configure(schedule={"start": days_ago(5), "look_back_days": 4})
    world.solver("add", "9")  # First, since its fetch would not find these days on the remote.
    world.fail(3, "\x1b[2Jhard")
    for ago in (2, 1):
        published = endings.published(world.ledger, days_ago(ago), lamps_id(ago), "c" * 40, None)
        Days(world.ledger).item(days_ago(ago)).finish(published)
    states = [line["outcome"] or line["reason"] for line in world.solver("status", "--json").lines]
    assert states == ["missed", "waiting", "failed", "published", "published", "waiting"]
    shown = world.solver("status").stdout
    for part in ("Streak: 2", f"{days_ago(3).day}✗", lamps_id(9), "gemini-3.8-flash"):
        assert part in shown
    assert "\x1b" not in world.solver("show", days_ago(3)).stdout


def test_help_lists_every_command_and_only_running_work_imports_dagster():
    script = "import sys; from solver_dagster.cli import main; main(['--help'])\n"
    script += "sys.exit(bool({'dagster', 'google.genai'} & sys.modules.keys()))"
    shown = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert all(f" {name} " in shown.stdout for names in COMMANDS.values() for name in names)
