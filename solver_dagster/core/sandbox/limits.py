"""What a program may use, and how it ended."""

from dataclasses import dataclass
from typing import Literal

MIB = 1 << 20
GIB = 1 << 30

Limit = Literal["cpu", "wall", "memory", "output", "processes", "disk"]


@dataclass(frozen=True)
class Limits:
    """These hold for a program and its descendants together, but for file, stack and reserve.

    Memory is resident memory, so a large stack costs only what is touched. Threads count as
    processes. `disk_bytes` bounds the files that one run creates or changes.
    """

    cpu_seconds: float = 30
    wall_seconds: float = 120
    memory_bytes: int = GIB
    output_bytes: int = MIB
    file_bytes: int = 256 * MIB
    disk_bytes: int = 512 * MIB
    processes: int = 128
    stack_bytes: int = 8 * MIB
    reserved_bytes: int = 2 * GIB
    """Room for what is reserved but not resident, such as thread stacks."""


@dataclass(frozen=True)
class Finished:
    """As in a shell, a program that `signal` ended has the exit code 128 + `signal`."""

    exit_code: int
    signal: int | None
    stdout: str
    stderr: str
    cpu_seconds: float
    peak_memory_bytes: int
    limit: Limit | None

    @property
    def succeeded(self) -> bool:
        return self.exit_code == 0 and self.limit is None

    @property
    def ending(self) -> str:
        """How it ended, in words that follow the program's name."""
        if self.limit:
            return f"went over its {_LIMIT_WORDS[self.limit]} limit"
        if self.signal:
            return f"was ended by signal {self.signal}"
        return f"exited with status {self.exit_code}"


_LIMIT_WORDS: dict[Limit, str] = {
    "cpu": "CPU time",
    "wall": "time",
    "memory": "memory",
    "output": "output",
    "processes": "process",
    "disk": "disk",
}
