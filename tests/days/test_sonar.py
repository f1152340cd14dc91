import json

import pytest

from tests.servers.sonar import TOKEN, FakeScanner, SonarServer
from tests.world import lamps_id


@pytest.fixture
def sonar(world, tmp_path):
    with SonarServer() as server:
        server.scanner = FakeScanner(tmp_path / "scanner")
        project = {"organization": "me", "project_key": "me_solutions", "host_url": server.url}
        world.configure(sonar=project | {"scanner": server.scanner.command, "poll_seconds": 0.01})
        yield server


def test_only_ok_publishes_and_what_cannot_run_defers(world, sonar):
    assert (world.run()[0], sonar.scanner.scans) == (3, []), "there is no token yet"
    world.env["SONAR_TOKEN"] = TOKEN
    sonar.status = "NONE"
    assert (world.run()[0], world.published()) == (3, [])
    sonar.status = "OK"
    assert (world.run()[0], len(world.requests)) == (0, 2)

    evidence = json.loads(world.remote.read(f"state/evidence/{lamps_id(1)}.json"))
    assert (evidence["gates"][-1]["name"], evidence["gates"][-1]["status"]) == ("sonar", "passed")
    scan, path = sonar.scanner.scans[-1], "src/problems/001_lamps_1.rs"
    assert scan["sources"][path] == world.remote.read(path)
    covered = [int(line[3:].split(",")[0]) for line in scan["lcov"].split() if line[:3] == "DA:"]
    assert "fn count_lit" in scan["sources"][path].splitlines()[covered[0] - 1]


def test_error_fails_the_day(world, sonar):
    world.env["SONAR_TOKEN"] = TOKEN
    sonar.status = "ERROR"
    status, record = world.run()
    assert (status, record["reason"], world.published()) == (1, "gate_failed", [])
