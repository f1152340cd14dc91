"""Runs SonarSource's scanner, the one program that is given the Sonar token."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from solver_dagster.core.config.checks import SONAR_US_HOST, SonarSettings
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import ConfigError, ToolMissing, Unavailable
from solver_dagster.core.text import short_line

TOKEN_VARIABLE = "SONAR_TOKEN"
LCOV_REPORT = "lcov.info"
CLIPPY_REPORT = "clippy-report.json"

_WORK_FOLDER = ".scannerwork"
_PROPERTIES_FILE = "sonar-project.properties"
_REGION, _UNCOMPARED = "sonar.region", "sonar.cpd.exclusions"
_NODE_DEFINITION = re.compile(rb"^pub struct (TreeNode|ListNode)\b", re.MULTILINE)
_INHERITED = (
    *("PATH", "HOME", "LANG", "TMPDIR", "JAVA_HOME"),
    *("SONAR_USER_HOME", "SONAR_SCANNER_OPTS", "SONAR_SCANNER_JAVA_OPTS"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE"),
)
_LOG_TAIL_BYTES = 1 << 16
# If this process is killed, the kernel signals `timeout`, which ends all that the scanner started.
_TETHER = ("setpriv", "--pdeathsig=TERM", "timeout", "--kill-after=2", "1d")


def scan(settings: SonarSettings, project: Path, token: str) -> str:
    """Upload an analysis, and return the id of the server's task that will process it."""
    report = project / _WORK_FOLDER / "report-task.txt"
    report.unlink(missing_ok=True)  # An old one would name another analysis.
    _run(_command(settings, project), project, token, settings.scan_timeout_seconds)
    lines = report.read_text("utf-8", errors="replace").splitlines() if report.is_file() else []
    task = dict(line.partition("=")[::2] for line in lines).get("ceTaskId", "").strip()
    if not task:
        raise Unavailable(
            f"The Sonar scanner left no task in {_WORK_FOLDER}/report-task.txt, so nothing was "
            "analysed. Check `scanner` under [sonar] in solver.toml",
            reason="sonar_scan_failed",
        )
    return task


def host_of(settings: SonarSettings) -> str:
    """The scanner aborts if a region and an address disagree, so it is given only the address."""
    for_java = re.search(rf"-D{_REGION}=(\w+)", os.environ.get("SONAR_SCANNER_OPTS", ""))
    region = _own_properties(settings)[1].get(_REGION, for_java[1] if for_java else "")
    if region.lower() not in ("", "us"):
        raise ConfigError(f"Sonar has no region {region!r}; set `host_url` under [sonar] instead")
    is_default = settings.host_url.rstrip("/") == SonarSettings().host_url
    return SONAR_US_HOST if region and is_default else settings.host_url


def _own_properties(settings: SonarSettings) -> tuple[list[str], dict[str, str]]:
    """The user's arguments, and apart from them the two properties that the product passes on."""
    arguments: list[str] = []
    taken: dict[str, str] = {}
    for argument in settings.scanner[1:]:
        name, _, value = argument.removeprefix("-D").partition("=")
        if name not in (_REGION, _UNCOMPARED):
            arguments.append(argument)
            continue
        taken[name] = value.strip()
        if arguments[-1:] in (["-D"], ["--define"]):
            arguments.pop()
    return arguments, taken


def _take_property(project: Path, name: str) -> str | None:
    """Out of the project's properties file, which is a throwaway copy."""
    path = project / _PROPERTIES_FILE
    text = path.read_text("latin-1") if path.is_file() else ""
    line = re.compile(rf"^[ \t]*{re.escape(name)}[ \t]*[=:]((?:.*\\\n)*.*)", re.MULTILINE)
    if not (values := line.findall(text)):
        return None
    path.unlink()  # It may be a link.
    path.write_text(line.sub("", text), "latin-1")
    return re.sub(r"\\\n\s*", "", values[-1]).strip()


def _not_compared(project: Path, own: str | None) -> str:
    """Each module that needs `TreeNode` or `ListNode` has LeetCode's definition, word for word."""
    modules = sorted(path for path in project.glob("src/**/*.rs") if path.is_file())
    repeating = [path for path in modules if _NODE_DEFINITION.search(path.read_bytes())]
    return ",".join(filter(None, [own, *(str(path.relative_to(project)) for path in repeating)]))


def _command(settings: SonarSettings, project: Path) -> list[str]:
    program, (arguments, own) = settings.scanner[0], _own_properties(settings)
    _take_property(project, _REGION)
    excluded = own.get(_UNCOMPARED) or _take_property(project, _UNCOMPARED)
    found = shutil.which(Path(program).expanduser())
    if found is None:
        raise ToolMissing(
            f"Sonar is configured, but its scanner `{program}` was not found. Install "
            "SonarScanner CLI, or set `scanner` under [sonar] in solver.toml",
            reason="sonar_scanner_missing",
        )
    # These override a sonar-project.properties in the repository.
    properties = {
        "host.url": host_of(settings),
        "organization": settings.organization,
        "projectKey": settings.project_key,
        "sources": "src",
        "cpd.exclusions": _not_compared(project, excluded),
        "working.directory": _WORK_FOLDER,
        "scm.disabled": "true",
        "qualitygate.wait": "false",
        "rust.lcov.reportPaths": LCOV_REPORT,
        "rust.clippyReport.reportPaths": CLIPPY_REPORT,
        # Its own Clippy run would compile a model's code outside the sandbox, beside the token.
        "rust.clippy.enabled": "false",
    }
    defined = [f"-Dsonar.{key}={value}" for key, value in properties.items() if value]
    return [str(Path(found).absolute()), *arguments, *defined]


def _run(command: list[str], project: Path, token: str, seconds: float) -> None:
    env = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
    with tempfile.TemporaryFile() as log:
        try:
            scanner = subprocess.Popen(
                [*_TETHER, *command],
                cwd=project,
                env=env | {TOKEN_VARIABLE: token},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        except OSError as error:
            raise ToolMissing(
                f"The Sonar scanner is run through setpriv, which cannot start ({error.strerror}). "
                "Install util-linux",
                reason="sonar_scanner_missing",
            ) from None
        if _wait(scanner, seconds) != 0:
            log.seek(max(0, log.tell() - _LOG_TAIL_BYTES))
            last_words = redact(log.read().decode(errors="replace"))[-600:]
            raise Unavailable(
                f"The Sonar scanner exited with status {scanner.returncode}: "
                f"{short_line(last_words, 600)}. Check {TOKEN_VARIABLE} and [sonar] in "
                "solver.toml, and that Automatic Analysis is off for the project",
                reason="sonar_scan_failed",
            )


def _wait(scanner: "subprocess.Popen[bytes]", seconds: float) -> int:
    try:
        return scanner.wait(seconds)
    except subprocess.TimeoutExpired:
        raise Unavailable(
            f"The Sonar scanner did not finish within {seconds:g} seconds. Try again, or raise "
            "`scan_timeout_seconds` under [sonar] in solver.toml",
            reason="sonar_timeout",
        ) from None
    finally:
        if scanner.returncode is None:  # It is a script that starts Java: end both.
            with suppress(ProcessLookupError):
                os.killpg(scanner.pid, signal.SIGKILL)
            scanner.wait()
