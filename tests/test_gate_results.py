"""The tests' own shortcut must never hand one solution the result of another."""

import pytest

from solver_dagster.days.services import Services
from solver_dagster.problems import samples
from tests.world import LAMPS, RIGHT, WRONG


def verify(world, source):
    return Services(world.workspace).verifier.verify(samples.problem(LAMPS), source, suite=None)


@pytest.fixture
def cannot_compile(monkeypatch):
    def refuse(*_, **__):
        raise RuntimeError("the gates ran")

    return lambda: monkeypatch.setattr("solver_dagster.core.sandbox.Sandbox.run", refuse)


def test_a_result_is_reused_only_for_the_same_source_and_settings(world, cannot_compile):
    first = verify(world, RIGHT)
    cannot_compile()
    assert verify(world, RIGHT) == first
    with pytest.raises(RuntimeError, match="the gates ran"):
        verify(world, WRONG)
    world.configure(quality={"min_coverage": 12})
    with pytest.raises(RuntimeError, match="the gates ran"):
        verify(world, RIGHT)


@pytest.mark.fresh_gates
def test_a_test_of_the_gates_reuses_nothing(world, cannot_compile):
    verify(world, WRONG)
    cannot_compile()
    with pytest.raises(RuntimeError, match="the gates ran"):
        verify(world, WRONG)
