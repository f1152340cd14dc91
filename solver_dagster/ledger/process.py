"""Naming a process so that others on its host can tell when it is gone."""

import os
import socket
from pathlib import Path
from typing import NamedTuple, Self

import psutil


class Process(NamedTuple):
    host: str
    pid: int
    process_start: float

    @classmethod
    def current(cls) -> Self:
        return cls(_this_host(), os.getpid(), _start(psutil.Process()))

    def is_known_dead(self) -> bool:
        if self.host != _this_host():
            return False
        try:
            process = psutil.Process(self.pid)
            reused = abs(_start(process) - self.process_start) > 2
            return reused or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True
        except psutil.AccessDenied:
            return False


def _start(process: psutil.Process) -> float:
    """Seconds after boot: it tells a reused pid apart, and setting the clock does not move it."""
    return process.create_time() - psutil.boot_time()


def _this_host() -> str:
    """Containers can share a host name and still not see each other's processes."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.readlink() if namespace.is_symlink() else ''}"
