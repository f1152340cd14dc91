import subprocess
import sys
from dataclasses import replace

import pytest

from solver_dagster.core.sandbox import Limits
from solver_dagster.core.sandbox.packages import NotInstalled, check_requirement, installed_packages
from tests.servers.package_index import PackageIndex


@pytest.fixture
def index(monkeypatch):
    with PackageIndex() as server:
        yield server.use(monkeypatch)


def test_packages_are_installed_once_and_are_read_only(
    index, tmp_path, sandbox, scratch, monkeypatch
):
    index.wheel("tally", "import coins", requires="coins")
    index.wheel("coins")
    monkeypatch.setenv("PAYROLL_PASSWORD", "hunter2")
    environments, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda *a, **k: environments.append(k.get("env")) or run(*a, **k)
    )
    packages = installed_packages(["tally"], tmp_path / "store")
    assert installed_packages([" Tally "], tmp_path / "store") == packages
    [environment] = environments
    assert ("PIP_INDEX_URL" in environment, "PAYROLL_PASSWORD" in environment) == (True, False)
    code = "import openpyxl, sys, tally; print(sys.version); open(tally.__file__, 'w')"
    command = f'python3 -c "import dagster"; python3 -c "{code}"'
    done = replace(sandbox, packages=packages).shell(command, scratch=scratch, limits=Limits())
    assert done.stdout.strip() == sys.version
    assert ("No module named 'dagster'" in done.stderr, "Read-only" in done.stderr) == (True, True)


@pytest.mark.parametrize(("name", "why"), [("raw", "No matching"), ("needy", "only wheels")])
def test_no_package_is_built(index, tmp_path, name, why):
    address = index.source("raw", f"open('{tmp_path}/built', 'w')")
    index.wheel("needy", requires=f"raw @ {address}")
    with pytest.raises(NotInstalled, match=why):
        installed_packages([name], tmp_path)
    assert [path for path in tmp_path.iterdir() if path.suffix != ".lock"] == []


@pytest.mark.parametrize("text", ["--no-binary=:all:", "./here", "a @ file:///a.zip", "a, b", ""])
def test_only_a_package_of_the_index_can_be_named(text):
    with pytest.raises(ValueError, match="must be one package"):
        check_requirement(text)
