import pytest

from solver_dagster.core.config.checks import SandboxSettings
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.languages.rust.crate import CrateRules
from solver_dagster.languages.rust.gates.scratch_crate import ScratchCrate
from solver_dagster.languages.rust.toolchain import Toolchain


@pytest.fixture
def crate():
    return ScratchCrate(Toolchain.find(Sandbox(SandboxSettings())), CrateRules())
