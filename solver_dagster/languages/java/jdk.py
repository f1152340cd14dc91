"""Finds a JDK, and runs its compiler and its virtual machine in the sandbox."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import GIB, Finished, Limits, Sandbox, temporary_scratch
from solver_dagster.core.sandbox.programs import find_program
from solver_dagster.languages.build_cache import cache_folder, cached_build

OLDEST_JAVA = 17
SOURCES = Path(__file__).with_name("driver")

_TOOL_LIMITS = Limits(wall_seconds=180, memory_bytes=2 * GIB)
# A tool ends too soon to gain from the optimising JIT compiler.
_FOR_TOOLS = ("-XX:TieredStopAtLevel=1", "-Xmx1g", "-Xss16m")
_INSTALL = "Run `sudo apt-get install default-jdk-headless`, or set JAVA_HOME to a JDK"
_VIRTUAL_MACHINE = (
    *("-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xlog:disable", "-Xshare:auto"),
    *("-Dfile.encoding=UTF-8", "-Duser.language=en"),
)
_JAVAC = (
    *("-m", "jdk.compiler/com.sun.tools.javac.Main", "-encoding", "UTF-8", "-proc:none"),
    *("-g", "-nowarn", "-Xmaxerrs", "10", "-d", "classes"),
    "-XDstringConcat=inline",  # The usual way takes some 30 ms when it is first run.
)
_ARCHIVE = "shared.jsa"


@dataclass(frozen=True)
class Jdk:
    sandbox: Sandbox
    home: Path
    version: str

    @staticmethod
    def find(sandbox: Sandbox) -> "Jdk":
        """The first recent enough one of JAVA_HOME, and of `javac` in `.tools/` or on PATH."""
        named, javac = os.environ.get("JAVA_HOME"), find_program("javac")
        homes = [Path(named).resolve()] if named else []
        too_old = ""
        for home in homes + ([javac.resolve().parent.parent] if javac else []):
            if version := _version(home):
                if int(re.split(r"\D", version)[0]) >= OLDEST_JAVA:
                    return Jdk(sandbox, home, version)
                too_old = f", and {home} is {version}"
        raise ToolMissing(f"A JDK of Java {OLDEST_JAVA} or later is needed{too_old}. {_INSTALL}")

    def java(self, arguments: Sequence[str], scratch: Path, limits: Limits) -> Finished:
        """The class path has the driver, and the folder `classes` in `scratch`."""
        built = self._driver()
        shared = [f"-XX:SharedArchiveFile={built / _ARCHIVE}"] * (built / _ARCHIVE).exists()
        path = f"{built / 'classes'}:classes"
        return self._run([*shared, "-cp", path, *arguments], scratch, limits, [built])

    def javac(self, files: dict[str, str], scratch: Path) -> Finished:
        """Compile these texts, by their names, into the folder `classes`."""
        for name, text in files.items():
            (scratch / name).write_text(text, encoding="utf-8")
        return self.tool([*_JAVAC, *files], scratch)

    def tool(self, arguments: Sequence[str], scratch: Path) -> Finished:
        return self.java([*_FOR_TOOLS, *arguments], scratch, _TOOL_LIMITS)

    def script(self, script: Path, arguments: Sequence[str], scratch: Path) -> Finished:
        """Run a tool by the script that its package starts it with, on this JDK."""
        prefix = script.parent.parent
        env = {
            "JAVA_HOME": str(self.home),
            "JDK_JAVA_OPTIONS": " ".join((*_VIRTUAL_MACHINE, *_FOR_TOOLS)),
            "CONDA_PREFIX": str(prefix),
        }
        readable = [*self._installed, script, prefix / "libexec" / script.name]
        return self.sandbox.run(
            [script, *arguments], scratch=scratch, limits=_TOOL_LIMITS, readable=readable, env=env
        )

    def _driver(self) -> Path:
        changed_at = (self.home / "lib" / "modules").stat().st_mtime_ns
        parent = cache_folder(f"java-{self.version}", f"{self.home} {changed_at}")
        return cached_build(parent, SOURCES, (_VIRTUAL_MACHINE, _JAVAC), self._build)

    def _build(self, folder: Path) -> None:
        """The driver's classes, and an archive of the JDK's that saves a third of a compilation.

        The archive is made of the product's own sources, and no solution can write to it.
        """
        with temporary_scratch() as scratch:
            sources = sorted(map(str, SOURCES.rglob("*.java")))
            listing = "-XX:DumpLoadedClassList={}.list".format
            javac = [listing("javac"), *_FOR_TOOLS, *_JAVAC, *sources]
            driver = [listing("driver"), "-cp", "classes", "judge.Driver", "calibrate"]
            for arguments in (javac, driver):
                if not (done := self._run(arguments, scratch, _TOOL_LIMITS, [SOURCES])).succeeded:
                    raise ToolMissing(
                        f"The JDK in {self.home} cannot build the judge's driver (it "
                        f"{done.ending}: {(done.stderr or done.stdout).strip()[:500]}). {_INSTALL}"
                    )
            shutil.copytree(scratch / "classes", folder / "classes")
            lists = [*self.home.glob("lib/classlist"), *scratch.glob("*.list")]
            loaded = "".join(each.read_text(encoding="utf-8") for each in lists)
            (scratch / "all").write_text(re.sub(r" id: .*", "", loaded), encoding="utf-8")
            dump = ["-Xshare:dump", "-XX:SharedClassListFile=all", "-Xmx1g"]
            if self._run([*dump, f"-XX:SharedArchiveFile={_ARCHIVE}"], scratch).succeeded:
                shutil.copy(scratch / _ARCHIVE, folder)

    def _run(
        self,
        arguments: Sequence[str],
        scratch: Path,
        limits: Limits = _TOOL_LIMITS,
        readable: Sequence[Path] = (),
    ) -> Finished:
        command = [str(self.home / "bin" / "java"), *_VIRTUAL_MACHINE, *arguments]
        readable = [*self._installed, *readable]
        return self.sandbox.run(command, scratch=scratch, limits=limits, readable=readable)

    @property
    def _installed(self) -> list[Path]:
        """Debian and Fedora keep a JDK's settings in /etc, and conda its libraries beside it."""
        home = self.home
        folders = [home, (home / "conf").resolve(), (home / "lib/jvm.cfg").resolve().parent]
        return folders + [home.parent] * (home.parent.name == "lib")


def _version(home: Path) -> str | None:
    """None unless `home` holds a JDK; a runtime alone has no compiler."""
    if not all((home / name).is_file() for name in ("bin/javac", "release")):
        return None
    release = (home / "release").read_text(encoding="utf-8")
    found = re.search(r'(?m)^JAVA_VERSION="(\d[\w.-]*)', release)
    return found and found[1]
