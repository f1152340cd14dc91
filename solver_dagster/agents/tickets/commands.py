"""What a project's commands find in the sandbox: `setup`, the checks and the model's own."""

import shutil
import subprocess
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.tools.command import Shell
from solver_dagster.agents.tools.folder import Folder, is_kept, walk
from solver_dagster.agents.tools.hidden import Hidden
from solver_dagster.core.config.tickets import ProjectSettings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.sandbox import GIB, MIB, Finished, Limits, Sandbox
from solver_dagster.core.sandbox.packages import Packages

# Cargo, Go and Maven keep what they fetch in the home folder, so that has to last beyond `setup`.
_LASTING_HOME = 'export HOME="$PWD/.sandbox-home"; '
# The sandbox's /tmp is too small to unpack packages in, and downloads need not be kept.
_ROOM_TO_INSTALL = (
    'export TMPDIR="$HOME/tmp" PIP_NO_CACHE_DIR=1 npm_config_cache="$HOME/tmp/npm"; '
    'mkdir -p "$TMPDIR"; trap \'rm -rf "$TMPDIR"\' EXIT; '
)


class Commands:
    def __init__(self, workspace: Workspace, project: ProjectSettings, *, is_rust: bool) -> None:
        self._hidden = Hidden(project.reveal, workspace.state)
        self._encoding = workspace.settings.tickets.legacy_encoding
        self._readable = [
            Folder(workspace.resolve(path), self._hidden).searched() for path in project.readable
        ]
        self._opening = _LASTING_HOME if project.setup else ""
        self.tools = _rust_toolchain() if is_rust else Packages()
        self._sandbox = Sandbox(workspace.settings.sandbox, self.tools)

    def snapshot(self, root: Path, hidden: Hidden | None = None) -> FolderSnapshot:
        """Without `hidden`, the folder is searched for what to hide."""
        folder = Folder(root, hidden or self._hidden, self._encoding)
        entries = [(path, it) for path, it in walk(folder.root, folder.hidden) if is_kept(it)]
        folder = folder if hidden else folder.searched(entries)
        return FolderSnapshot(folder, {p: it for p, it in entries if not folder.hidden.hides(p)})

    def copy_of(
        self, original: FolderSnapshot, *, for_setup: bool = False
    ) -> AbstractContextManager[WorkingCopy]:
        return WorkingCopy.of(original, replace(self._sandbox, network=for_setup), self._readable)

    def shell(self, copy: WorkingCopy, *, for_setup: bool = False) -> Shell:
        def run(command: str, limits: Limits) -> Finished:
            roomy = replace(  # As a real build needs.
                limits,
                memory_bytes=4 * GIB,
                output_bytes=16 * MIB,
                file_bytes=2 * GIB,
                disk_bytes=10 * GIB,
                processes=512,
            )
            if for_setup:
                command = f"{_ROOM_TO_INSTALL}({command})"
            return copy.shell(self._opening + command, roomy)

        return run


def _rust_toolchain() -> Packages:
    """The account's default one. Rustup's proxies would need its home, which holds tokens."""
    with suppress(OSError, subprocess.SubprocessError):
        rustc = shutil.which("rustc") or Path.home() / ".cargo/bin/rustc"
        asked = subprocess.run(
            [rustc, "--print", "sysroot"], cwd="/", capture_output=True, check=True, timeout=60
        )
        if (root := Path(asked.stdout.decode().strip())).is_absolute():
            return Packages(readable=(root,), programs=(root / "bin",))
    return Packages()
