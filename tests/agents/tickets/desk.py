"""A workspace, a small repository with a failing test, and the four services around them."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.agents.tickets.flow import run_ticket
from solver_dagster.agents.tickets.queue import poll_tickets
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.agenda import Agenda
from tests.cli_runner import configure, solver
from tests.servers.chat import ChatServer, call
from tests.servers.github import GitHubServer
from tests.servers.jev import JevServer
from tests.servers.jira import JiraServer

KEY = "ENG-7"
BRANCH = "solver/ticket/10001"

BROKEN = "def total(prices):\n    return sum(prices[1:])\n"
MENDED = "def total(prices):\n    return sum(prices)\n"
FILES = {
    "src/basket.py": BROKEN,
    "test_basket.py": "from src.basket import total\n\nassert total([2, 3]) == 5, total([2, 3])\n",
    ".github/workflows/ci.yml": "on: push\n",
    ".gitignore": "*.log\n",
}


def write(content, path="src/basket.py"):
    return call("write_file", path=path, content=content)


NO_TEST = call("no_test", reason="test_basket.py already fails for this.")
MEND = (NO_TEST, write(MENDED), "The first price was left out.")


def mend(asked):
    """A responder that gives the replies of `MEND`, however often each is asked for."""
    return NO_TEST if "no_test" in asked.tools else MEND[1 + bool(asked.tool_results)]


@dataclass
class Desk:
    root: Path
    jira: JiraServer
    github: GitHubServer
    jev: JevServer
    model: ChatServer

    @property
    def remote(self):
        return self.github.remote

    @property
    def workspace(self):
        return Workspace.open(self.root)

    @property
    def comments(self):
        return self.jira.comments_by_the_product(KEY)

    @property
    def inbox(self):
        return [item.question for item in Ledger.open(self.workspace).inbox.waiting()]

    def configure(self, **tables):
        configure(self.root, **tables)

    def configure_project(self, **keys):
        project = {
            "remote": str(self.remote.path),
            "repo": self.github.repo,
            "paths": ["src/"],
            "checks": ["python3 -S test_basket.py"],
        }
        self.configure(tickets={"projects": {"ENG": project | keys}})

    def solver(self, *arguments):
        return solver(*arguments, workspace=self.root)

    def take(self, key=KEY):
        """What `solver ticket run` does inside its Dagster run, which is slow to set up."""
        return run_ticket(self.workspace, key)

    def lose_the_ledger(self):
        shutil.rmtree(self.root / ".solver")

    def assert_delivered_once(self):
        assert set(self.remote.heads()) == {"main", BRANCH}
        assert len(self.remote.subjects(f"main..{BRANCH}")) == 1
        assert self.remote.read("src/basket.py", BRANCH) == MENDED
        assert (len(self.github.pulls), len(self.comments)) == (1, 1)

    def assert_nothing_delivered(self):
        assert (set(self.remote.heads()), self.github.pulls) == ({"main"}, [])


def due_tickets(workspace):
    polled = poll_tickets(workspace)
    return [item.record for item in Agenda(Ledger.open(workspace)).due(polled)]
