"""The set-up script in a copy of its own, on a PATH of stand-ins, so that it installs nothing."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "setup.sh"
REAL_TOOLS = ("bash", "dirname", "uname", "sort", "cut", "head", "cksum", "grep", "env")


@pytest.fixture
def machine(tmp_path):
    """A user without rights, whose machine has no git and no bubblewrap."""
    for folder in ("bin", "scripts"):
        (tmp_path / folder).mkdir()
    shutil.copy(SCRIPT, tmp_path / "scripts")
    (tmp_path / "pyproject.toml").write_text("first")
    for tool in REAL_TOOLS:
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    provide(tmp_path, {"bin/id": "echo 1000", "bin/cc": "", "bin/prlimit": ""})
    return tmp_path


def provide(machine, programs):
    for path, body in programs.items():
        (machine / path).parent.mkdir(parents=True, exist_ok=True)
        (machine / path).write_text(f"#!/bin/sh\n{body}\n")
        (machine / path).chmod(0o755)


def set_up(machine, purpose):
    env = {"PATH": str(machine / "bin"), "HOME": str(machine)}
    script = machine / "scripts" / "setup.sh"
    return subprocess.run([script, *purpose.split()], env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("manager", "purpose", "command"),
    [
        ("apt-get", "demo", "sudo apt-get update && sudo apt-get install -y git bubblewrap\n"),
        ("apt-get", "demo cpp", "install -y git bubblewrap g++ cppcheck make clang-format\n"),
        (
            "dnf",
            "test",
            "sudo dnf install -y git bubblewrap chromium curl jq npm gcc-c++ libasan libubsan "
            "cppcheck java-latest-openjdk-devel checkstyle make clang-tools-extra\n",
        ),
    ],
)
def test_without_rights_it_prints_one_command_and_fails(machine, manager, purpose, command):
    provide(machine, {f"bin/{manager}": ""})
    ran = set_up(machine, purpose)
    assert ran.returncode == 1
    assert ran.stderr.endswith(command)


def test_the_package_is_installed_again_only_when_its_definition_changes(machine):
    provide(machine, {"bin/git": "", "bin/bwrap": "echo bubblewrap 0.11.0"})
    provide(machine, {f".venv/bin/{name}": "" for name in ("python", "pip", "uv")})
    assert "installing ." in set_up(machine, "demo").stderr
    again = set_up(machine, "demo")
    assert (again.returncode, again.stderr) == (0, "")
    (machine / "pyproject.toml").write_text("second")
    assert "installing ." in set_up(machine, "demo").stderr


def test_an_unknown_purpose_is_wrong_usage(machine):
    assert set_up(machine, "everything").returncode == 2
