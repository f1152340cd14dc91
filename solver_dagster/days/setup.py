"""Making a workspace."""

from pathlib import Path
from tempfile import TemporaryDirectory

import tzlocal

from solver_dagster.core import clock
from solver_dagster.core.config.cron import portable
from solver_dagster.core.config.files import replace_file, validate
from solver_dagster.core.config.repository import LOCAL_REMOTE, RepositorySettings
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import CONFIG_NAME, Workspace
from solver_dagster.core.errors import BadInput, ConfigError
from solver_dagster.core.git.git import TOKEN_VARIABLE
from solver_dagster.core.git.github import ACTIONS_SETTING
from solver_dagster.core.git.remote import Remote
from solver_dagster.core.models.providers import find_provider
from solver_dagster.core.templates import render
from solver_dagster.days.publishing.repository import SolutionsRepository
from solver_dagster.days.publishing.survey import Survey
from solver_dagster.days.recovery import read_remote
from solver_dagster.days.services import Services
from solver_dagster.languages.registry import language_named, language_of

WORKFLOW = Path(".github/workflows/solver.yml")

_OPTIONAL_SECRETS = ("TYPESAFE_API_KEY", "SONAR_TOKEN")


def create_workspace(root: Path, remote: str | None, language: str = "rust") -> Survey:
    """Looks at the remote first, so that one that cannot be used leaves nothing behind."""
    if (root / CONFIG_NAME).exists():
        raise BadInput(f"{root} already has a {CONFIG_NAME}; edit that file to change it")
    chosen = language_named(language, Settings())
    address, sonar = _look_at(remote, chosen.name)
    adopted = sonar if chosen.sonar else {}
    replace_file(root / CONFIG_NAME, _settings_text(address, chosen.name, adopted))
    services = Services(Workspace.open(root))
    read_remote(services)
    return services.snapshot.survey()


def write_workflow(workspace: Workspace) -> Path:
    path = workspace.root / WORKFLOW
    text = _workflow_text(workspace.settings)
    if path.exists() and path.read_text(errors="replace") != text:
        raise BadInput(f"{path} exists and differs; move it away to have it written again")
    replace_file(path, text)
    return path


def is_reachable_from_actions(workspace: Workspace) -> bool:
    return Remote.of(workspace, workspace.settings.repository.remote).takes_token


def _workflow_text(settings: Settings) -> str:
    cron = portable(settings.schedule.cron)
    if not cron.is_exact:
        raise ConfigError(
            f'GitHub\'s scheduler has no way to say "{settings.schedule.cron}"; give [schedule] '
            "cron plain days of the month or plain weekdays"
        )
    serving = (find_provider(settings, model) for model in settings.model.chain)
    providers = [each for each in serving if each and each.kind != "replay"]
    keys = [each.key_variable for each in providers if each.needs_key or each.settings.key_env]
    named = filter(None, (*keys, settings.webhook.url_env, settings.ledger.url_env))
    secrets = [name for name in dict.fromkeys(named) if name != TOKEN_VARIABLE]
    if reserved := [name for name in secrets if name.startswith("GITHUB_")]:
        raise ConfigError(
            f"GitHub allows no secret named {reserved[0]}; rename it in {CONFIG_NAME}"
        )
    optional = (*(each.key_variable for each in providers), *_OPTIONAL_SECRETS)
    return render(
        "days/templates/workflow.yml.jinja",
        language=language_of(settings),
        cron=cron.line,
        secrets=secrets,
        optional_secrets=sorted(set(optional) - {*secrets, TOKEN_VARIABLE}),
        ledger=settings.ledger.url_env,
        setting=ACTIONS_SETTING if settings.repository.delivery == "pull_request" else None,
    )


def _look_at(remote: str | None, language: str) -> tuple[str, dict[str, str]]:
    """The address to write and the Sonar settings to adopt, seen from a throwaway workspace."""
    address = LOCAL_REMOTE
    if remote is not None:  # A path is relative to where the user is, not to the new workspace.
        typed = validate(RepositorySettings, {"remote": remote}, origin="--remote").remote
        address = Remote.of(Workspace(Path.cwd(), Settings()), typed).address
    with TemporaryDirectory(prefix="solver-init-") as folder:
        repository = RepositorySettings.model_validate({"remote": address, "language": language})
        visitor = Workspace(Path(folder), Settings(repository=repository))
        return address, SolutionsRepository(visitor).fetch().survey().sonar


def _settings_text(remote: str, language: str, sonar: dict[str, str]) -> str:
    return render(
        "days/templates/solver.toml.jinja",
        start=clock.today(),
        timezone=_machine_zone(),
        remote=remote,
        language=language,
        model=Settings().model,
        sonar=sonar if "project_key" in sonar else {},
    )


def _machine_zone() -> str:
    try:
        return tzlocal.get_localzone_name() or "UTC"
    except LookupError:  # `TZ` holds a rule such as `EST5` and not a name.
        return "UTC"
