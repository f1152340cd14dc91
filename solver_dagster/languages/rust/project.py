"""A practice project as a cargo package."""

from contextlib import suppress
from pathlib import Path

import tomlkit

from solver_dagster.core.config.files import read_toml
from solver_dagster.core.errors import BadInput, ToolMissing
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.core.templates import render
from solver_dagster.languages.language import ProjectFiles
from solver_dagster.languages.published_tests import PublishedTests
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.banned import find_banned, find_unlisted
from solver_dagster.languages.rust.crate import CrateRules
from solver_dagster.languages.rust.gates.scratch_crate import ScratchCrate
from solver_dagster.languages.rust.gates.tidying import format_module
from solver_dagster.languages.rust.prelude import missing_definitions
from solver_dagster.languages.rust.published_tests import render_tests
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems.interface import Interface, Method
from solver_dagster.problems.problem import Problem, interface_of


class CargoProject(ProjectFiles):
    source = "src/lib.rs"
    manifest = "Cargo.toml"
    ignored = "/target/\n"

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    def files(self, problem: Problem, tests: PublishedTests) -> dict[str, str]:
        source, rules = starting_source(problem, tests), CrateRules()
        with suppress(ToolMissing):  # It compiles unformatted too.
            source, _ = format_module(ScratchCrate(Toolchain.find(self._sandbox), rules), source)
        manifest = render(
            "languages/rust/templates/Cargo.toml.jinja", edition=rules.edition, id=problem.id
        )
        return {self.manifest: manifest, self.source: source}

    def named_problem(self, folder: Path) -> str | None:
        with suppress(BadInput):
            match read_toml(folder / self.manifest):
                case {"package": {"metadata": {"solver": {"problem": str(problem_id)}}}}:
                    return problem_id
        return None

    def name_problem(self, folder: Path, problem_id: str) -> None:
        path = folder / self.manifest
        if b"metadata.solver" not in path.read_bytes():
            table = tomlkit.dumps({"package": {"metadata": {"solver": {"problem": problem_id}}}})
            with path.open("a", encoding="utf-8") as file:
                file.write(f"\n{table}")


def starting_source(problem: Problem, tests: PublishedTests) -> str:
    """Written from the interface, since `cargo test` runs outside the sandbox. Not formatted."""
    interface = interface_of(problem)
    methods = filter(None, (interface.constructor, *interface.methods))
    declarations = [_declaration(interface, method) for method in methods]
    stub = render(
        "languages/rust/templates/stub.rs.jinja", interface=interface, declarations=declarations
    )
    if faults := find_banned(stub) + find_unlisted(stub):
        raise BadInput(
            f"the stub of {problem.id} is more than a signature: {faults[0]}",
            reason="unsupported_problem",
        )
    # The place to write in comes first, below the imports alone.
    definitions = missing_definitions(problem, stub)
    imports, _, types = definitions.partition("\n\n")
    if not imports.startswith("use "):
        imports, types = "", definitions
    parts = (imports, stub, types, render_tests(problem, tests))
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def _declaration(interface: Interface, method: Method) -> str:
    """A design class gets `&mut self`, which LeetCode allows and nearly every solution needs."""
    has_receiver = interface.constructor not in (None, method)
    parameters = ["&mut self"] * has_receiver + [
        # Some of LeetCode's own stubs do not compile, for a parameter named `box`.
        f"{each.name}{'_' * grammar.is_keyword(each.name)}: {each.rust_type}"
        for each in method.parameters
    ]
    returned = f" -> {method.rust_return}" if method.rust_return else ""
    return f"pub fn {method.name}({', '.join(parameters)}){returned}"
