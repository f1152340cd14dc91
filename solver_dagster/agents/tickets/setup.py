"""Running a project's `setup`, and keeping what it makes until that is out of date."""

import errno
import hashlib
import logging
import os
import re
import shutil
import stat
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from solver_dagster.agents.changes.checks import CheckResult, run_checks
from solver_dagster.agents.changes.snapshot import copy_entry, status_of
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.tickets.commands import Commands
from solver_dagster.agents.tools.folder import walk
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.git.checkout import Checkout
from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.core.text import shorten

KEPT_FOR = timedelta(days=7)  # Dependencies that are not pinned move on.

log = logging.getLogger(__name__)


class SetupFailed(BadInput):
    reason = "setup_failed"

    def __init__(self, project: str, result: CheckResult) -> None:
        super().__init__(
            f"`setup` under [tickets.projects.{project}] failed, so no model was asked. Correct "
            f"it, and try it with `solver ticket check {project}`.\n{shorten(str(result), 2000)}"
        )


class _Made(BaseModel):
    at: datetime
    read: list[str]
    """The tracked files that the commands read."""
    basis: str


class Setup:
    """The new files are kept. What the commands do to tracked files is not."""

    def __init__(self, workspace: Workspace, project: str, commands: Commands) -> None:
        self._name, self._commands = project, commands
        self._settings = workspace.settings
        self._project = self._settings.tickets.projects[project]
        self._folder = workspace.state / "setup" / project
        self._record, self._files = self._folder / "made.json", self._folder / "files"

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / "lock"):
            yield

    def is_current(self, base: Checkout) -> bool:
        try:
            made = _Made.model_validate_json(self._record.read_bytes())
        except (FileNotFoundError, ValidationError):
            return False
        is_young = timedelta(0) <= clock.now() - made.at < KEPT_FOR
        return is_young and self._files.is_dir() and made.basis == self._basis(base, made.read)

    def run(self, base: Checkout) -> None:
        self._record.unlink(missing_ok=True)
        with self._commands.copy_of(self._commands.snapshot(base.root), for_setup=True) as copy:
            copy.may_be_an_overlay = False  # There, `cp` leaves no trace of what it has read.
            watched = copy.reset_watching({}, base.versions if _is_copying_noticed() else ())
            log.info("Running `setup` for %s", self._name)
            shell = self._commands.shell(copy, for_setup=True)
            last = run_checks(self._project.setup, shell, self._settings.tickets.max_setup_time)[-1]
            if not last.passed:
                raise SetupFailed(self._name, last)
            read = sorted(filter(str.isprintable, base.versions.keys() - copy.unread(watched)))
            self._keep(copy)
        made = _Made(at=clock.now(), read=read, basis=self._basis(base, read))
        self._record.write_text(made.model_dump_json())

    def add_to(self, checkout: Checkout) -> set[str]:
        """Returns the outermost files and folders that it added. Tracked files take precedence."""
        added: set[str] = set()
        folders, own_folders = {""}, set()
        for path, status in walk(self._files, None):
            parent, target = path.rpartition("/")[0], checkout.root / path
            if parent not in folders:
                continue
            if (present := status_of(target)) is None:
                _share(self._files / path, target)
                added.update([path] * (parent not in own_folders))
                own_folders.add(path)
            if stat.S_ISDIR(status.st_mode) and stat.S_ISDIR((present or status).st_mode):
                folders.add(path)
        checkout.exclude("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) for path in sorted(added))
        return added

    def _keep(self, copy: WorkingCopy) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._files)
        self._files.mkdir()
        for path, status in copy.written().items():
            if status and path not in copy.original.entries and not copy.hidden.hides(path):
                (self._files / path).parent.mkdir(parents=True, exist_ok=True)
                _share(copy.root / path, self._files / path)

    def _basis(self, base: Checkout, read: list[str]) -> str:
        """A command can also depend on which files exist, without reading them."""
        settings = self._project.model_dump(include={"setup", "remote", "readable", "reveal"})
        files = [ascii(sorted(base.versions)), [base.versions.get(path) for path in read]]
        facts = [settings, self._settings.sandbox.enabled, self._commands.tools, files]
        return hashlib.sha256(to_json(facts)).hexdigest()


def _is_copying_noticed() -> bool:
    """A file system that clones files does not mark them as read."""
    with temporary_scratch() as scratch:
        (source := scratch / "source").write_text("Content")
        os.utime(source, (0, 1))
        subprocess.run(["cp", source, scratch / "copy"], check=False)
        return source.stat().st_atime != 0


def _share(source: Path, target: Path) -> None:
    """A hard link where there can be one. Commands get a working copy, so none writes to it."""
    try:
        if stat.S_ISREG(source.lstat().st_mode):
            os.link(source, target)
            return
    except OSError as error:
        if error.errno == errno.EEXIST:
            raise
    copy_entry(source, target)
