import pytest

import solver_dagster
from tests.manual import example
from tests.world import WRONG, days_ago, lamps_id


def test_the_example_in_the_manual(world, monkeypatch, capsys):
    (world.root / "mine.rs").write_text(WRONG)
    monkeypatch.chdir(world.root)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    world.solutions += [WRONG] * 3
    failed = solver_dagster.run_day(days_ago(1))
    assert (failed.outcome, failed.reason) == ("failed", "out_of_attempts")

    exec(example("python", "run_day"), {})

    verdict, counterexample, today, *others = capsys.readouterr().out.splitlines()
    assert (verdict, counterexample) == ("wrong_answer", "[[1, 0, 1]] should give 2, not 3")
    assert today == f"{lamps_id(1)} verified", "a failed problem gets the next day"
    assert others == [f"{days_ago(1)} {failed.detail}"]
    assert "main" not in world.remote.heads()


@pytest.mark.parametrize("day", ["soon", days_ago(-1), days_ago(61)], ids=["word", "late", "early"])
def test_a_day_that_cannot_run_raises(world, day):
    with pytest.raises(solver_dagster.SolverError) as raised:
        solver_dagster.run_day(day, workspace=world.root)
    assert (raised.value.exit_status, world.requests) == (2, [])


def test_a_remote_that_cannot_be_read_is_logged_and_the_ledger_is_shown(world, caplog):
    world.configure(repository={"remote": str(world.root / "missing.git")})
    assert len(solver_dagster.read_status(workspace=world.root)) == 61
    assert "the remote could not be read" in caplog.text
