import tomllib

import pytest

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
    """`world`, set up as the docs say, on an empty database. Redis is left to the test."""
    world.configure(**tomllib.loads(example("cluster", "[ledger]")))
    (world.root / "dagster.yaml").write_text(example("cluster", "run_launcher:"))
    monkeypatch.setenv("SOLVER_DATABASE_URL", postgres.url(database))
    return world
