import shutil
import tomllib

import pytest

from tests.daemon import free_port
from tests.manual import example
from tests.servers.postgres import postgres_server


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def shared_world(world, postgres, database, monkeypatch):
    """`world`, set up as the docs say, on an empty database. No Redis is at its address."""
    shutil.rmtree(world.workspace.state)  # A `world` comes with a history in SQLite.
    world.configure(**tomllib.loads(example("cluster", "[ledger]")))
    (world.root / "dagster.yaml").write_text(example("cluster", "run_launcher:"))
    monkeypatch.setenv("SOLVER_DATABASE_URL", postgres.url(database))
    monkeypatch.setenv("SOLVER_REDIS_URL", f"redis://:a-long-password@127.0.0.1:{free_port()}/0")
    return world
