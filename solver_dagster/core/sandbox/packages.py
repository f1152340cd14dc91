"""The Python packages that commands can import: installed outside the sandbox, read-only in it."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from solver_dagster.core.errors import BadInput
from solver_dagster.core.sandbox.programs import python
from solver_dagster.core.text import short_line

_FOR_WORKBOOKS = ("openpyxl", "et_xmlfile")
_MAX_INSTALL_SECONDS = 900
# What pip needs to find its settings, its index and the way there.
_INSTALLER_VARIABLES = re.compile(
    r"PIP_\w+|HOME|XDG_(CONFIG_(HOME|DIRS)|CACHE_HOME)|NETRC|TMPDIR|LD_LIBRARY_PATH"
    r"|(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE"
)
# `--only-binary` lets a wheel depend on source code by its address, which pip would then build.
# Every build is another program, so pip may start none.
_PIP = """
import runpy, sys

def forbid_programs(event, _):
    if event in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system"):
        raise PermissionError("only wheels are installed, and this would have to be built")

sys.addaudithook(forbid_programs)
runpy.run_module("pip", run_name="__main__", alter_sys=True)
"""


class NotInstalled(BadInput):
    reason = "packages_not_installed"


@dataclass(frozen=True)
class Packages:
    import_path: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    programs: tuple[Path, ...] = ()
    """Folders that go before the system's on `PATH`."""


def check_requirement(text: str) -> str:
    """Raises `ValueError` unless it names a package of the index."""
    from packaging.requirements import InvalidRequirement, Requirement  # The judge needs none.

    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        requirement = None
    if requirement is None or requirement.url:
        raise ValueError("must be one package, such as pandas or pandas==2.2.3")
    return str(requirement)


def workbook_packages() -> Packages:
    """The product's own openpyxl. With isolation, nothing beside it is there to be imported."""
    specs = filter(None, map(find_spec, _FOR_WORKBOOKS))
    folders = tuple(Path(spec.origin).parent for spec in specs if spec.origin)
    return Packages(tuple(dict.fromkeys(folder.parent for folder in folders)), folders)


def installed_packages(requirements: Sequence[str], store: Path) -> Packages:
    """These and openpyxl. Each set is installed once, in a folder of `store`."""
    own = workbook_packages()
    if not requirements:
        return own
    wanted = sorted({check_requirement(it).lower() for it in requirements})
    identity = repr((wanted, str(python()[0]), sys.version_info[:2], sysconfig.get_platform()))
    folder = store.resolve() / hashlib.sha256(identity.encode()).hexdigest()[:16]
    if not folder.is_dir():
        store.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                _install(wanted, folder)
    return Packages((folder / "lib", *own.import_path), (folder, *own.readable), (folder / "bin",))


def _install(requirements: Sequence[str], folder: Path) -> None:
    """The folder appears whole or not at all."""
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    (draft / "bin").mkdir(parents=True)
    try:
        if complaint := _run_pip(requirements, draft):
            raise NotInstalled(
                f"`packages` could not be installed ({', '.join(requirements)}): {complaint}. Each "
                f"needs a wheel for Python {sysconfig.get_python_version()} in pip's index; "
                "correct the list, or pip's settings"
            )
        for name in ("python", "python3"):  # The system's may be another version than the wheels'.
            (draft / "bin" / name).symlink_to(python()[0])
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _run_pip(requirements: Sequence[str], draft: Path) -> str:
    """What went wrong, or an empty string."""
    options = ["--only-binary=:all:", "--no-input", "--no-user", "--disable-pip-version-check"]
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-c", _PIP, "install", *options, "--target=lib", *requirements],
            cwd=draft,
            env={k: v for k, v in os.environ.items() if _INSTALLER_VARIABLES.fullmatch(k)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            timeout=_MAX_INSTALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"pip did not finish in {_MAX_INSTALL_SECONDS // 60} minutes"
    if done.returncode == 0:
        return ""
    # The last warning is often the cause, such as an index that cannot be reached.
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    warnings, errors = ([it for it in lines if it.startswith(k)] for k in ("WARNING", "ERROR"))
    said = " ".join(short_line(it, 400) for it in [*warnings[-1:], *(errors or lines)[-2:]])
    return re.sub(r"(?<=://)[^/\s]*@", "", said) or f"pip exited with {done.returncode}"
