"""A machine of the test's own: disks that can be filled, and no process but those it started."""

import os
import subprocess
import sys
from contextlib import suppress

import psutil

_DISK_SIZE = "128m"
_NAMESPACES = ["--user", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc"]


def in_namespaces(*arguments):
    """A command line that runs Python there. The shell stays to adopt and reap orphans."""
    shell = ["sh", "-c", '"$@"; exit $?', "sh"]
    return ["unshare", *_NAMESPACES, "--kill-child", *shell, sys.executable, *arguments]


def orphans():
    """The live processes whose parent has died."""
    found = []
    for process in psutil.Process(1).children():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(" ".join(process.cmdline()))
    return found


def is_running(program):
    return any(
        each.info["name"] == program and each.info["status"] != psutil.STATUS_ZOMBIE
        for each in psutil.process_iter(["name", "status"])
    )


class SmallDisk:
    """A tmpfs, so that filling it gives a real ENOSPC and harms nothing else."""

    def __init__(self, folder):
        self.folder = folder
        self._ballast = folder / ".ballast"

    def __enter__(self):
        self.folder.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", f"size={_DISK_SIZE}", "small", self.folder]
        subprocess.run(mount, check=True)
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.folder], check=True)

    def fill(self):
        with self._ballast.open("ab", buffering=0) as ballast, suppress(OSError):
            while ballast.write(bytes(1 << 20)):
                pass

    def free(self):
        self._ballast.unlink(missing_ok=True)
