"""The sandbox's front door."""

import math
import os
import resource
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from solver_dagster.core.config.checks import SandboxSettings
from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import bubblewrap, network
from solver_dagster.core.sandbox.limits import Finished, Limits
from solver_dagster.core.sandbox.packages import Packages
from solver_dagster.core.sandbox.programs import find_program, python
from solver_dagster.core.sandbox.scratch import require_room, temporary_scratch
from solver_dagster.core.sandbox.supervisor import Supervisor

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

# The program runs below a shell, because the first process of a namespace ignores signals such
# as its own abort. The lifeline is a pipe that only the product holds open: when the product
# dies, however it dies, `read` returns. The shell's own remarks ("Killed") are dropped.
_SUPERVISOR = """
{ read -r _ <"/proc/self/fd/$0"; kill -KILL 0; } >/dev/null 2>&1 &
exec 9>&2 2>/dev/null
(exec "$@" 2>&9 9>&-)
exit $?
"""


@dataclass(frozen=True)
class Sandbox:
    settings: SandboxSettings
    packages: Packages = field(default_factory=Packages)
    """What `python3` can import in a `shell`, besides its standard library."""
    network: bool = False
    """Only for a person's own commands, on files that no model has touched."""

    @property
    def enabled(self) -> bool:
        return self.settings.enabled

    def probe(self) -> None:
        """Raises `ToolMissing`, with the mend, unless programs can be run on this machine."""
        _probe(Sandbox(self.settings))

    def run(
        self,
        argv: Sequence[str | Path],
        *,
        scratch: Path,
        limits: Limits,
        readable: Sequence[Path] = (),
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        mounts: Mapping[Path, Path] | None = None,
        overlay: bubblewrap.Overlay | None = None,
    ) -> Finished:
        """Run a program in `scratch`, whose files it has to name by relative paths.

        It sees the system's programs and libraries, and `readable` at the same paths as outside.
        `mounts` gives, by the path inside, a file or folder to show there read-only. It and an
        `overlay` need isolation.
        """
        self.probe()
        return self._run(argv, scratch, limits, readable, stdin, env or {}, mounts, overlay)

    def shell(
        self,
        command: str,
        *,
        scratch: Path,
        limits: Limits,
        readable: Sequence[Path] = (),
        mounts: Mapping[Path, Path] | None = None,
        overlay: bubblewrap.Overlay | None = None,
        with_home: bool = False,
    ) -> Finished:
        """Run a command line with /bin/sh, the system's tools and `python3`.

        npm and Go do not start without a home, which `with_home` puts in the private /tmp.
        """
        interpreter, libraries = python()
        programs, imports = self.packages.programs, self.packages.import_path
        env = {
            "PATH": ":".join(map(str, [*programs, SYSTEM_PATH, interpreter.parent])),
            **({"PYTHONPATH": ":".join(map(str, imports))} if imports else {}),
            "PYTHONDONTWRITEBYTECODE": "1",
            "GIT_OPTIONAL_LOCKS": "0",  # Else `git status` would count as a change.
            "PYTHONNOUSERSITE": "1",  # With no home, it would import from a folder called `~`.
            **({"HOME": "/tmp"} if with_home and self.enabled else {}),
        }
        return self.run(
            ["/bin/sh", "-c", command],
            scratch=scratch,
            limits=limits,
            readable=[*libraries, *self.packages.readable, *readable],
            env=env,
            mounts=mounts,
            overlay=overlay,
        )

    def _run(
        self,
        argv: Sequence[str | Path],
        scratch: Path,
        limits: Limits,
        readable: Sequence[Path],
        stdin: bytes,
        env: Mapping[str, str],
        mounts: Mapping[Path, Path] | None = None,
        overlay: bubblewrap.Overlay | None = None,
    ) -> Finished:
        scratch = scratch.resolve()
        require_room(scratch)
        prlimit = _require("prlimit", package="util-linux")
        isolation = []
        if self.enabled:
            readable = [prlimit, *readable, *(network.files() if self.network else ())]
            isolation = [
                str(_require("bwrap", package="bubblewrap")),
                *bubblewrap.arguments(
                    scratch, readable, mounts or {}, overlay, network=self.network
                ),
            ]
        limited = [str(prlimit), *self._kernel_limits(limits), "--", *map(str, argv)]
        environment = {"PATH": SYSTEM_PATH, "LANG": "C.UTF-8", **env}
        environment |= network.variables() if self.network else {}
        with _lifeline() as lifeline, tempfile.TemporaryFile() as given:
            given.write(stdin)
            given.seek(0)
            command = [*isolation, "/bin/sh", "-c", _SUPERVISOR, str(lifeline), *limited]
            finished = Supervisor(command, scratch, limits, environment, given, lifeline).finish()
        require_room(scratch)
        return replace(
            finished,
            stdout=finished.stdout.replace(str(scratch), str(bubblewrap.SCRATCH)),
            stderr=finished.stderr.replace(str(scratch), str(bubblewrap.SCRATCH)),
        )

    def _kernel_limits(self, limits: Limits) -> Iterator[str]:
        """Most lie above the limits that are watched, and hold should the watcher fall behind."""
        values = {
            "cpu": math.ceil(limits.cpu_seconds) + 1,
            "data": limits.memory_bytes + limits.stack_bytes + limits.reserved_bytes,
            "stack": limits.stack_bytes,
            "fsize": limits.file_bytes,
            "nofile": 1024,
            "core": 0,
        }
        if self.enabled:  # Outside a user namespace this would count all of the user's processes.
            values["nproc"] = 2 * limits.processes + 16
        for name, value in values.items():
            _, ceiling = resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))
            yield f"--{name}={value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)}"


@contextmanager
def _lifeline() -> Iterator[int]:
    theirs, ours = os.pipe()
    try:
        yield theirs
    finally:
        os.close(theirs)
        os.close(ours)


def _require(program: str, package: str) -> Path:
    if found := find_program(program):
        return found.resolve()
    raise ToolMissing(
        f"The sandbox needs {program}, which is not installed. Run `sudo apt-get install "
        f"{package}` or `sudo dnf install {package}`",
        reason="sandbox_unavailable",
    )


@cache
def _probe(sandbox: Sandbox) -> None:
    if sys.platform != "linux":
        raise ToolMissing(
            "The sandbox needs Linux. On macOS use a Linux virtual machine (Lima, OrbStack) or a "
            "container (docs/sandbox.md); on Windows use WSL 2",
            reason="sandbox_unavailable",
        )
    with temporary_scratch() as scratch:
        finished = sandbox._run(["true"], scratch, Limits(), (), b"", {})
    if not finished.succeeded:
        complaint = finished.stderr.strip() or f"it {finished.ending}"
        raise ToolMissing(
            f"The sandbox cannot start ({complaint}). {bubblewrap.mend_for(complaint)}. "
            f"{bubblewrap.WITHOUT_SANDBOX}",
            reason="sandbox_unavailable",
        )
