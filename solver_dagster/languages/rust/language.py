"""Rust, as the rest of the product sees it."""

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.languages.language import Gates, Language, Reader, Sonar
from solver_dagster.languages.rust.code import RustCode
from solver_dagster.languages.rust.compiler import RustCompiler
from solver_dagster.languages.rust.driver_build import Driver
from solver_dagster.languages.rust.gates.gates import RustGates
from solver_dagster.languages.rust.project import CargoProject
from solver_dagster.languages.rust.repository import CrateFiles, rules_of
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems.problem import Problem


class Rust(Language):
    name = "rust"
    title = "Rust"
    suffix = ".rs"
    leetcode_slug = "rust"
    source_field = "rust_source"
    time_factor = 1
    test_command = "cargo test"
    install_commands = (
        "rustup toolchain install stable --profile default --component llvm-tools",
        "rustup default stable",
    )

    def __init__(self, settings: Settings) -> None:
        self._quality, self._rust_version = settings.quality, settings.leetcode.rust_version
        self.sandbox = Sandbox(settings.sandbox)
        self.code = RustCode()
        self.compiler = RustCompiler(self.sandbox)
        self.repository = CrateFiles()
        self.project = CargoProject(self.sandbox)

    @property
    def sonar(self) -> Sonar:
        from solver_dagster.languages.rust.gates import sonar  # It loads an HTTP client.

        class Server:
            gate = staticmethod(sonar.run_gate)
            status = staticmethod(sonar.latest_status)

        return Server()

    def stub(self, problem: Problem) -> str:
        return problem.stub

    def check_tools(self) -> str:
        toolchain = Toolchain.find(self.sandbox)
        toolchain.check_complete()
        Driver.of(toolchain)
        return f"{toolchain.version}, with rustfmt, Clippy and the coverage tools"

    def gates(self, read: Reader) -> Gates:
        return RustGates(self.sandbox, rules_of(read), self._quality, self._rust_version)
