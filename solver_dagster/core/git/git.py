"""Running git: no hooks, no prompts, no secret but its own, and never for ever."""

import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from solver_dagster.core.config.secrets import LEETCODE_COOKIES, read_secret
from solver_dagster.core.errors import ToolMissing, Unavailable
from solver_dagster.core.git.remote import Remote
from solver_dagster.core.text import short_line

TOKEN_VARIABLE = "GITHUB_TOKEN"

_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsync=none",  # The cache can always be fetched again.
    "gc.autoDetach=false",
    "gc.pruneExpire=1.day.ago",
    # Packs are read before loose objects and are quick to merge, so the cache holds only packs.
    "fetch.unpackLimit=1",
    "fastimport.unpackLimit=0",
    "pack.compression=1",  # A commit is mostly lists of hashes, which more effort does not shrink.
)
_TOKEN_HELPER = (
    '!f() { test "$1" = get && echo username=x-access-token && '
    f'echo "password=${TOKEN_VARIABLE}"; }}; f'
)
# Set for a hook or a rebase in the user's own repository, these would point git away from ours.
_LOCATION_VARIABLES = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
}
# Other names stay, since the user's credential helper may read one such as GITLAB_TOKEN.
_OUR_SECRETS = (
    *("_API_KEY", "JIRA_API_TOKEN", "SONAR_TOKEN", TOKEN_VARIABLE),
    *LEETCODE_COOKIES.values(),
)
_VERSION_SECONDS = 60


class GitFailed(Unavailable):
    reason = "git_failed"


class GitTimedOut(Unavailable):
    reason = "git_timeout"


def run_git(
    arguments: Sequence[str],
    *,
    git_dir: Path,
    timeout_seconds: float,
    stdin: bytes = b"",
    remote: Remote | None = None,
    variables: Mapping[str, str] | None = None,
) -> bytes:
    """Standard output. `remote` is given for a command that has to sign in there."""
    program = shutil.which("git")
    _check_once(program and Path(program).stat().st_ctime_ns)
    settings = list(_SETTINGS)
    environment = _environment() | dict(variables or {})
    if remote and remote.takes_token and (token := read_secret(TOKEN_VARIABLE)):
        # A helper, unlike a fixed header, is not asked for the host that a redirect leads to.
        # The empty value keeps the user's own helpers from storing the token.
        key = f"credential.{remote.github_origin}.helper"
        settings += [f"{key}=", f"{key}={_TOKEN_HELPER}"]
        environment[TOKEN_VARIABLE] = token
    command = ["git", f"--git-dir={git_dir}"]
    for setting in settings:
        command += ["-c", setting]

    with _start([*command, *arguments], environment) as child:
        try:
            output, complaint = child.communicate(stdin, timeout=timeout_seconds)
        except subprocess.TimeoutExpired:
            raise GitTimedOut(
                f"git {arguments[0]} did not finish within {timeout_seconds:g} seconds; check the "
                "remote, or raise [repository] timeout_seconds"
            ) from None
        finally:
            if child.returncode is None:
                _stop(child)
    if child.returncode:
        git_version()  # If git itself is the fault, that is what is said.
        lines = complaint.decode(errors="replace").splitlines()
        said = " ".join(line for line in lines if not line.startswith("hint:"))
        raise GitFailed(f"git {arguments[0]}: {short_line(said, 600)}")
    return output


def git_version() -> str:
    """Raises `ToolMissing` unless git runs."""
    mend = "install it, such as with `apt install git`"
    if (program := shutil.which("git") or shutil.which("git", os.F_OK)) is None:
        raise ToolMissing(f"git is not installed; {mend}")
    try:
        asked = subprocess.run(
            [program, "--version"],  # By name, a broken one is passed over for the next on PATH.
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=_environment(),
            timeout=_VERSION_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolMissing(f"git cannot be run ({program}: {error}); {mend}") from error
    if asked.returncode or not asked.stdout.startswith(b"git version"):
        said = short_line(asked.stderr.decode(errors="replace")) or "it prints no version"
        raise ToolMissing(f"git cannot be run ({program}: {said}); {mend}")
    return asked.stdout.decode(errors="replace").strip()


@cache
def _check_once(_changed_at: object) -> None:
    """An emptied program exits with 0, and would pass for an empty remote."""
    git_version()


def _environment() -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in _LOCATION_VARIABLES and not name.endswith(_OUR_SECRETS)
    }
    return kept | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LITERAL_PATHSPECS": "1",
        "GCM_INTERACTIVE": "never",
        "SSH_ASKPASS_REQUIRE": "never",
        "LC_ALL": "C",
    }


def _start(command: Sequence[str], environment: dict[str, str]) -> subprocess.Popen[bytes]:
    # If this process is killed, the kernel signals `timeout`, which passes the signal on to git
    # and all that git started. A session of its own has no terminal for ssh to ask on.
    tether = ["setpriv", "--pdeathsig=TERM", "timeout", "--kill-after=2", "1d"]
    try:
        return subprocess.Popen(
            [*tether, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
    except FileNotFoundError as error:
        raise ToolMissing(
            "git is run through setpriv, which is not on PATH; install git and util-linux"
        ) from error


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Let git remove its lock files, then end whatever is left of its process group."""
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGTERM)
        child.wait()
        os.killpg(child.pid, signal.SIGKILL)
