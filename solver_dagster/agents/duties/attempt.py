"""The model changes a copy of the duty's folder, and the criteria feed at most two repairs."""

import errno
import filecmp
import os
import re
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from solver_dagster.agents.changes.change_set import ChangeSet
from solver_dagster.agents.changes.diff import printable_path
from solver_dagster.agents.changes.snapshot import Statuses, signature
from solver_dagster.agents.changes.spellings import Spellings
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.evaluation import Evaluation
from solver_dagster.agents.duties.permissions import HOLDS_FIXED_FILES, Permissions
from solver_dagster.agents.routines.history import Run
from solver_dagster.agents.routines.prompts import render
from solver_dagster.agents.tools.command import shell_tool
from solver_dagster.agents.tools.files import file_tools
from solver_dagster.agents.tools.folder import MAX_DEPTH, folders_above
from solver_dagster.agents.tools.loop import FINISHED, Agent, Ending
from solver_dagster.agents.tools.tool import AgentTool, Allowance, Arguments, Refused, Stop
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.core.text import short_line
from solver_dagster.core.work.attempts import Attempt, Ruling, attempt

CRITERIA_NOT_MET = "criteria_not_met"
MAX_REPAIRS = 2

Written = dict[str, os.stat_result | None]

_LIMITS = ("step_limit", "time_limit", "output_limit")
_IS_A_TWIN = "looks the same as a name that is there already, so the whole command was undone"


class DutyAttempt:
    """`changes` is brought up to date after each tool call, so a kill loses none of the work."""

    def __init__(
        self, workspace: Workspace, duty: Duty, copy: WorkingCopy, changes: ChangeSet, run: Run
    ) -> None:
        self._duty, self._limits, self._copy = duty.file, workspace.settings.duties, copy
        self._changes, self._run = changes, run
        self._permissions = Permissions(workspace, duty, copy.original)
        run.remarks += [
            f"`protect` has {pattern}, which matches nothing in the folder."
            for pattern in self._permissions.idle_patterns
        ]
        if hidden := ", ".join(sorted(copy.hidden.credentials)):
            names = short_line(printable_path(hidden), 500)
            run.remarks.append(f"Hidden from the model and the checks (`reveal`): {names}")
        self.evaluation = Evaluation(duty.file, self._limits, copy, changes, self._permissions)
        self._spellings = Spellings(copy.original.entries)
        self._files_written: set[str] = set()
        self._scratch: set[str] = set()
        self._differs: dict[tuple[str, object], bool] = {}

    def resume(self, draft: ChangeSet) -> bool:
        """Starts from the whole draft, or from none of it: half of a move would lose a file."""
        if draft.folder == self._changes.folder and draft.fits(self._copy.original):
            self._copy.reset(draft.sources)
            self._take_stock(changed := self._changed(may_touch=False))
            if changed.keys() == self._changes.changes.keys():
                return True
            self._start_afresh()
        self._run.remarks.append(
            f"The draft no longer fits the folder, and is left in {draft.store / 'new'}"
        )
        return False

    @property
    def discarding_tool(self) -> AgentTool[Arguments]:
        def discard(*_: object) -> str:
            self._start_afresh()
            return "Your copy is now as the real folder."

        description = "Drop all that you have changed, and any draft, and start afresh."
        return AgentTool("discard_changes", description, Arguments, discard)

    @property
    def tools(self) -> list[AgentTool[Any]]:
        tools = [*file_tools(self._copy, self._run.remarks), shell_tool(self._copy.shell)]
        return [replace(tool, act=self._guarded(tool)) if tool.writes else tool for tool in tools]

    def converse(self, agent: Agent, briefing: str) -> Ending:
        """It ends as `finished` only if the criteria are met."""

        def propose(made: Sequence[Attempt[Ending, None]]) -> Ending:
            return agent.run(
                render("duty_repair", criteria=self._run.criteria) if made else briefing
            )

        def check(_: int, ending: Ending) -> tuple[Ruling, None]:
            if ending.name != FINISHED:
                return "stop", None
            self._run.criteria = self.evaluation.criteria(self._files_written)
            return "accept" if all(it.met for it in self._run.criteria) else "repair", None

        attempts = attempt(propose, check, limit=1 + MAX_REPAIRS)
        self._run.remarks += self.evaluation.remarks
        ending = attempts.last.proposal
        could_not_repair = len(attempts.made) > 1 and ending.name in _LIMITS
        if attempts.ending != "out_of_attempts" and not could_not_repair:
            return ending
        faults = [criterion.detail for criterion in self._run.criteria if not criterion.met]
        return Ending(CRITERIA_NOT_MET, "\n".join([*faults, *[ending.text] * could_not_repair]))

    def remark_on_scratch(self) -> None:
        if self._scratch:
            self._run.remarks.append(f"Scratch files were dropped: {_listed(self._scratch)}.")

    def _start_afresh(self) -> None:
        self._copy.reset({})
        self._capture({})
        self._files_written.clear()
        self._scratch.clear()
        self._differs.clear()

    def _guarded(self, tool: AgentTool[Any]) -> Callable[[Any, Allowance], str]:
        def act(given: Any, allowance: Allowance) -> str:
            if tool.name != "run":
                path = "/".join(self._copy.parts(given.path))
                if why := self._permissions.why_refused(path):
                    raise Refused(f"{given.path} {why}")
            result = tool.act(given, allowance)
            may_touch = tool.name == "run" and bool(re.search(r"\btouch\s", given.command))
            hints = self._spellings.hints_for(given.command) if tool.name == "run" else []
            with _readable():
                told = self._take_stock(self._changed(may_touch))
            return "\n".join(filter(None, [result, *told, *hints]))

        return act

    def _take_stock(self, changed: Written) -> list[str]:
        """Stores the allowed changes and puts back the others. Returns what the model is told."""
        twins = self._spellings.twins_among(changed)
        scratch = {it: new for it, new in self._scratch_among(changed).items() if it not in twins}
        changed = {path: new for path, new in changed.items() if path not in scratch}
        reasons = {it: self._permissions.why_taken_back(it, new) for it, new in changed.items()}
        reasons |= dict.fromkeys(twins, _IS_A_TWIN)
        refused = {path for path, why in reasons.items() if why}
        for path, place in self._moved_to_nowhere(changed, scratch, refused).items():
            reasons[path] = f"would be lost, since it was moved to {place}, which is not kept"
            refused.add(path)
        refused = _with_their_kin(refused, changed, self._copy.original.entries)
        if twins or HOLDS_FIXED_FILES in reasons.values():
            # Nothing is kept, since part of a folder must not move without the rest.
            self._files_written -= changed.keys() - self._changes.changes.keys()
            scratch = {path: new for path, new in scratch.items() if path in self._scratch}
        else:
            self._capture({path: new for path, new in changed.items() if path not in refused})
        told = []
        if refused:
            scratch = self._put_back_all_but(scratch, refused)
            faults = [f"{path} {reasons[path]}" for path in sorted(refused) if reasons[path]]
            told = [f"A command's changes were taken back: {short_line('; '.join(faults), 500)}."]
            self._run.remarks += [remark for remark in told if remark not in self._run.remarks]
        files = {path for path, new in scratch.items() if not _is_folder(new)}
        if news := files - self._scratch:
            told.append(f"Scratch, which is dropped when the run ends: {_listed(news)}.")
        self._scratch = files
        return told

    def _moved_to_nowhere(
        self, changed: Written, scratch: Written, refused: set[str]
    ) -> dict[str, str]:
        """The deleted files whose content is now only in places that will not reach the folder."""
        by_size = defaultdict(list)
        for path, new in (changed | scratch).items():
            if new and stat.S_ISREG(new.st_mode) and new.st_size:
                by_size[new.st_size].append(path)
        found, original = {}, self._copy.original
        for path in (path for path, new in changed.items() if new is None and path not in refused):
            was = original.folder.root / path
            places = by_size[original.entries[path].st_size] if path in original.entries else []
            if any(it in scratch or it in refused for it in places) and was.is_file():
                copies = [
                    it for it in places if filecmp.cmp(was, self._copy.root / it, shallow=False)
                ]
                if copies and all(it in scratch or it in refused for it in copies):
                    found[path] = copies[0]
        return found

    def _scratch_among(self, changed: Written) -> Written:
        """A new folder is no scratch if an allowed file is in it."""
        is_scratch = self._permissions.is_scratch
        found = {
            it: new for it, new in changed.items() if is_scratch(it, is_folder=_is_folder(new))
        }
        for path in changed.keys() - found:
            for folder in folders_above(path):
                found.pop(folder, None)
        return found

    def _put_back_all_but(self, scratch: Written, refused: set[str]) -> Written:
        """Resets the copy to the stored changes. Returns the scratch that still has a place."""
        entries = self._copy.original.entries
        files = {path for path in refused & entries.keys() if not _is_folder(entries[path])}
        scratch = {it: new for it, new in scratch.items() if files.isdisjoint(folders_above(it))}
        with temporary_scratch() as store:
            (kept := ChangeSet(store, self._changes.folder)).capture(self._copy, scratch)
            self._copy.reset(kept.sources | self._changes.sources)
        return scratch

    def _changed(self, may_touch: bool) -> Written:
        """A new time with the old text is a write, unless `touch` may have set it."""
        changed, before = {}, self._copy.original.entries
        for path, new in self._copy.written().items():
            old, key = before.get(path), (path, signature(new))
            if key not in self._differs:
                self._differs[key] = self._copy.differs(path)
                is_file = new and stat.S_ISREG(new.st_mode)
                is_newer = new and not (old and old.st_mtime_ns == new.st_mtime_ns)
                if is_file and is_newer and (self._differs[key] or not may_touch):
                    self._files_written.add(path)
            if self._differs[key]:
                changed[path] = new
        return changed

    def _capture(self, changed: Written) -> None:
        before, limits = self._copy.original.entries, self._limits
        statuses = [*changed.values(), *map(before.get, changed)]
        size = sum(status.st_size for status in statuses if status and stat.S_ISREG(status.st_mode))
        if size > limits.max_changed_bytes or len(changed) > limits.max_folder_files:
            raise Stop(
                "change_too_large",
                f"The old and new versions take {size:,} bytes (`max_changed_bytes`) in "
                f"{len(changed):,} files (`max_folder_files`).",
            )
        if deep := [path for path in changed if path.count("/") > MAX_DEPTH and path not in before]:
            path = short_line(printable_path(deep[0]), 100)
            raise Stop("unreadable_change", f"{path} is more than {MAX_DEPTH} folders deep.")
        self._changes.capture(self._copy, changed)


def _is_folder(status: os.stat_result | None) -> bool:
    return status is not None and stat.S_ISDIR(status.st_mode)


def _listed(paths: set[str], most: int = 50) -> str:
    more = f" and {len(paths) - most:,} more" if len(paths) > most else ""
    return short_line(printable_path(", ".join(sorted(paths)[:most])), 2000) + more


def _with_their_kin(refused: set[str], changed: Written, before: Statuses) -> set[str]:
    """What is put back needs the folders above it, and leaves no room for files below it."""

    def above(path: str) -> set[str]:
        return set(folders_above(path))

    restored = refused & before.keys()
    restored |= {folder for path in restored for folder in above(path) if folder in changed}
    replaced = {path for path in restored if not stat.S_ISDIR(before[path].st_mode)}
    refused = refused | restored | {path for path in changed if above(path) & replaced}
    needed = {folder for path in changed.keys() - refused for folder in above(path)}
    return restored | (refused - needed)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENAMETOOLONG, errno.EACCES):
            raise
        text = f"What the run changed cannot be read: {error.strerror}."
        raise Stop("unreadable_change", text) from error
