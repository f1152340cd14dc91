"""Rust, as the rest of the product sees it."""

from pathlib import Path

from solver_dagster.core.config.checks import SonarSettings
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.language import Gates, Language, Reader
from solver_dagster.languages.rust.code import RustCode
from solver_dagster.languages.rust.compiler import RustCompiler
from solver_dagster.languages.rust.driver_build import Driver
from solver_dagster.languages.rust.gates import sonar
from solver_dagster.languages.rust.gates.gates import RustGates
from solver_dagster.languages.rust.project import CargoProject
from solver_dagster.languages.rust.repository import CrateFiles, rules_of
from solver_dagster.languages.rust.toolchain import Toolchain


class Rust(Language):
    name = "rust"
    title = "Rust"
    suffix = ".rs"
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

    def check_tools(self) -> str:
        toolchain = Toolchain.find(self.sandbox)
        toolchain.check_complete()
        Driver.of(toolchain)
        return f"{toolchain.version}, with rustfmt, Clippy and the coverage tools"

    def gates(self, read: Reader) -> Gates:
        return RustGates(self.sandbox, rules_of(read), self._quality, self._rust_version)

    def sonar_gate(
        self,
        settings: SonarSettings,
        project: Path,
        module_path: str,
        lcov: str,
        lint_report: str,
        header_lines: int,
    ) -> Gate:
        return sonar.run_gate(settings, project, module_path, lcov, lint_report, header_lines)

    def sonar_status(self, settings: SonarSettings) -> str:
        return sonar.latest_status(settings)
