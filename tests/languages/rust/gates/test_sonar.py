import json

import pytest
from pydantic import ValidationError

from solver_dagster.core.config.checks import SonarSettings
from solver_dagster.core.errors import ConfigError, Unavailable
from solver_dagster.core.templates import render
from solver_dagster.languages.rust.gates.sonar import run_gate
from solver_dagster.languages.rust.gates.sonar_scanner import host_of
from tests.processes import eventually, marked
from tests.servers.loopback import DROP, HANG, Response
from tests.servers.sonar import TASK, TOKEN, FakeScanner, SonarServer, condition

MODULE = "src/problems/001_lamps.rs"
LCOV = "SF:src/problems/solution.rs\nDA:3,2\nDA:4,0\nLF:2\nLH:1\nend_of_record\n"
SPAN = {"file_name": "src/problems/solution.rs", "line_start": 3, "line_end": 4}
CLIPPY = json.dumps({"reason": "compiler-message", "message": {"spans": [SPAN]}})


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("SONAR_TOKEN", TOKEN)
    with SonarServer() as running:
        yield running


@pytest.fixture
def scanner(tmp_path):
    return FakeScanner(tmp_path / "scanner")


@pytest.fixture
def gate(server, scanner, tmp_path):
    def run(**changes):
        settings = {
            "organization": "me",
            "project_key": "me_solutions",
            "host_url": server.url,
            "scanner": scanner.command,
            "poll_seconds": 0.01,
        }
        return run_gate(SonarSettings(**settings | changes), tmp_path, MODULE, LCOV, CLIPPY, 10)

    return run


def deferral(gate, **changes):
    with pytest.raises(Unavailable) as raised:
        gate(**changes)
    assert TOKEN not in str(raised.value)
    return raised.value


def test_ok_passes_once_the_task_is_done(gate, server):
    passed = gate()
    assert (passed.status, passed.detail) == ("passed", "The quality gate is OK")
    assert [request.path for request in server.requests].count("/api/ce/task") == 3


def test_the_scanner_gets_its_token_by_environment_and_no_other(gate, scanner, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "another-secret")
    gate()
    (scan,) = scanner.scans
    assert scan["env"]["SONAR_TOKEN"] == TOKEN
    assert TOKEN not in str(scan["argv"])
    assert "another-secret" not in str(scan)
    assert scan["properties"]["sonar.rust.clippy.enabled"] == "false"


def test_reports_point_at_the_published_file_below_its_header(gate, scanner):
    gate()
    (scan,) = scanner.scans
    assert scan["lcov"] == f"SF:{MODULE}\nDA:13,2\nDA:14,0\nLF:2\nLH:1\nend_of_record\n"
    spans = json.loads(scan["clippy"])["message"]["spans"]
    assert spans == [{"file_name": MODULE, "line_start": 13, "line_end": 14}]


def test_error_fails_and_names_the_broken_conditions(gate, server):
    server.status = "ERROR"
    server.conditions = [condition("new_coverage", "ERROR", actual="61.5"), condition("fine")]
    failed = gate()
    assert failed.status == "failed"
    assert failed.detail == "The quality gate failed: new_coverage is 61.5 (threshold 80)"


def test_ok_without_a_coverage_condition_says_so(gate, server):
    server.conditions = []
    passed = gate()
    assert passed.status == "passed"
    assert "no condition on coverage" in passed.detail


def test_without_a_project_it_is_skipped(gate, scanner):
    assert gate(organization=None, project_key=None).status == "skipped"
    assert scanner.scans == []


def test_half_a_configuration_is_refused():
    with pytest.raises(ValidationError, match="project_key"):
        SonarSettings(organization="me")


@pytest.mark.parametrize("status", ["NONE", "WARN"])
def test_any_other_status_defers(gate, server, status):
    server.status = status
    assert deferral(gate).reason == "sonar_no_verdict"


@pytest.mark.parametrize("status", ["FAILED", "CANCELED"])
def test_a_task_that_fails_defers(gate, server, status):
    server.task_statuses[-1] = status
    assert deferral(gate).reason == "sonar_task_failed"


def test_a_task_that_never_finishes_defers(gate, server):
    server.task_statuses.pop()
    assert deferral(gate, gate_timeout_seconds=0.3).reason in ("sonar_timeout", "timeout")


def test_a_missing_token_defers_before_any_scan(gate, scanner, monkeypatch):
    monkeypatch.delenv("SONAR_TOKEN")
    assert deferral(gate).reason == "sonar_token_missing"
    assert scanner.scans == []


def test_a_refused_token_defers(gate, monkeypatch):
    monkeypatch.setenv("SONAR_TOKEN", "a-revoked-token")
    assert deferral(gate).reason == "sonar_token_refused"


def test_a_missing_scanner_defers(gate, tmp_path):
    assert deferral(gate, scanner=[str(tmp_path / "absent")]).reason == "sonar_scanner_missing"


def test_a_scanner_that_fails_is_quoted_without_the_token(gate, scanner):
    FakeScanner(scanner.folder, fault="exit")
    assert "status 3: ERROR Not authorized with [secret]" in str(deferral(gate))


def test_an_old_report_is_not_taken_for_a_new_one(gate, scanner, server, tmp_path):
    FakeScanner(scanner.folder, fault="no_report")
    (tmp_path / ".scannerwork").mkdir()
    (tmp_path / ".scannerwork" / "report-task.txt").write_text(f"ceTaskId={TASK}\n")
    assert deferral(gate).reason == "sonar_scan_failed"
    assert server.requests == []


def test_a_scanner_that_hangs_is_ended_with_its_children(gate, scanner):
    FakeScanner(scanner.folder, fault="hang")
    assert deferral(gate, scan_timeout_seconds=1).reason == "sonar_timeout"
    assert eventually(lambda: not marked(str(scanner.folder)))


def test_a_passing_fault_of_the_server_is_retried(gate, server):
    server.faults.extend([Response(503, "down"), DROP])
    assert gate().status == "passed"


@pytest.mark.parametrize(
    "fault", [Response(503, "down"), Response(200, "<html>"), Response(404, {"errors": []}), HANG]
)
def test_a_lasting_fault_of_the_server_defers(gate, server, fault):
    server.faults.extend([fault] * 3)
    assert deferral(gate, gate_timeout_seconds=0.2).reason in ("sonar_unavailable", "timeout")


@pytest.mark.parametrize("region", [["-Dsonar.region=us"], ["--define", "sonar.region=US"]])
def test_a_region_becomes_its_address_and_never_goes_with_one(gate, scanner, tmp_path, region):
    command = [*scanner.command, *region, "-X"]
    assert host_of(SonarSettings(scanner=command)) == "https://sonarqube.us"
    with pytest.raises(ConfigError, match="no region 'mars'"):
        host_of(SonarSettings(scanner=["scan", "-Dsonar.region=mars"]))

    (tmp_path / "sonar-project.properties").write_bytes(b"# caf\xe9\r\n sonar.region = us\r\n")
    assert gate(scanner=command).status == "passed"
    assert scanner.scans[0]["argv"][0] == "-X"


def test_a_region_among_javas_options_counts_too(monkeypatch):
    monkeypatch.setenv("SONAR_SCANNER_OPTS", "-Xmx1g -Dsonar.region=us")
    assert host_of(SonarSettings(host_url="https://sonarcloud.io/")) == "https://sonarqube.us"


def test_leetcodes_node_definitions_are_not_duplication(gate, scanner, tmp_path):
    (tmp_path / "src").mkdir()
    for name in ("TreeNode", "ListNode", "Solution"):
        prelude = render("languages/rust/templates/prelude.rs.j2", missing=[name], owner="Solution")
        (tmp_path / "src" / f"{name}.rs").write_text(prelude)
    (tmp_path / "sonar-project.properties").write_text("sonar.cpd.exclusions=a/**,\\\n  b/**\n")
    gate()
    excluded = scanner.scans[0]["properties"]["sonar.cpd.exclusions"]
    assert excluded == "a/**,b/**,src/ListNode.rs,src/TreeNode.rs"
