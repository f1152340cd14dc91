"""The sdist and the wheel, and the demo as someone who installed the wheel sees it."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.manual import PROJECT
from tests.remotes import BareRemote
from tests.requirements import require_tool

# The day's outcome, and how many attempts it took.
WEEK = [
    ("published", 1),
    ("published", 2),
    ("failed", 3),
    ("published", 2),
    ("published", 1),
    ("published", 2),
    ("published", 1),
]


def run(*command, cwd, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the sdist, which is built from the files that a clone would have."""
    folder = tmp_path_factory.mktemp("build")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=PROJECT)
    for name in listed.split("\0"):
        if (PROJECT / name).is_file():
            (folder / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, folder / "clone" / name, follow_symlinks=False)

    def build(target, source):
        run(sys.executable, "-m", "hatchling", "build", "-t", target, cwd=source)
        [built] = (source / "dist").iterdir()
        return built

    sdist = build("sdist", folder / "clone")
    with tarfile.open(sdist) as archive:
        archive.extractall(folder, filter="data")
    return build("wheel", folder / sdist.name.removesuffix(".tar.gz"))


def test_the_wheel_holds_every_file_of_the_package_and_no_other(wheel):
    files = (path for path in (PROJECT / "solver_dagster").rglob("*") if path.is_file())
    wanted = {str(path.relative_to(PROJECT)) for path in files if path.suffix != ".pyc"}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


@pytest.mark.timeout(900)
def test_the_demo_runs_from_the_installed_wheel(wheel, tmp_path):
    site = tmp_path / "site"
    alone = ["--no-deps", "--no-index", "--no-compile", "--target", site]
    run(sys.executable, "-m", "pip", "install", *alone, wheel, cwd=tmp_path)

    def outside(*command):
        return run(*command, cwd=tmp_path, PYTHONPATH=str(site))

    def solver(*arguments):
        return outside(site / "bin" / "solver", *arguments)

    where = outside(sys.executable, "-c", "import solver_dagster; print(solver_dagster.__file__)")
    assert where.startswith(str(site))

    said = solver("demo")
    assert "replayed" in said
    assert "--workspace demo up" in said
    status = solver("--workspace", "demo", "status", "--json")
    days = [json.loads(line) for line in status.splitlines()][: len(WEEK)]
    assert [(day["outcome"], day["attempts"]) for day in days] == WEEK
    remote = BareRemote(tmp_path / "demo" / "solutions.git")
    completed = json.loads(remote.read("state/progress.json"))["completed"]
    assert [entry["id"] for entry in completed] == [day["problem"] for day in days if day["commit"]]

    heads = remote.heads()
    solver("demo")
    assert remote.heads() == heads
    again = solver("--workspace", "demo", "status", "--json")
    assert again.splitlines()[: len(WEEK)] == status.splitlines()[: len(WEEK)]

    clone, cargo = remote.clone(tmp_path / "clone"), require_tool("cargo")
    tested = run(cargo, "test", cwd=clone)
    assert tested.count("::judged::") >= len(completed)
    run(cargo, "clippy", "--all-targets", "--", "-D", "warnings", cwd=clone)
    run(cargo, "fmt", "--check", cwd=clone)
