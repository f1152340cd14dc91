"""Starts a command, collects its output, and ends it when it goes over a limit."""

import os
import resource
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from solver_dagster.core.sandbox.limits import Finished, Limit, Limits
from solver_dagster.core.sandbox.process_tree import ProcessTree, ResourceUsage
from solver_dagster.core.sandbox.scratch import has_grown_by

_TICK_SECONDS = 0.02
_SECONDS_TO_DIE = 10
_OWN_PROCESSES = 3  # Bubblewrap, the supervising shell and its lifeline.
_REFUSED_MEMORY = ("memory allocation of ", "MemoryError", "out of memory", "std::bad_alloc")


class Supervisor:
    def __init__(
        self,
        command: Sequence[str],
        scratch: Path,
        limits: Limits,
        env: Mapping[str, str],
        stdin: IO[bytes],
        lifeline: int,
    ) -> None:
        self._scratch, self._limits = scratch, limits
        self._started_ns = time.time_ns()
        self._deadline = time.monotonic() + limits.wall_seconds
        self._next_disk_check = 0.0
        self._peak = ResourceUsage()
        self._stdout, self._stderr = bytearray(), bytearray()
        unrelated = set(psutil.pids())
        self._process = subprocess.Popen(
            command,
            cwd=scratch,
            env=env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[lifeline],
            start_new_session=True,
        )
        self._processes = ProcessTree(self._process.pid, unrelated)

    def finish(self) -> Finished:
        """Returns, or raises, only once the command and all that it started are gone."""
        with self._process:
            try:
                limit = self._follow()
            finally:
                usage = self._end()
        code = self._process.returncode
        code = 128 - code if code < 0 else code
        ended_by = code - 128 if 128 < code < 128 + signal.NSIG else None
        stderr = self._stderr.decode(errors="replace")
        self._record(usage)
        return Finished(
            exit_code=code,
            signal=ended_by,
            stdout=self._stdout.decode(errors="replace"),
            stderr=stderr,
            cpu_seconds=self._peak.cpu_seconds,
            peak_memory_bytes=self._peak.memory_bytes,
            limit=limit or self._exceeded() or self._refused(code, ended_by, stderr),
        )

    def _follow(self) -> Limit | None:
        """The pipes close when the command ends, so a short program never waits for a tick."""
        assert self._process.stdout and self._process.stderr
        next_tick = time.monotonic() + _TICK_SECONDS
        with selectors.DefaultSelector() as pipes:
            pipes.register(self._process.stdout, selectors.EVENT_READ, self._stdout)
            pipes.register(self._process.stderr, selectors.EVENT_READ, self._stderr)
            while pipes.get_map():
                for key, _ in pipes.select(next_tick - time.monotonic()):
                    room = self._limits.output_bytes - len(self._stdout) - len(self._stderr)
                    chunk = os.read(key.fd, 1 << 16)
                    key.data.extend(chunk[:room])
                    if len(chunk) > room:
                        return "output"
                    if not chunk:
                        pipes.unregister(key.fileobj)
                if pipes.get_map() and time.monotonic() >= next_tick:
                    if limit := self._tick():
                        return limit
                    next_tick = time.monotonic() + _TICK_SECONDS
        return None

    def _tick(self) -> Limit | None:
        self._note(self._processes.usage())
        if self._has_exited():  # Without isolation, something it started can hold the pipes.
            self._kill_all()
        if limit := self._exceeded():
            return limit
        now = time.monotonic()
        if now >= self._next_disk_check:
            if self._disk_is_full():
                return "disk"
            # Walking a large folder is slow: spend at most a tenth of the time on it.
            self._next_disk_check = now + 10 * (time.monotonic() - now)
        return "wall" if now > self._deadline else None

    def _note(self, usage: ResourceUsage) -> None:
        self._peak = ResourceUsage(
            max(self._peak.cpu_seconds, usage.cpu_seconds),
            max(self._peak.memory_bytes, usage.memory_bytes),
            max(self._peak.threads, usage.threads),
        )

    def _record(self, final: resource.struct_rusage) -> None:
        # A child starts with its parent's peak, so its own shows only when clearly above ours.
        ours = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak_bytes = final.ru_maxrss * 1024 if final.ru_maxrss > 1.25 * ours else 0
        self._note(ResourceUsage(final.ru_utime + final.ru_stime, peak_bytes))

    def _exceeded(self) -> Limit | None:
        if self._peak.threads - _OWN_PROCESSES > self._limits.processes:
            return "processes"
        if self._peak.memory_bytes > self._limits.memory_bytes:
            return "memory"
        return "cpu" if self._peak.cpu_seconds > self._limits.cpu_seconds else None

    def _refused(self, code: int, ended_by: int | None, stderr: str) -> Limit | None:
        """A limit that the kernel enforced, or that was passed since the last tick."""
        if ended_by == signal.SIGXFSZ or self._disk_is_full():
            return "disk"
        last_words = "".join(stderr.splitlines()[-2:])
        return "memory" if code and any(text in last_words for text in _REFUSED_MEMORY) else None

    def _disk_is_full(self) -> bool:
        return has_grown_by(self._scratch, self._limits.disk_bytes, self._started_ns)

    def _has_exited(self) -> bool:
        """Leaves it unreaped, so that its id cannot pass to another process meanwhile."""
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        return os.waitid(os.P_PID, self._process.pid, flags) is not None

    def _kill_all(self) -> None:
        self._processes.kill_descendants()
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def _end(self) -> resource.struct_rusage:
        # The root goes last: it exits by itself once everything below it has been reaped.
        deadline = time.monotonic() + _SECONDS_TO_DIE
        while not self._has_exited() and time.monotonic() < deadline:
            self._processes.kill_descendants()
            time.sleep(0.001)
        self._kill_all()
        _, status, usage = os.wait4(self._process.pid, 0)
        self._process.returncode = os.waitstatus_to_exitcode(status)
        return usage
