import pytest

from solver_dagster.languages.rust.crate import CrateRules
from solver_dagster.languages.rust.gates.scratch_crate import ScratchCrate
from solver_dagster.languages.rust.toolchain import Toolchain
from tests.judge.judges import RUST, judge_with
from tests.requirements import require_tool


@pytest.fixture(scope="session")
def toolchain():
    require_tool("bwrap")
    return Toolchain.find(RUST.sandbox)


@pytest.fixture(scope="session")
def judge(toolchain):
    return judge_with()


@pytest.fixture
def crate(toolchain):
    return ScratchCrate(toolchain, CrateRules())
