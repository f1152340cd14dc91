"""Finds the C++ compiler and runs it in the sandbox, with the driver and the prelude built once."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import GIB, MIB, Finished, Limits, Sandbox, temporary_scratch
from solver_dagster.core.sandbox.programs import find_program
from solver_dagster.languages.build_cache import cache_folder, cached_build

STANDARD = "-std=c++2b"  # C++23, by the name that older compilers know too.
SOURCES = Path(__file__).with_name("driver")
COMPILERS = ("clang++-19", "g++-15", "g++-14", "g++", "clang++")
"""LeetCode's own comes first, then those that know as much of C++23."""
INSTALL_LEETCODES = "sudo apt-get install clang-19 libclang-rt-19-dev llvm-19"

_UNDEFINED_BEHAVIOUR = (
    "signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow,"
    "null,bounds,vla-bound,bool,builtin,return,unreachable"
)
_FLAGS = (
    *(STANDARD, "-O2", "-g1", "-pipe", "-Werror=return-type"),
    *(f"-fsanitize=address,{_UNDEFINED_BEHAVIOUR}", "-fno-sanitize-recover=all"),
    "-fno-finite-loops",  # Else a loop that never ends may be optimised away.
    # Newer kernels may load a position-independent program where an older sanitizer has its heap.
    *("-fno-pie", "-no-pie"),
)
_CLANG_FLAGS = (
    "-fno-gnu-inline-asm",  # Its `#pragma GCC poison` overlooks a word that a macro puts together.
    *("-Xclang", "-fmodules-embed-all-files"),  # The precompiled prelude is moved once it is made.
)
_SANITIZERS = {
    "ASAN_OPTIONS": (
        "detect_leaks=0:handle_abort=1:handle_sigill=1:print_legend=0:allow_addr2line=1"
        # These would spend the solution's time and memory.
        ":quarantine_size_mb=16:malloc_context_size=0:detect_stack_use_after_return=0"
        # The kernel's limit on memory is lifted for the sanitizer, so these stand in for it.
        ":max_allocation_size_mb=4096:hard_rss_limit_mb={backstop}"
    ),
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "ASAN_SYMBOLIZER_PATH": "/usr/bin/addr2line",  # For clang. g++ needs none.
}
_SHADOW_BYTES = 1 << 47
_TOOL_LIMITS = Limits(cpu_seconds=60, wall_seconds=360, memory_bytes=2 * GIB, output_bytes=8 * MIB)
_INSTALL = "Run `sudo apt-get install g++` or `sudo dnf install gcc-c++ libasan libubsan`"


@dataclass(frozen=True)
class Toolchain:
    sandbox: Sandbox
    compiler: Path
    version: str

    @staticmethod
    def find(sandbox: Sandbox) -> "Toolchain":
        """The compiler that `CXX` names, or else the first of `COMPILERS` that is installed."""
        return _find(sandbox, os.environ.get("CXX", "").strip())

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version

    @property
    def prebuilt(self) -> Path:
        """A folder with the driver's sources, their object files and the precompiled prelude."""
        # A precompiled header fits only the very program that wrote it.
        status = self.compiler.stat()
        identity = f"{self.compiler.resolve()} {self.version} {status.st_size} {status.st_mtime}"
        return cached_build(
            cache_folder("cpp", identity), SOURCES, self._command[1:], self._prebuild
        )

    @property
    def gcov(self) -> list[str | Path]:
        """The command that reads this compiler's counters."""
        program = self.compiler.resolve()
        if self.is_clang:
            return [program.with_name("llvm-cov"), "gcov"]
        return [program.with_name(program.name.replace("g++", "gcov").replace("c++", "gcov"))]

    def compile(self, arguments: Sequence[str], folder: Path) -> Finished:
        """Compile one source to an object file, after the prelude."""
        prebuilt = self.prebuilt
        included = [f"-I{prebuilt}", "-include", f"{prebuilt}/prelude.hpp"]
        return self.tool([*self._command, *included, "-c", *arguments], folder, prebuilt)

    def link(self, arguments: Sequence[str], folder: Path, *objects: str) -> Finished:
        """Link `./program`. `objects` are prebuilt ones."""
        prebuilt = self.prebuilt
        inputs = [*arguments, *(f"{prebuilt}/{name}" for name in objects)]
        return self.tool([*self._command, *inputs, "-o", "program"], folder, prebuilt)

    def tool(self, command: Sequence[str | Path], folder: Path, *readable: Path) -> Finished:
        seen = [*self._installed, *readable]
        return self.sandbox.run(command, scratch=folder, limits=_TOOL_LIMITS, readable=seen)

    def run(self, arguments: Sequence[str], folder: Path, limits: Limits) -> Finished:
        """Run the program that was linked in `folder`."""
        backstop = (limits.memory_bytes + limits.reserved_bytes) // MIB
        return self.sandbox.run(
            ["./program", *arguments],
            scratch=folder,
            limits=replace(limits, reserved_bytes=_SHADOW_BYTES),
            readable=self._installed,
            env={name: value.format(backstop=backstop) for name, value in _SANITIZERS.items()},
        )

    @property
    def _command(self) -> list[str]:
        return [str(self.compiler), *_FLAGS, *(_CLANG_FLAGS if self.is_clang else ())]

    @property
    def _installed(self) -> list[Path]:
        """The compiler's own folders, for one that is not the system's."""
        prefix = self.compiler.resolve().parent.parent
        folders = ("bin", "include", "lib", "lib64", "libexec", "*-linux-gnu")
        return [self.compiler, *(path for name in folders for path in prefix.glob(name))]

    def _prebuild(self, folder: Path) -> None:
        shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
        for step in (
            ["-x", "c++-header", "-c", "prelude.hpp", "-o", "prelude.hpp.gch"],
            ["-include", "prelude.hpp", "-c", "main.cpp", "support/values.cpp"],
        ):
            built = self.tool([*self._command, *step], folder)
            if not built.succeeded:
                raise ToolMissing(
                    f"{self.version} cannot build the judge's driver (it {built.ending}: "
                    f"{built.stderr.strip()[:500]}). It takes g++ 12 or later, or clang 16 or "
                    f"later with libstdc++. {_INSTALL}"
                )
        # A solution is blamed for a failed link only if an empty program links.
        (folder / "empty.cpp").write_text("int main() {}", encoding="utf-8")
        if not self.tool([*self._command, "empty.cpp", "-o/dev/null"], folder).succeeded:
            raise ToolMissing(
                f"{self.version} lacks the libraries of its sanitizers. For clang run "
                f"`{INSTALL_LEETCODES}`, or choose another compiler with CXX. {_INSTALL} for g++"
            )


@cache
def _find(sandbox: Sandbox, chosen: str) -> Toolchain:
    found = next(filter(None, map(find_program, [chosen] if chosen else COMPILERS)), None)
    if found is None and chosen:
        raise ToolMissing(f"CXX names {chosen!r}, which is not a program here. Mend or unset it")
    if found is None:
        raise ToolMissing(f"C++ needs a compiler, and none is installed. {_INSTALL}")
    if found.resolve().name == "ccache":  # It would have no cache in the sandbox.
        found = Path("/usr/bin", found.name)
    with temporary_scratch() as folder:
        said = Toolchain(sandbox, found, "").tool([found, "--version"], folder)
    if not (said.succeeded and said.stdout):
        raise ToolMissing(f"{found} does not start: it {said.ending}. {_INSTALL}")
    return Toolchain(sandbox, found, said.stdout.splitlines()[0])
