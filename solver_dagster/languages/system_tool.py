"""A program from the system's package manager, such as a formatter, run in the sandbox."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import Finished, Limits, Sandbox
from solver_dagster.core.sandbox.programs import find_program


@dataclass(frozen=True)
class SystemTool:
    """`debian` and `fedora` are the names of its package."""

    name: str
    debian: str
    fedora: str

    def path(self) -> Path:
        if found := find_program(self.name):
            return found.resolve()
        raise ToolMissing(
            f"{self.name} is not installed. Run `sudo apt-get install {self.debian}` or "
            f"`sudo dnf install {self.fedora}`"
        )

    def run(self, sandbox: Sandbox, arguments: Sequence[str], folder: Path) -> Finished:
        program = self.path()
        installed = [program.parents[1] / name for name in (program.parent.name, "lib", "share")]
        command: list[str | Path] = [program, *arguments]
        return sandbox.run(command, scratch=folder, limits=Limits(), readable=installed)
