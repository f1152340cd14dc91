"""What can be known to stop a scheduled task before it is sent."""

import os
import shlex

from solver_dagster.agents.routines.ids import real_folder
from solver_dagster.agents.tasks.manifest import Task, manifest_error
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.providers import find_provider


def why_unsendable(workspace: Workspace, ledger: Ledger, task: Task) -> BadInput | None:
    named, example = task.manifest.model, workspace.settings.model.name
    if not named:
        return manifest_error(
            f'{task.path} names no model; add a line such as model = "{example}"', "no_model"
        )
    model = workspace.settings.automations.model_for(named)
    if find_provider(workspace.settings, model) is None:
        return manifest_error(
            f"{task.path}: no provider in solver.toml serves the model {model}; add one, or "
            f'map the name under [automations.models]: "{named}" = "{example}"',
            "model_not_served",
        )
    unreadable = unreadable_folders(workspace, ledger, task)
    if unreadable and unreadable.keys() == set(task.manifest.cwds):
        message = f"it can read none of its `cwds`. {' '.join(unreadable.values())}"
        return BadInput(message, reason="cwds_unreadable")
    return None


def unreadable_folders(workspace: Workspace, ledger: Ledger, task: Task) -> dict[str, str]:
    """A sentence on each of its `cwds` that it cannot read."""
    reasons = {cwd: _why_unreadable(workspace, ledger, cwd) for cwd in task.manifest.cwds}
    return {cwd: f"Cannot read {cwd}: {why}." for cwd, why in reasons.items() if why}


def _why_unreadable(workspace: Workspace, ledger: Ledger, cwd: str) -> str | None:
    if not cwd.strip() or "\0" in cwd or not os.path.isdir(real_folder(workspace, cwd)):  # noqa: PTH112
        return "there is no such folder on this machine"
    folder = real_folder(workspace, cwd)
    if not ledger.folders.allows(folder):
        return f"it is not allowed; `solver allow {shlex.quote(str(folder))}` allows it"
    return None if os.access(folder, os.R_OK | os.X_OK) else "this account may not read it"
