"""The bubblewrap command line: what a program can see, and why the sandbox may not start."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.core.errors import BadInput

SCRATCH = Path("/scratch")
MOST_MOUNTS = 2000  # Bubblewrap takes 9,000 arguments, and needs three for each.

_ISOLATION = (
    "--unshare-all",
    "--unshare-user",
    "--disable-userns",
    "--die-with-parent",
    "--new-session",
    # Bubblewrap waits for its first process only in this mode, and CPU time arrives by waiting.
    "--as-pid-1",
    *("--cap-drop", "ALL"),
    *("--hostname", "sandbox"),
)
_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_SETTINGS = ("/etc/alternatives", "/etc/ld.so.cache")
_SOURCES = Path("/usr/src")  # Containers often keep the application, and its workspace, here.
_TEMPORARY_BYTES = 128 << 20

WITHOUT_SANDBOX = (
    "To run a model's code with limits but no isolation, set `enabled = false` under [sandbox] "
    "in solver.toml"
)


@dataclass(frozen=True)
class Overlay:
    """The program sees scratch laid over `lower`, and all that it changes lands in scratch."""

    lower: Path
    work: Path
    """An empty folder on the file system of scratch, for the kernel's use."""


def arguments(
    scratch: Path,
    readable: Iterable[Path],
    mounts: Mapping[Path, Path],
    overlay: Overlay | None = None,
    *,
    network: bool = False,
) -> Iterator[str]:
    if len(mounts) > MOST_MOUNTS:
        raise BadInput(
            f"{len(mounts):,} files would have to be hidden from a command, and the limit is "
            f"{MOST_MOUNTS:,}; use a smaller folder, or name harmless files in `reveal`",
            reason="folder_too_large",
        )
    yield from _ISOLATION
    yield from ["--share-net"] * network
    yield from _system()
    for folder in ("/tmp", "/dev/shm"):
        yield from ("--size", str(_TEMPORARY_BYTES), "--tmpfs", folder)
    for path in dict.fromkeys(readable):
        if path.is_relative_to(_SOURCES) or not any(map(path.is_relative_to, _SYSTEM_FOLDERS)):
            yield from ("--ro-bind-try", str(path), str(path))
    if overlay:
        yield from ("--overlay-src", str(overlay.lower))
        yield from ("--overlay", str(scratch), str(overlay.work), str(SCRATCH))
    else:
        yield from ("--bind", str(scratch), str(SCRATCH))
    yield from ("--chdir", str(SCRATCH))
    for target, source in mounts.items():
        yield from ("--ro-bind", str(source), str(target))
    # Root could otherwise change kernel settings through /proc/sys, and anyone fill the others.
    for folder in ("/proc", "/dev", *([str(_SOURCES)] if _SOURCES.is_dir() else []), "/"):
        yield from ("--remount-ro", folder)


def _system() -> Iterator[str]:
    for folder in _SYSTEM_FOLDERS:
        if Path(folder).is_symlink():
            yield from ("--symlink", str(Path(folder).readlink()), folder)
        else:
            yield from ("--ro-bind-try", folder, folder)
    for setting in _SYSTEM_SETTINGS:
        yield from ("--ro-bind-try", setting, setting)
    if _SOURCES.is_dir():
        yield from ("--tmpfs", str(_SOURCES))
    yield from ("--proc", "/proc", "--dev", "/dev")


def mend_for(complaint: str) -> str:
    """What to do about bubblewrap's own error message."""
    if "Unknown option" in complaint:
        return "Install bubblewrap 0.8 or later; conda-forge has one if your distribution does not"
    return (
        "The system has to allow unprivileged user namespaces. On Ubuntu 24.04 and later, run "
        "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, or give bwrap an AppArmor "
        "profile (docs/sandbox.md). Start a container with `--security-opt seccomp=unconfined "
        "--security-opt apparmor=unconfined --security-opt systempaths=unconfined`"
    )
