"""The address of a git remote, and what it says about where the repository is hosted."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from solver_dagster.core.config.workspace import Workspace

_SCP_FORM = re.compile(r"(?:[^/@]+@)?(?P<host>[^/:]+):(?!//)(?P<path>.*)")


@dataclass(frozen=True)
class Remote:
    address: str
    github_origin: str
    """The scheme and host of the GitHub that the workspace uses, which alone gets the token."""

    @classmethod
    def of(cls, workspace: Workspace, address: str) -> Self:
        if "://" not in address and not _SCP_FORM.fullmatch(address):
            address = str(workspace.resolve(address))
        api = urlsplit(workspace.settings.github.api_url)
        host = api.netloc.lower()
        # github.com has its API on a host of its own; Enterprise Server has it under /api/v3.
        site = host if api.path.strip("/") else host.removeprefix("api.")
        return cls(address, f"{api.scheme}://{site}")

    @property
    def folder(self) -> Path | None:
        return Path(self.address) if self.address.startswith("/") else None

    @property
    def takes_token(self) -> bool:
        parts = urlsplit(self.address)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}" == self.github_origin

    @property
    def repo(self) -> str | None:
        """`owner/name`, if the address has that form."""
        scp = _SCP_FORM.fullmatch(self.address)
        path = (scp["path"] if scp else urlsplit(self.address).path).strip("/").removesuffix(".git")
        return path if not self.folder and re.fullmatch(r"[\w-]+/[\w.-]+", path) else None

    def commit_url(self, commit: str) -> str | None:
        """The commit's page, if the remote is on the workspace's GitHub."""
        scp = _SCP_FORM.fullmatch(self.address)
        host = scp["host"].lower() if scp else urlsplit(self.address).hostname
        if self.repo and host == urlsplit(self.github_origin).hostname:
            return f"{self.github_origin}/{self.repo}/commit/{commit}"
        return None
