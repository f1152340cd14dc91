"""A worker that could not do its share says why, and does not start."""

import pytest

pytestmark = pytest.mark.cluster


def refusal(world):
    result = world.solver("worker")
    assert result.stdout == ""
    return result.status, result.stderr


def test_a_ledger_of_its_own(world):
    status, message = refusal(world)
    assert status == 2
    assert "[ledger] needs `url_env`" in message


def test_a_remote_of_its_own(shared_world):
    shared_world.configure(repository={"remote": "solutions.git"})
    status, message = refusal(shared_world)
    assert status == 2
    assert "is this worker's own" in message


def test_the_bundled_instance_settings(shared_world):
    (shared_world.root / "dagster.yaml").unlink()
    status, message = refusal(shared_world)
    assert status == 2
    assert "must send days to workers" in message


def test_no_address_for_redis(shared_world, monkeypatch):
    monkeypatch.delenv("SOLVER_REDIS_URL")
    status, message = refusal(shared_world)
    assert status == 2
    assert "SOLVER_REDIS_URL" in message
    assert message.count("\n") == 1


def test_redis_is_down(shared_world):
    status, message = refusal(shared_world)
    assert status == 3
    assert "the broker at redis://" in message
    assert "a-long-password" not in message


def test_a_wrong_password_for_postgres(shared_world, postgres, database):
    shared_world.env["SOLVER_DATABASE_URL"] = postgres.url(database, "a-wrong-password")
    status, message = refusal(shared_world)
    assert status == 3
    assert "password authentication failed" in message
    assert "a-wrong-password" not in message


def test_an_address_that_names_no_driver(shared_world, postgres, database):
    shared_world.env["SOLVER_DATABASE_URL"] = postgres.url(database).replace("+psycopg2", "")
    status, message = refusal(shared_world)
    assert status == 2
    assert "postgresql+psycopg2://" in message
