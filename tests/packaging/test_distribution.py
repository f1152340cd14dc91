"""The sdist and the wheel, and the product as someone who installed the wheel sees it."""

import json
import sys
import zipfile

import httpx
import psutil
import pytest

from tests.cli_runner import configure
from tests.daemon import REPOSITORY, solver_up
from tests.manual import PROJECT, assert_shows, example
from tests.processes import eventually, run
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


def test_the_wheel_holds_every_file_of_the_package_and_no_other(wheel):
    files = (path for path in (PROJECT / "solver_dagster").rglob("*") if path.is_file())
    wanted = {str(path.relative_to(PROJECT)) for path in files if path.suffix != ".pyc"}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_solver_up_runs_from_the_installed_wheel(site, tmp_path, monkeypatch):
    configure(root := tmp_path / "workspace", schedule={"start": "2999-01-01"})
    monkeypatch.chdir(tmp_path)
    with solver_up(root, {"PYTHONPATH": str(site)}) as daemon:
        assert "<html" in httpx.get(daemon.url, trust_env=False).text
        first = psutil.Process(daemon.process.pid).children()
        reloaded = daemon.graphql(
            """mutation($name: String!) { reloadRepositoryLocation(repositoryLocationName: $name) {
                ... on WorkspaceLocationEntry { locationOrLoadError { __typename } } } }""",
            name=REPOSITORY["repositoryLocationName"],
        )["reloadRepositoryLocation"]
        assert reloaded["locationOrLoadError"]["__typename"] == "RepositoryLocation"
        assert eventually(lambda: not any(process.is_running() for process in first))
        answering = daemon.launch(
            "answer", config={"ops": {"give_answer": {"config": {"id": 1, "text": "Yes"}}}}
        )
        assert daemon.wait_for_run(answering) == "FAILURE"
        assert "there is no inbox item 1" in daemon.log.read_text()
    assert daemon.process.returncode == 0
    # The first is imported only by `solver up` itself, and the second only by its code server.
    for module in ("host/__pycache__/serve", "__pycache__/definitions"):
        assert list(site.glob(f"solver_dagster/{module}.*.pyc"))
    assert len(list(root.glob(".solver/backups/*.gz"))) == 1


@pytest.mark.timeout(900)
def test_the_demo_runs_from_the_installed_wheel(site, tmp_path):
    def outside(*command):
        return run(*command, cwd=tmp_path, PYTHONPATH=str(site))

    def solver(*arguments):
        return outside(site / "bin" / "solver", *arguments)

    where = outside(sys.executable, "-c", "import solver_dagster; print(solver_dagster.__file__)")
    assert where.startswith(str(site))

    outside(sys.executable, "-m", "compileall", "-q", site / "solver_dagster" / "demo")  # As pip.
    said = solver("demo")
    assert "replayed" in said
    assert f"--workspace {tmp_path / 'demo'} up" in said
    status = solver("--workspace", "demo", "status", "--json")
    days = [json.loads(line) for line in status.splitlines()][: len(WEEK)]
    assert [(day["outcome"], day["attempts"]) for day in days] == WEEK
    _, shown = example("../README", "demo show").split("\n", 1)
    said = solver("--workspace", "demo", "show", days[1]["day"])
    assert_shows(said, shown, changing=r"On an? .* input|Input: .*|-?\d+")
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
