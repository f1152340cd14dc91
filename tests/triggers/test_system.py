"""cron and systemd, as the docs set them up."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.manual import example
from tests.servers.gemini import BAD_KEY
from tests.triggers.shell import PROGRAMS, output_of


@pytest.fixture
def installed(world, tmp_path):
    """An example from the docs, with this world's paths in place of theirs."""
    keys = tmp_path / "solver.env"
    variables = world.env | {"PATH": os.environ["PATH"]}
    keys.write_text("".join(f"{name}={shlex.quote(value)}\n" for name, value in variables.items()))
    paths = {"/opt/solver/bin": PROGRAMS, "/srv/solver": world.root, "/etc/solver.env": keys}

    def adapt(holding):
        text = example("triggers", holding)
        for theirs, ours in paths.items():
            text = text.replace(theirs, str(ours))
        return text

    return adapt


def test_each_hour_cron_goes_on_with_the_day_until_it_is_published(world, installed):
    command = installed("17 * * * *").split(maxsplit=5)[5]
    assert "%" not in command  # cron would take it for the end of the line.

    def an_hour_passes():
        bare = {"HOME": str(Path.home()), "PATH": "/usr/bin:/bin"}
        return subprocess.run(["/bin/sh", "-c", command], env=bare, timeout=300).returncode

    world.solutions.append(BAD_KEY)
    assert [an_hour_passes() for _ in range(3)] == [2, 0, 0]

    logged = map(json.loads, (world.root / "days.jsonl").read_text().splitlines())
    assert [record["outcome"] for record in logged] == ["deferred", "published", "published"]
    assert world.requests == ["exam", "solution", "solution"]
    assert json.loads(output_of(installed("show today"))) == {
        "outcome": "published",
        "reason": "on_main",
        "commit": world.progress()["completed"][0]["commit"],
    }


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="this machine has no systemd")
def test_systemd_finds_no_fault_in_the_unit(installed, tmp_path):
    unit = tmp_path / "solver.service"
    unit.write_text(installed("[Service]"))
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    # An unknown key is only a warning, and the machine's own units may cause others.
    assert (checked.returncode, unit.name in checked.stderr) == (0, False), checked.stderr
