"""Finds Rust's tools and runs them in the sandbox, since compiling is running untrusted code."""

import hashlib
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, get_args

from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import GIB, MIB, Finished, Limits, Sandbox, temporary_scratch
from solver_dagster.core.sandbox.programs import PROJECT_TOOLS, find_program
from solver_dagster.languages.build_cache import cache_folder

Tool = Literal["rustc", "rustfmt", "clippy-driver", "llvm-cov", "llvm-profdata"]

OLDEST_RUST = (1, 85)  # The first with edition 2024.
COMPILER_LIMITS = Limits(
    cpu_seconds=30, wall_seconds=180, memory_bytes=2 * GIB, output_bytes=8 * MIB, processes=512
)
_COMPONENTS = {"rustfmt": "rustfmt", "clippy-driver": "clippy"}
_RUSTUP_VARIABLES = ("PATH", "HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN")


@dataclass(frozen=True)
class Toolchain:
    sandbox: Sandbox
    sysroot: Path
    version: str
    host: str
    llvm_major: int

    @staticmethod
    def find(sandbox: Sandbox) -> "Toolchain":
        """The first recent enough Rust in the project's `.tools/`, on PATH or in `~/.cargo`."""
        return _find(sandbox)

    @cached_property
    def cache(self) -> Path:
        """This user's folder for what is built once for this toolchain."""
        identity = f"{self.sysroot} {self.version} {self.host} {self.llvm_major}"
        return cache_folder(f"rust-{self.version}", identity)

    def check_complete(self) -> None:
        """Raises `ToolMissing` unless every gate can run."""
        self.sandbox.probe()
        for tool in get_args(Tool):
            _check_it_starts(self, tool, self.path(tool).stat().st_ctime_ns)

    def path(self, tool: Tool) -> Path:
        """Raises `ToolMissing`, with the mend, for a tool that is absent or does not fit."""
        if tool.startswith("llvm-"):
            return self._coverage_tools / tool
        path = self.sysroot / "bin" / tool
        if not path.exists():
            component = _COMPONENTS.get(tool, tool)
            raise ToolMissing(
                f"Rust {self.version} in {self.sysroot} has no {tool}. Run `rustup component add "
                f"{component}`, or install your distribution's {component} package"
            )
        return path

    def run(
        self,
        tool: Tool,
        args: Sequence[str | Path],
        *,
        scratch: Path,
        limits: Limits = COMPILER_LIMITS,
        readable: Sequence[Path] = (),
        stdin: bytes = b"",
    ) -> Finished:
        finished = self._run(self.path(tool), args, scratch, limits, readable, stdin)
        if not finished.succeeded and "error: linker `cc` not found" in finished.stderr.split("\n"):
            raise ToolMissing("Rust needs a C linker. Run `sudo apt-get install gcc libc6-dev`")
        if not (finished.succeeded or finished.limit) and "error: linking with" in finished.stderr:
            self._check_the_linker()
        return finished

    def _check_the_linker(self) -> None:
        """A solution is blamed for a failed link only if an empty program links."""
        with temporary_scratch() as scratch:
            built = self._run(self.path("rustc"), ["-"], scratch, stdin=b"fn main() {}")
        if not built.succeeded:
            raise ToolMissing(
                f"Rust cannot link even an empty program ({built.stderr.strip()[-300:]}). "
                "Run `sudo apt-get install --reinstall gcc binutils libc6-dev`"
            )

    def _run(
        self,
        program: Path,
        args: Sequence[str | Path],
        scratch: Path,
        limits: Limits = COMPILER_LIMITS,
        readable: Sequence[Path] = (),
        stdin: bytes = b"",
    ) -> Finished:
        program = program.resolve()
        installed = [program.parent, program.parent.parent / "lib", self.sysroot / "lib"]
        return self.sandbox.run(
            [program, *args],
            scratch=scratch,
            limits=limits,
            readable=[*installed, *readable],
            stdin=stdin,
        )

    @cached_property
    def _coverage_tools(self) -> Path:
        """Version numbers do not tell which LLVM reads this compiler's profiles, so try them."""
        folders = [folder for folder in self._llvm_folders() if _has_coverage_tools(folder)]
        for folder in folders:
            if self._proof_for(folder).exists():
                return folder
        with temporary_scratch() as scratch:
            build = ["-", "-Cinstrument-coverage", "-o", "probe"]
            built = self.run("rustc", build, scratch=scratch, stdin=b"fn main() {}")
            if not built.succeeded:
                raise ToolMissing(
                    f"Rust {self.version} cannot measure coverage ({built.stderr.strip()[:300]}). "
                    "Install Rust with rustup, or from conda-forge"
                )
            profile = {"LLVM_PROFILE_FILE": "raw"}
            self.sandbox.run(["./probe"], scratch=scratch, limits=Limits(), env=profile)
            for folder in folders:
                if self._reads_profile(folder, scratch):
                    self._proof_for(folder).touch()
                    return folder
        raise ToolMissing(
            f"No llvm-cov and llvm-profdata can read the profiles of Rust {self.version}. Run "
            f"`rustup component add llvm-tools` or `sudo apt-get install llvm-{self.llvm_major}`"
        )

    def _llvm_folders(self) -> Iterator[Path]:
        yield self.sysroot / "lib" / "rustlib" / self.host / "bin"
        for distance in (0, 1, -1, 2, -2, 3, -3):
            yield Path(f"/usr/lib/llvm-{self.llvm_major + distance}/bin")  # Debian
            yield Path(f"/usr/lib64/llvm{self.llvm_major + distance}/bin")  # Fedora
        yield self.sysroot / "bin"
        if found := find_program("llvm-cov"):
            yield found.parent

    def _proof_for(self, folder: Path) -> Path:
        """An empty file that records a successful trial, until the tools are replaced."""
        identity = f"{folder} {(folder / 'llvm-cov').stat().st_ctime_ns}"
        return self.cache / f"llvm-{hashlib.sha256(identity.encode()).hexdigest()[:12]}.fits"

    def _reads_profile(self, folder: Path, scratch: Path) -> bool:
        merge = ["merge", "raw", "-o", "merged"]
        export = ["export", "probe", "--instr-profile=merged", "--format=lcov", "--summary-only"]
        return (
            self._run(folder / "llvm-profdata", merge, scratch).succeeded
            and self._run(folder / "llvm-cov", export, scratch).succeeded
        )


@cache
def _check_it_starts(toolchain: Toolchain, tool: Tool, _changed_at: int) -> None:
    """What a broken tool says of a solution would be taken for the solution's fault."""
    question = ["merge", "--help"] if tool == "llvm-profdata" else ["--version"]
    with temporary_scratch() as scratch:
        asked = toolchain.run(tool, question, scratch=scratch)
    if not (asked.succeeded and asked.stdout):
        said = asked.stderr.strip()[:300] or "it prints nothing"
        raise ToolMissing(f"{toolchain.path(tool)} does not work ({said}). Install it again")


def _has_coverage_tools(folder: Path) -> bool:
    return (folder / "llvm-cov").exists() and (folder / "llvm-profdata").exists()


@cache
def _find(sandbox: Sandbox) -> Toolchain:
    too_old = ""
    for folder in (PROJECT_TOOLS, *map(Path, os.get_exec_path()), Path.home() / ".cargo" / "bin"):
        sysroot = _ask(folder / "rustc", "--print", "sysroot")
        described = _ask(Path(sysroot, "bin", "rustc"), "-vV") if sysroot else ""
        facts = dict(re.findall(r"^(.+?): (.+)$", described, re.MULTILINE))
        if not {"release", "host", "LLVM version"} <= facts.keys():
            continue
        if tuple(map(int, facts["release"].split(".")[:2])) >= OLDEST_RUST:
            llvm_major = int(facts["LLVM version"].partition(".")[0])
            root = Path(sysroot).resolve()
            return Toolchain(sandbox, root, facts["release"], facts["host"], llvm_major)
        too_old = f", and {folder / 'rustc'} is {facts['release']}"
    raise ToolMissing(
        f"Rust {'.'.join(map(str, OLDEST_RUST))} or later is needed{too_old}. Install rustup "
        "(https://rustup.rs) and run `rustup toolchain install stable`"
    )


def _ask(rustc: Path, *question: str) -> str:
    """Asked from the root folder, where no `rust-toolchain.toml` can redirect rustup."""
    env = {name: os.environ[name] for name in _RUSTUP_VARIABLES if name in os.environ}
    try:
        answer = subprocess.run(
            [rustc, *question], cwd="/", env=env, capture_output=True, timeout=120, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return answer.stdout.decode(errors="replace").strip()
