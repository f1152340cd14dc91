from functools import partial

import dagster as dg
import pytest

from tests.user_assets.runs import Project


@pytest.fixture
def project(office, monkeypatch):
    """Makes definitions of some assets. The office is their default workspace."""
    monkeypatch.setenv("SOLVER_WORKSPACE", str(office.root))
    with dg.DagsterInstance.ephemeral() as instance:
        yield partial(Project, instance)
