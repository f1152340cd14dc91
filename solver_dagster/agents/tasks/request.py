"""What a scheduled task sends, and to which model. A dry run shows exactly this."""

import os
import re
from dataclasses import dataclass

from solver_dagster.agents.routines.history import History
from solver_dagster.agents.routines.ids import real_folder
from solver_dagster.agents.routines.prompts import local_time, render
from solver_dagster.agents.tasks import journal
from solver_dagster.agents.tasks.manifest import Task
from solver_dagster.agents.tasks.readiness import unreadable_folders, why_unsendable
from solver_dagster.agents.tools.documents import text_file
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.hidden import Hidden, notice_of
from solver_dagster.agents.tools.stand_ins import with_histories
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.core.config.secrets import hide_own_secrets
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.messages import Request
from solver_dagster.core.text import decode

MEMORY_CHARACTERS = 8000


@dataclass(frozen=True)
class Plan:
    request: Request
    """Without the manifest's prompt, which is its first message."""
    readable: list[Folder]
    remarks: list[str]
    """What it cannot read and why, and an encoding that was assumed."""
    fault: BadInput | None
    """Why it cannot be sent. Few of Codex's manifests name a model that is served as they are."""


def plan(workspace: Workspace, ledger: Ledger, task: Task) -> Plan:
    manifest = task.manifest
    model = workspace.settings.automations.model_for(manifest.model)
    unreadable = unreadable_folders(workspace, ledger, task)
    folders = [
        _folder(workspace, cwd) for cwd in dict.fromkeys(manifest.cwds) if cwd not in unreadable
    ]
    readable, without_history = with_histories(folders, ledger.folders.allows)
    hidden = {str(folder.root / path) for folder in readable for path in folder.hidden.credentials}
    last_run = History(ledger, task.work).progress.finished_at
    wants_memory = journal.JOURNAL_NAME in manifest.prompt.lower()
    memory, assumption = _memory(workspace, task) if wants_memory else (None, "")
    system = render(
        "automation_system",
        id=task.id,
        manifest=manifest,
        now=local_time(workspace),
        last_run=last_run and local_time(workspace, last_run),
        memory=memory,
        fence="`" * max([3, *(len(run) + 1 for run in re.findall("`+", memory or ""))]),
        readable=[folder.root for folder in readable],
        hidden="\n".join(filter(None, [notice_of(hidden), *without_history])),
        unreadable=list(unreadable),
    )
    request = Request(
        system,
        (),
        model=model or None,
        request_id=f"automation-{task.id}",
        topic=f"automations/{task.id}",
        effort=manifest.reasoning_effort.lower() or None,
    )
    remarks, fault = list(unreadable.values()), why_unsendable(workspace, ledger, task)
    return Plan(request, readable, [*remarks, *without_history, *filter(None, [assumption])], fault)


def _folder(workspace: Workspace, cwd: str) -> Folder:
    settings = workspace.settings.automations
    hidden = Hidden(settings.reveal, workspace.state)
    return Folder(real_folder(workspace, cwd), hidden, settings.legacy_encoding).searched()


def _memory(workspace: Workspace, task: Task) -> tuple[str, str]:
    """The journal's end, and the encoding that was assumed for it, if one was.

    No link leads out of its folder, which may come from someone else's repository.
    """
    encoding = workspace.settings.automations.legacy_encoding
    folder = Folder(task.path.parent, legacy_encoding=encoding)
    try:
        text, assumption = _journal_text(folder)
    except Refused as refusal:
        is_there = os.path.lexists(folder.root / journal.JOURNAL_NAME)
        return f"[It cannot be read: {refusal}.]" if is_there else "", ""
    if len(text := hide_own_secrets(text).strip()) > MEMORY_CHARACTERS:
        latest = text[-MEMORY_CHARACTERS:]
        text = "[What came before is left out.]\n" + (latest.partition("\n")[2] or latest)
    return (assumption and f"[{assumption}]\n") + text, assumption


def _journal_text(folder: Folder) -> tuple[str, str]:
    """Many programs append to it, so it may be vast, or hold stray bytes. Its end still counts."""
    try:
        file = text_file(folder, journal.JOURNAL_NAME)
    except Refused:
        _, size = folder.read(journal.JOURNAL_NAME, 0, 0)
        end, _ = folder.read(journal.JOURNAL_NAME, max(size - journal.READ_BYTES, 0), size)
        return decode(end).replace("\0", ""), ""
    return file.text, file.assumption
