import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.core.sandbox import Limits, python, read_result, temporary_scratch


def test_a_program_gets_its_input_and_its_output_comes_back(sandbox, scratch):
    given = b"x" * 300_000
    command = ["sh", "-c", "cat; echo $ASKED >&2; echo kept >file; exit 7"]
    finished = sandbox.run(
        command, scratch=scratch, limits=Limits(), stdin=given, env={"ASKED": "a"}
    )
    assert (finished.stdout, finished.stderr) == (given.decode(), "a\n")
    assert (finished.exit_code, finished.signal, finished.limit) == (7, None, None)
    assert (scratch / "file").read_text() == "kept\n"


def test_no_process_inside_has_the_products_environment(shell, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "not-for-the-sandbox")
    seen = shell("env; cat /proc/*/environ").stdout
    assert "PATH=" in seen
    assert "not-for-the-sandbox" not in seen
    assert "HOME" not in seen


def test_files_beside_scratch_do_not_exist(shell, scratch):
    secret = scratch.parent / "solver.toml"
    secret.write_text("secret")
    (scratch / "link").symlink_to(secret)
    finished = shell(f"cat {secret} ../solver.toml link")
    assert (finished.stdout, finished.stderr.count("No such file")) == ("", 3)


def test_only_scratch_and_private_temporary_folders_are_writable(shell):
    places = "/ /usr /usr/bin /etc /dev /proc/sys/kernel/hostname /dev/shm /tmp ."
    finished = shell(f"for place in {places}; do test -w $place && echo $place; done")
    assert finished.stdout.split() == ["/dev/shm", "/tmp", "."]


def test_it_has_no_capabilities_even_under_root(shell):
    assert shell("grep CapEff /proc/self/status").stdout.split() == ["CapEff:", "0" * 16]


def test_readable_paths_can_be_read_but_not_written(sandbox, scratch, tmp_path):
    library = tmp_path / "library"
    library.write_text("shared")
    command = ["sh", "-c", f"cat {library}; echo changed >{library}"]
    finished = sandbox.run(command, scratch=scratch, limits=Limits(), readable=[library])
    assert finished.stdout == library.read_text() == "shared"


def test_a_server_on_this_machine_is_out_of_reach(shell):
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        assert "ConnectionRefusedError" in shell(f'python3 -c "{connect}"').stderr


def test_output_does_not_say_where_scratch_is(shell, scratch):
    seen = shell("pwd -P; cat /proc/1/cmdline /proc/self/mountinfo").stdout
    assert seen.startswith("/scratch\n")
    assert str(scratch.parent) not in seen


def test_the_usual_tools_work(shell):
    command = (
        "printf 'b\\na\\n' | sort | awk 'NR==1' | sed s/a/c/; python3 -c 'import csv; print(1)'"
    )
    assert shell(command).stdout == "c\n1\n"


def test_python_runs_without_the_products_packages(sandbox, scratch):
    executable, readable = python()
    command = [executable, "-c", "import json, math, random; print('ok'); import solver_dagster"]
    finished = sandbox.run(command, scratch=scratch, limits=Limits(), readable=readable)
    assert finished.stdout == "ok\n"
    assert "ModuleNotFoundError" in finished.stderr


def test_a_mount_covers_a_file_and_cannot_be_changed(shell, scratch):
    (scratch / "key").write_text("key")
    (scratch.parent / "notice").write_text("hidden")
    mounts = {Path("/scratch/key"): scratch.parent / "notice"}
    assert shell("echo x >key; mv key moved; rm key; cat *", mounts).stdout == "hidden"
    assert (scratch / "key").read_text() == "key"


def test_more_mounts_than_bubblewrap_takes_are_refused(shell, scratch):
    with pytest.raises(BadInput, match="2,001 files would have to be hidden"):
        shell("true", {Path(f"/scratch/{number}"): scratch for number in range(2001)})


def test_only_a_plain_file_is_read_as_a_result(shell, scratch):
    (scratch.parent / "secret").write_text("secret")
    shell("echo 12345 >plain; ln -s ../secret link; ln -s .. up; mkfifo pipe; mkdir folder")
    assert read_result(scratch, "plain", 3) == b"123"
    for name in ("link", "up/secret", "../secret", "pipe", "folder", "absent"):
        assert read_result(scratch, name, 100) == b""


def test_a_temporary_scratch_is_removed_whatever_was_left_in_it(sandbox):
    nest = "import os\nfor _ in range(1500): os.mkdir('d'); os.chdir('d')"
    with temporary_scratch() as scratch:
        command = f'mkdir -p locked/in; chmod 0 locked; python3 -c "{nest}"'
        assert sandbox.shell(command, scratch=scratch, limits=Limits()).succeeded
    assert not scratch.exists()


def test_a_killed_process_loses_its_scratch_and_a_live_one_keeps_it(tmp_path):
    holding = (
        "from solver_dagster.core.sandbox import temporary_scratch\n"
        "with temporary_scratch() as scratch: print(scratch.name, flush=True); input()"
    )

    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        env = os.environ | {"TMPDIR": str(tmp_path)}
        holder = subprocess.Popen([sys.executable, "-c", holding], env=env, **pipes)
        return holder, holder.stdout.readline().strip()

    (killed, _), (live, kept) = start(), start()
    killed.kill()
    killed.communicate()
    later, own = start()
    assert {folder.name for folder in tmp_path.iterdir()} == {kept, own}
    for holder in (live, later):
        holder.communicate("\n")


@pytest.mark.parametrize(
    ("complaint", "mend"),
    [
        ("setting up uid map: Permission denied", "apparmor_restrict_unprivileged_userns"),
        ("No permissions to create new namespace", "seccomp=unconfined"),
        ("Unknown option --disable-userns", "bubblewrap 0.8"),
    ],
)
def test_a_sandbox_that_cannot_start_says_what_to_do(tmp_path, complaint, mend):
    (tmp_path / "bwrap").write_text(f"#!/bin/sh\necho 'bwrap: {complaint}' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    probe = (
        f"import sys; sys.prefix = {str(tmp_path / 'venv')!r}\n"
        "from solver_dagster.core.config.checks import SandboxSettings\n"
        "from solver_dagster.core.sandbox import Sandbox\n"
        "Sandbox(SandboxSettings(enabled=False)).probe(); print('limits alone work')\n"
        "Sandbox(SandboxSettings()).probe()"
    )
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    said = subprocess.run([sys.executable, "-c", probe], env=env, capture_output=True, text=True)
    assert said.stdout == "limits alone work\n"
    for words in ("ToolMissing", complaint, mend, "enabled = false"):
        assert words in said.stderr.splitlines()[-1]
