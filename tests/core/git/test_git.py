"""How git is run: credentials, hooks, and the end of a wait."""

import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from pydantic import ValidationError

from solver_dagster.core.config.repository import RepositorySettings
from solver_dagster.core.errors import ToolMissing, Unavailable
from solver_dagster.core.git.repository import Push
from tests.servers.github import TOKEN, GitHubServer
from tests.servers.loopback import DROP, Response


def push_a_file(repository):
    repository.deliver(
        lambda heads: Push("main", repository.commit(heads.get("main"), {"a": "1"}, "Add"))
    )


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def test_the_token_signs_in_and_is_written_nowhere(open_repository, server, git_config, tmp_path):
    git_config.write_text(f"[credential]\nhelper = store --file={tmp_path}/stored\n")
    push_a_file(open_repository(server.git_url, github={"api_url": server.url}))

    assert server.remote.paths() == {"a"}
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in files if TOKEN.encode() in path.read_bytes()]


def test_a_push_over_http_whose_reply_was_lost_happens_once(open_repository, server):
    server.after_push.append(DROP)
    push_a_file(open_repository(server.git_url, github={"api_url": server.url}))
    assert server.remote.subjects() == ["Add"]


def test_another_host_never_gets_the_token(open_repository, server):
    with GitHubServer(server.remote) as other:
        with pytest.raises(Unavailable, match="terminal prompts disabled"):
            open_repository(other.git_url, github={"api_url": server.url}).fetch()

        moved = f"{other.git_url}/info/refs?service=git-upload-pack"
        server.faults.append(Response(301, "", {"Location": moved}))
        with pytest.raises(Unavailable):
            open_repository(server.git_url, github={"api_url": server.url}).fetch()
    assert {request.headers["Authorization"] for request in other.requests} == {None}
    assert len(other.requests) >= 2


def test_a_refused_token_is_explained(open_repository, server, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_expired_token")
    with pytest.raises(Unavailable, match=r"Authentication failed.*GITHUB_TOKEN") as failure:
        open_repository(server.git_url, github={"api_url": server.url}).fetch()
    assert "ghp_expired_token" not in str(failure.value)


def test_the_users_credential_helper_works(open_repository, server, git_config, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.setenv("MY_HOST_TOKEN", TOKEN)
    helper = "echo username=x-access-token; echo password=$MY_HOST_TOKEN"
    git_config.write_text(f"[credential]\nhelper = {script(git_config.parent / 'helper', helper)}")

    push_a_file(open_repository(server.git_url))
    assert server.remote.paths() == {"a"}


def test_the_users_ssh_works_and_sees_no_key(open_repository, remote, tmp_path, monkeypatch):
    ssh = script(tmp_path / "ssh", f'env > {tmp_path}/seen; for last; do :; done; sh -c "$last"')
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    for name in ("GEMINI_API_KEY", "GITHUB_TOKEN", "JIRA_API_TOKEN", "SONAR_TOKEN"):
        monkeypatch.setenv(name, "a-secret-value")

    push_a_file(open_repository(f"git@example.invalid:{remote.path}"))
    assert remote.paths() == {"a"}
    assert "a-secret-value" not in (tmp_path / "seen").read_text()


def test_the_users_hooks_and_repository_are_left_alone(
    open_repository, server, git_config, tmp_path, monkeypatch
):
    for name in ("pre-push", "reference-transaction"):
        script(tmp_path / "hooks" / name, f"touch {tmp_path}/ran; exit 1")
    git_config.write_text(f"[core]\nhooksPath = {tmp_path}/hooks\n[push]\ngpgSign = true\n")
    with monkeypatch.context() as inside_a_hook:
        inside_a_hook.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "theirs"))
        push_a_file(open_repository(server.git_url, github={"api_url": server.url}))

    assert server.remote.paths() == {"a"}
    assert not (tmp_path / "ran").exists()
    assert not (tmp_path / "theirs").exists()


@pytest.fixture
def hanging_ssh(tmp_path, monkeypatch):
    """Returns a function that waits until the ssh has started, and gives its process id."""
    note = tmp_path / "pid"
    ssh = script(tmp_path / "ssh", f"echo $$ > {note}.new; mv {note}.new {note}; exec sleep 600")
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    return lambda: wait_for(lambda: note.exists() and int(note.read_text()))


def wait_for(condition):
    for _ in range(1200):
        if result := condition():
            return result
        time.sleep(0.05)
    raise AssertionError("it never happened")


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_timeout_ends_all_that_git_started(open_repository, hanging_ssh):
    with pytest.raises(Unavailable, match="within 3 seconds"):
        open_repository("example.invalid:r", repository={"timeout_seconds": 3}).fetch()
    pid = hanging_ssh()
    assert wait_for(lambda: has_ended(pid))


_FETCHER = """
import sys
from pathlib import Path
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.git.repository import GitRepository
GitRepository(Workspace(Path(sys.argv[1]), Settings()), "example.invalid:r").fetch()
"""


def test_git_does_not_outlive_a_killed_process(hanging_ssh, tmp_path):
    with subprocess.Popen([sys.executable, "-c", _FETCHER, tmp_path]) as fetcher:
        pid = hanging_ssh()
        fetcher.kill()
    assert wait_for(lambda: has_ended(pid))


@pytest.mark.parametrize("present", [(), ("setpriv", "timeout")])
def test_a_missing_program_is_named(open_repository, tmp_path, monkeypatch, present):
    for name in present:
        (tmp_path / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    with pytest.raises(ToolMissing, match="install"):
        open_repository().fetch()


@pytest.mark.parametrize("worked_before", [False, True])
@pytest.mark.parametrize(
    ("content", "mode"),
    [("#!/bin/sh\n", 0o644), ("#!/bin/sh\nexit 1", 0o755), ("#!/no/shell", 0o755), ("", 0o755)],
)
def test_a_git_that_cannot_be_run_is_named(
    open_repository, tmp_path, monkeypatch, content, mode, worked_before
):
    for name in ("setpriv", "timeout", "git"):
        (tmp_path / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    if worked_before:
        open_repository().fetch()
    (tmp_path / "git").unlink()
    (tmp_path / "git").write_text(content)
    (tmp_path / "git").chmod(mode)
    if mode & 0o100:  # A sound one later on PATH is not the one that would be run.
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    with pytest.raises(ToolMissing, match="git cannot be run"):
        open_repository().fetch()


@pytest.mark.parametrize(
    "setting",
    [
        {"remote": "--upload-pack=program"},
        {"remote": "ext::program"},
        {"remote": "https://me:password@github.com/me/solutions"},
        {"remote": f"https://{TOKEN}@github.com/me/solutions"},
        {"remote": "two\nlines"},
        {"branch": "-f"},
        {"branch": "main:other"},
        {"branch": "a..b"},
        {"author_name": "Someone <else>"},
    ],
)
def test_settings_that_git_would_misread_are_refused(setting):
    with pytest.raises(ValidationError):
        RepositorySettings(**setting)


@pytest.mark.parametrize(
    ("address", "api_url", "page", "takes_token"),
    [
        ("git@github.com:me/s.git", "https://api.github.com", "https://github.com/me/s", False),
        (
            "ssh://git@github.com:22/me/s",
            "https://api.github.com",
            "https://github.com/me/s",
            False,
        ),
        (
            "https://github.com/me/s.git/",
            "https://api.github.com/",
            "https://github.com/me/s",
            True,
        ),
        (
            "https://git.example/me/s",
            "https://git.example/api/v3",
            "https://git.example/me/s",
            True,
        ),
        ("https://github.com/me/s", "https://git.example/api/v3", None, False),
        ("https://github.com.example/me/s", "https://api.github.com", None, False),
        ("http://github.com/me/s", "https://api.github.com", "https://github.com/me/s", False),
        ("me/s", "https://api.github.com", None, False),
    ],
)
def test_what_an_address_says(open_repository, address, api_url, page, takes_token):
    remote = open_repository(address, github={"api_url": api_url}).remote
    assert remote.commit_url("abc") == (page and f"{page}/commit/abc")
    assert remote.takes_token == takes_token


def test_a_relative_remote_is_relative_to_the_workspace(open_repository, remote, monkeypatch):
    monkeypatch.chdir("/")
    push_a_file(open_repository("../remote.git"))
    assert remote.paths() == {"a"}
