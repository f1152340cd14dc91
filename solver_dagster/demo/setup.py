"""The demo's workspace."""

import logging
from datetime import timedelta
from pathlib import Path

from solver_dagster.core import clock
from solver_dagster.core.config.checks import SandboxSettings
from solver_dagster.core.config.files import replace_file
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import CONFIG_NAME, Workspace
from solver_dagster.core.errors import BadInput, ToolMissing
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.days.queue import enqueue
from solver_dagster.days.services import Services
from solver_dagster.demo.week import WEEK
from solver_dagster.languages.registry import language_named
from solver_dagster.problems import samples

_SETTINGS = """\
# The demo: no key, no network. Its model replies are replayed from replies/.

[schedule]
start = {start}

[repository]
language = "{language}"

[leetcode]
source = "queue"

[model]
provider = "replay"

[sandbox]
enabled = {sandboxed}
"""

logger = logging.getLogger(__name__)


def prepare(root: Path, language_name: str | None = None) -> Workspace:
    """A demo that is already in `root` is kept, and goes on where it stopped."""
    config = root / CONFIG_NAME
    if not config.exists():
        sandbox = _sandbox_settings()
        language = language_named(language_name or "rust", Settings(sandbox=sandbox))
        language.check_tools()
        start = clock.today() - timedelta(days=len(WEEK) - 1)
        sandboxed = str(sandbox.enabled).lower()
        text = _SETTINGS.format(start=start, language=language.name, sandboxed=sandboxed)
        replace_file(config, text)
    workspace = Workspace.open(root)
    if workspace.settings.model.provider != "replay":
        raise BadInput(f"{root} is a workspace of your own; give the demo another folder")
    services = Services(workspace)
    language = services.language
    if language_name and language_named(language_name, workspace.settings).name != language.name:
        raise BadInput(f"{root} holds a demo in {language.title}; give this one another folder")
    for day in WEEK:
        day.write_replies(workspace.resolve(workspace.settings.model.replies), language.suffix)
    problems = [samples.problem(day.slug) for day in WEEK]
    enqueue(services, [each for each in problems if not services.ledger.backlog.get(each.id)])
    return workspace


def _sandbox_settings() -> SandboxSettings:
    """The bundled replies are known to be harmless, so the demo alone can do without."""
    try:
        Sandbox(SandboxSettings()).probe()
    except ToolMissing as error:
        logger.warning("The demo will run without the sandbox, which a live model needs: %s", error)
        return SandboxSettings(enabled=False)
    return SandboxSettings()
