import pytest

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger


@pytest.fixture
def ledger(tmp_path):
    return Ledger.open(Workspace.at(tmp_path))
