from itertools import count

import pytest

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.messages import Request, UserMessage
from tests.servers.chat import ChatServer
from tests.servers.gemini import GeminiServer


@pytest.fixture
def gemini(monkeypatch):
    with GeminiServer() as server:
        monkeypatch.setenv("GEMINI_API_KEY", server.key)
        yield server


@pytest.fixture
def chat(monkeypatch):
    with ChatServer() as server:
        monkeypatch.setenv("DEEPSEEK_API_KEY", server.key)
        yield server


class Desk:
    """A workspace with its gateway, and a short way to ask it something new."""

    def __init__(self, root, config, steps):
        (root / "solver.toml").write_text(config)
        self.workspace = Workspace.open(root)
        self.ledger = Ledger.open(self.workspace)
        self.gateway = Gateway(self.workspace, self.ledger)
        self._steps = steps

    def ask(self, *messages, step=None, may_use_reserve=False, **options):
        request = Request("Be brief.", messages or [UserMessage("Hello")], **options)
        step = step or f"step-{next(self._steps)}"
        return self.gateway.ask(
            request, WorkKey("test", "work"), step, may_use_reserve=may_use_reserve
        )


@pytest.fixture
def desk(tmp_path):
    """Opens the test's one workspace with the given `solver.toml`."""
    steps = count(1)
    return lambda config="": Desk(tmp_path, config, steps)
