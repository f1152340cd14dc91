"""Where work is delivered."""

from typing import Literal

from solver_dagster.config.section import Address, Choice, Section, Text

LOCAL_REMOTE = "solutions.git"


class RepositorySettings(Section):
    remote: Text = LOCAL_REMOTE
    branch: Text = "main"
    delivery: Choice[Literal["push", "pull_request", "dry_run"]] = "push"


class GitHubSettings(Section):
    repo: str | None = None
    api_url: Address = "https://api.github.com"
