"""SonarQube Cloud's quality gate. Only `OK` passes, only `ERROR` fails, and all else defers."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from solver_dagster.core.config.checks import SonarSettings
from solver_dagster.core.config.secrets import read_secret
from solver_dagster.core.errors import Unavailable
from solver_dagster.core.network import BoundedClient, Transient, retry_after, with_retries
from solver_dagster.core.text import short_line
from solver_dagster.languages.coverage import Coverage
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.rust.gates.sonar_scanner import (
    CLIPPY_REPORT,
    LCOV_REPORT,
    TOKEN_VARIABLE,
    host_of,
    scan,
)

_REQUEST_SECONDS = 30
_RETRIES = 2


class _SonarReply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _AnalysisTask(_SonarReply):
    status: str
    analysis_id: str | None = None
    error_message: str = "no reason given"


class _TaskReply(_SonarReply):
    task: _AnalysisTask


class _Condition(_SonarReply):
    status: str
    metric_key: str
    error_threshold: str = "?"
    actual_value: str = "?"


class _Verdict(_SonarReply):
    status: str
    conditions: list[_Condition] = []


class _VerdictReply(_SonarReply):
    project_status: _Verdict


_Shape = TypeVar("_Shape", bound=_SonarReply)


def run_gate(
    settings: SonarSettings,
    project: Path,
    module_path: str,
    lcov: str,
    clippy_report: str,
    header_lines: int,
) -> Gate:
    """See `Sonar.gate`."""
    if not settings.configured:
        return Gate.skipped("sonar", "Sonar is not configured")
    token = _token()
    reports = {
        LCOV_REPORT: Coverage.from_lcov(module_path, lcov).lcov(header_lines),
        CLIPPY_REPORT: _relocated(clippy_report, project, module_path, header_lines),
    }
    for name, report in reports.items():
        (project / name).write_text(report, encoding="utf-8")
    task = scan(settings, project, token)
    with _connected(settings) as server:
        return _gate(server.verdict(task))


def latest_status(settings: SonarSettings) -> str:
    with _connected(settings) as server:
        return server.status({"projectKey": settings.project_key or ""}).status


def _token() -> str:
    if token := read_secret(TOKEN_VARIABLE):
        return token
    raise Unavailable(
        f"Sonar is configured, but {TOKEN_VARIABLE} is not set. Set it, or remove [sonar] from "
        "solver.toml",
        reason="sonar_token_missing",
    )


@contextmanager
def _connected(settings: SonarSettings) -> Iterator["_Server"]:
    # The configured host, not the address in the scanner's report, since the token goes with it.
    with BoundedClient(
        "Sonar",
        timeout_seconds=min(_REQUEST_SECONDS, settings.gate_timeout_seconds),
        base_url=host_of(settings),
        auth=(_token(), ""),
    ) as http:
        yield _Server(http, settings)


def _relocated(clippy_report: str, project: Path, module_path: str, header_lines: int) -> str:
    records = [json.loads(line) for line in clippy_report.splitlines()]
    for record in records:
        # Sonar passes over a finding without it, and in some versions if it names no folder.
        record["manifest_path"] = str(project.resolve() / "Cargo.toml")
        for span in record["message"]["spans"]:
            span["file_name"] = module_path
            span["line_start"] += header_lines
            span["line_end"] += header_lines
    return "".join(f"{json.dumps(record)}\n" for record in records)


class _Server:
    def __init__(self, http: BoundedClient, settings: SonarSettings) -> None:
        self._http, self._settings = http, settings

    def verdict(self, task_id: str) -> _Verdict:
        """Asked by analysis: the project's latest verdict may be about another one."""
        return self.status({"analysisId": self._analysis(task_id)})

    def status(self, query: dict[str, str]) -> _Verdict:
        return self._get("api/qualitygates/project_status", query, _VerdictReply).project_status

    def _analysis(self, task_id: str) -> str:
        seconds = self._settings.gate_timeout_seconds
        deadline = time.monotonic() + seconds
        while True:
            task = self._get("api/ce/task", {"id": task_id}, _TaskReply).task
            if task.status == "SUCCESS" and task.analysis_id:
                return task.analysis_id
            if task.status not in ("PENDING", "IN_PROGRESS"):
                raise Unavailable(
                    f"Sonar did not process the analysis ({short_line(task.status)}: "
                    f"{short_line(task.error_message)}). See the project's background tasks",
                    reason="sonar_task_failed",
                )
            if time.monotonic() >= deadline:
                raise Unavailable(
                    f"Sonar gave no verdict within {seconds:g} seconds. Try again, or raise "
                    "`gate_timeout_seconds` under [sonar] in solver.toml",
                    reason="sonar_timeout",
                )
            time.sleep(self._settings.poll_seconds)

    def _get(self, path: str, query: dict[str, str], shape: type[_Shape]) -> _Shape:
        return with_retries(
            lambda: self._get_once(path, query, shape),
            retries=_RETRIES,
            pause_seconds=self._settings.poll_seconds,
        )

    def _get_once(self, path: str, query: dict[str, str], shape: type[_Shape]) -> _Shape:
        response = self._http.get(path, params=query)
        answered = f"Sonar answered {path} with {response.status_code}: {short_line(response.text)}"
        if response.status_code == 429 or response.is_server_error:
            raise Transient(
                answered, reason="sonar_unavailable", wait_seconds=retry_after(response)
            )
        if response.status_code in (401, 403):
            mend = f"Check that {TOKEN_VARIABLE} may analyse and browse the project"
            raise Unavailable(f"{answered}. {mend}", reason="sonar_token_refused")
        try:
            if response.is_success:
                return shape.model_validate_json(response.content)
        except ValidationError:
            pass
        mend = "Check `host_url` and `project_key` under [sonar] in solver.toml"
        raise Unavailable(f"{answered}. {mend}", reason="sonar_unavailable")


def _gate(verdict: _Verdict) -> Gate:
    if verdict.status == "ERROR":
        broken = [
            f"{each.metric_key} is {each.actual_value} (threshold {each.error_threshold})"
            for each in verdict.conditions
            if each.status == "ERROR"
        ]
        return Gate.failed(
            "sonar", short_line(f"The quality gate failed: {'; '.join(broken)}", 2000)
        )
    if verdict.status != "OK":
        raise Unavailable(
            f"Sonar has no verdict ({short_line(verdict.status)}). A new project gets one from its "
            "second analysis, once it has a quality gate and a definition of new code",
            reason="sonar_no_verdict",
        )
    if any("coverage" in condition.metric_key for condition in verdict.conditions):
        return Gate.passed("sonar", "The quality gate is OK")
    return Gate.passed("sonar", "The quality gate is OK. It had no condition on coverage")
