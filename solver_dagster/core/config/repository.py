"""Where work is delivered."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from solver_dagster.core.config.section import Address, Choice, Section, Text

LOCAL_REMOTE = "solutions.git"


def _check_remote(remote: str) -> str:
    if remote.startswith("-") or not remote.isprintable() or re.match(r"\w+::", remote):
        raise ValueError("must be a git address or a path, such as git@github.com:me/project.git")
    if re.match(r"(?i)\w+://([^/@]*:[^/@]*|gh[a-z]_\w+|github_pat_\w+)@", remote):
        raise ValueError("must not hold a password or token; set GITHUB_TOKEN instead")
    return remote


def _check_branch(name: str) -> str:
    parts = name.split("/")
    if ".." in name or not all(re.fullmatch(r"\w[\w.+-]*(?<!\.)(?<!\.lock)", p) for p in parts):
        raise ValueError("must be a branch name, such as main")
    return name


def _check_repo(name: str) -> str:
    if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", name, re.ASCII):
        raise ValueError("must be a GitHub repository as owner/name")
    return name


RemoteAddress = Annotated[Text, AfterValidator(_check_remote)]
BranchName = Annotated[str, AfterValidator(_check_branch)]
GitHubRepo = Annotated[str, AfterValidator(_check_repo)]


class RepositorySettings(Section):
    remote: RemoteAddress = LOCAL_REMOTE
    branch: BranchName | None = None
    language: Choice[Literal["rust", "python", "cpp", "java"]] = "rust"
    delivery: Choice[Literal["push", "pull_request", "dry_run"]] = "push"
    publish_statement: bool = False
    timeout_seconds: float = Field(default=120, gt=0, le=3600)
    author_name: Text = Field(default="solver-dagster", pattern=r"^[^<>\x00-\x1f]+$")
    author_email: Text = Field(default="solver-dagster@localhost", pattern=r"^[^<>\s\x00]+$")


class GitHubSettings(Section):
    repo: GitHubRepo | None = None
    api_url: Address = "https://api.github.com"
    timeout_seconds: float = Field(default=30, gt=0, le=3600)
    retries: int = Field(default=2, ge=0, le=10)
    retry_pause_seconds: float = Field(default=1, ge=0)
