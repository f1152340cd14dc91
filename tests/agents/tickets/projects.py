"""A repository that is checked out as for a ticket, with no service around it."""

from contextlib import contextmanager

from solver_dagster.agents.tickets.checkout import ProjectCheckout
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.git.repository import GitRepository
from tests.cli_runner import configure
from tests.remotes import BareRemote
from tests.requirements import require_tool


@contextmanager
def checkout_of(folder, files, *, modes=None, submodule=None, limits=None, **project):
    require_tool("bwrap")
    remote = BareRemote(folder / "shop.git")
    head = remote.commit(files, modes=modes)
    if submodule:
        stream = "commit refs/heads/main\ncommitter A <a@example.invalid> 1 +0000\ndata 0\n"
        stream += f"from {head}\nM 160000 {head} {submodule}\n"
        remote.git("fast-import", "--quiet", stdin=stream.encode())
    (folder / "solver.toml").touch()
    project = {"remote": str(remote.path), "paths": ["**"]} | project
    configure(folder, tickets={"projects": {"ENG": project}, **(limits or {})})
    workspace = Workspace.open(folder)
    repository = GitRepository(workspace, str(remote.path))
    head = repository.fetch()["main"]
    with ProjectCheckout.open(workspace, "ENG", repository, "main", head) as checkout:
        yield checkout
