import pytest

from tests.agents.tickets.desk import FILES, KEY, Desk
from tests.requirements import require_tool
from tests.servers import github as github_server
from tests.servers import jira as jira_server
from tests.servers.chat import ChatServer
from tests.servers.jev import JevServer


@pytest.fixture
def jira(monkeypatch):
    monkeypatch.setenv("JIRA_API_TOKEN", jira_server.TOKEN)
    with jira_server.JiraServer() as server:
        server.add(KEY, "The total is too low", "A basket of 2 and 3 should cost 5.")
        yield server


@pytest.fixture
def desk(tmp_path, jira, monkeypatch):
    require_tool("bwrap")
    with (
        github_server.GitHubServer(tmp_path / "shop.git", repo="me/shop") as github,
        JevServer() as jev,
        ChatServer() as model,
    ):
        github.remote.commit(FILES)
        secrets = {"GITHUB_TOKEN": github_server.TOKEN} | jev.environment | model.environment
        for name, value in secrets.items():
            monkeypatch.setenv(name, value)
        desk = Desk(tmp_path / "workspace", jira, github, jev, model)
        desk.root.mkdir()
        (desk.root / "solver.toml").write_text(model.config + jev.config)
        quick = {"retry_pause_seconds": 0}
        desk.configure(
            schedule={"start": "2999-01-01"},
            github={"api_url": github.url, **quick},
            jira={
                "base_url": jira.url,
                "email": jira_server.EMAIL,
                "jql": "project = ENG",
                **quick,
            },
        )
        desk.configure_project()
        yield desk
