"""A process and its descendants, measured together.

The kernel's limits hold for each process alone, and its limit on their number spares root.
"""

import os
from contextlib import suppress
from dataclasses import dataclass

import psutil

_GONE = (psutil.Error, ProcessLookupError)


@dataclass
class ResourceUsage:
    cpu_seconds: float = 0
    memory_bytes: int = 0
    threads: int = 0


class ProcessTree:
    """`unrelated` are the processes from before `root` started; it leads a session of its own."""

    def __init__(self, root: int, unrelated: set[int]) -> None:
        self._root = root
        self._unrelated = unrelated
        self._members: dict[int, psutil.Process] = {}

    def usage(self) -> ResourceUsage:
        self._find_new_members()
        total = ResourceUsage()
        for member in self._members.values():  # Parents first: no child's time counts twice.
            with suppress(*_GONE), member.oneshot():
                total.cpu_seconds += sum(member.cpu_times()[:4])
                total.memory_bytes += member.memory_info().rss
                total.threads += member.num_threads()
        return total

    def kill_descendants(self) -> None:
        self._find_new_members()
        for pid, member in self._members.items():
            if pid != self._root:
                with suppress(*_GONE):
                    member.kill()

    def _find_new_members(self) -> None:
        """Each process is looked up once, so watching costs little on a crowded machine."""
        running = set(psutil.pids())
        self._unrelated &= running
        self._members = {pid: member for pid, member in self._members.items() if pid in running}
        for pid in sorted(running - self._unrelated - self._members.keys()):
            with suppress(*_GONE):
                process = psutil.Process(pid)
                parent = process.ppid()
                if parent in self._members or os.getsid(pid) == self._root:
                    self._members[pid] = process
                elif parent in self._unrelated:
                    self._unrelated.add(pid)
