"""A ticket's one branch and its draft pull request."""

from contextlib import AbstractContextManager

from solver_dagster.agents.tickets.checkout import ProjectCheckout, base_branch
from solver_dagster.agents.tickets.rules import HandOff
from solver_dagster.agents.tickets.ticket import Ticket
from solver_dagster.core import markdown
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import ConfigError
from solver_dagster.core.git.checkout import Changed
from solver_dagster.core.git.github import GitHub, PullRequest, current
from solver_dagster.core.git.repository import BRANCH_PREFIX, GitRepository, Heads, Push


class TicketBranch:
    """Each revision adds a commit, which names it, so the remote shows what has been pushed."""

    def __init__(self, workspace: Workspace, ticket: Ticket) -> None:
        project = workspace.settings.tickets.projects[ticket.project]
        self._workspace, self._project = workspace, ticket.project
        self._name = f"{BRANCH_PREFIX}ticket/{ticket.id}"
        self._title = markdown.title(f"{ticket.key}: {ticket.summary}")
        self._trailer = f"Ticket-Revision: {ticket.id} {ticket.revision}"
        self._git = GitRepository(workspace, project.remote)
        repo = project.repo or self._git.remote.repo
        if repo is None:
            raise ConfigError(
                f'set repo = "owner/name" under [tickets.projects.{ticket.project}]; its remote '
                "does not name a GitHub repository"
            )
        self._github = GitHub(workspace.settings.github, repo)
        self._pulls = self._github.pull_requests(self._name)

        heads = self._git.fetch()
        self._base = base_branch(self._git, heads, project.branch)
        self._base_head = heads[self._base]
        self._head = heads.get(self._name)

    @property
    def exists(self) -> bool:
        return self._head is not None

    def pull_request(self) -> PullRequest | None:
        """The one that already describes this revision, whatever has become of it."""
        return next((pull for pull in self._pulls if self._trailer in (pull.body or "")), None)

    def has_this_revision(self) -> bool:
        return self._head is not None and self._git.mentions(self._head, self._trailer)

    def start(self, earlier: str | None) -> str:
        """The commit to work from. An attempt that is resumed keeps the `earlier` one."""
        if self._head and (pull := current(self._pulls, self._head)) and pull.state != "open":
            self._git.delete_branch(self._name, self._head)  # GitHub keeps its commits.
            self._head = None
        if earlier is None:
            return self._head or self._base_head
        if earlier != self._head and (
            self._head or not self._git.contains(self._base_head, earlier)
        ):
            raise _moved()
        return earlier

    def checkout(self, commit: str) -> AbstractContextManager[ProjectCheckout]:
        return ProjectCheckout.open(self._workspace, self._project, self._git, self._base, commit)

    def diff(self) -> str:
        return self._git.diff(self._base_head, self._head) if self._head else ""

    def push(self, start: str, changed: Changed) -> None:
        def plan(heads: Heads) -> Push | None:
            head = heads.get(self._name)
            if head and self._git.mentions(head, self._trailer):
                return None
            if head != self._head:  # The checks did not run on what someone has pushed since.
                raise _moved()
            message = f"{self._title}\n\n{self._trailer}"
            return Push(self._name, self._git.commit(start, changed, message))

        pushed = self._git.deliver(plan)
        self._head = pushed.commit if pushed else self._git.fetch().get(self._name)

    def propose(self, body: str) -> PullRequest:
        """Open the pull request, or bring the one that is open up to date."""
        body = f"{body}\n\n{self._trailer}"
        pull = self._github.ensure_pull_request(
            self._name, str(self._head), base=self._base, title=self._title, body=body, draft=True
        )
        if pull.state == "open" and self._trailer not in (pull.body or ""):
            self._github.update(pull.number, title=self._title, body=body)
        return pull


def _moved() -> HandOff:
    return HandOff(
        "Someone changed the branch during the attempt, so its checks no longer hold.",
        reason="branch_moved",
    )
