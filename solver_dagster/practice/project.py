"""The cargo project that `solver start` makes, and finding it again from inside it."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import tomlkit
from pydantic import BaseModel

from solver_dagster.core.config.files import read_text, read_toml, replace_file, validate
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, ToolMissing
from solver_dagster.core.markdown import inline, link
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.core.templates import render
from solver_dagster.judge.prelude import missing_definitions
from solver_dagster.judge.published_tests import render_tests
from solver_dagster.judge.shapes import interface_of
from solver_dagster.languages.rust import syntax
from solver_dagster.languages.rust.banned import find_banned, find_unlisted
from solver_dagster.languages.rust.crate import CrateRules
from solver_dagster.languages.rust.gates.scratch_crate import ScratchCrate
from solver_dagster.languages.rust.gates.tidying import format_module
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems.documents import parse_object
from solver_dagster.problems.interface import Interface, Method
from solver_dagster.problems.problem import Problem

SOURCE = "src/lib.rs"
STATEMENT = "PROBLEM.md"
SEVERAL_ANSWERS = (
    "Several answers can be right, and `cargo test` knows only those of the examples. "
    "`solver judge` with an exam accepts the others."
)

_RECORD = ".solver-problem.json"
_IGNORE = ".gitignore"
_MANIFEST = "Cargo.toml"


class _Record(BaseModel, frozen=True):
    """`workspace` is relative to the project if that lies inside it, so both can move together."""

    workspace: str | None = None
    problem: Problem


@dataclass(frozen=True)
class PracticeProject:
    root: Path
    problem: Problem
    workspace: Path | None

    @property
    def source(self) -> Path:
        return Path(os.path.relpath(self.root / SOURCE))


def find_project(folder: Path) -> PracticeProject | None:
    """The project that `folder` is in, at any depth."""
    root = next((each for each in (folder, *folder.parents) if (each / _RECORD).exists()), None)
    return _read_project(root) if root else None


def problem_of_clone(folder: Path) -> str | None:
    """The id in a project's manifest, since git carries neither its record nor its statement."""
    with suppress(BadInput):
        match read_toml(folder / _MANIFEST):
            case {"package": {"metadata": {"solver": {"problem": str(problem_id)}}}}:
                return problem_id
    return None


def start_project(workspace: Workspace, problem: Problem, folder: Path) -> list[str]:
    """Writes the files that `folder` lacks, and returns their names. No file loses anything."""
    files = _files(workspace, problem)
    there = {name for name in files if os.path.lexists(folder / name)}
    has_record = (folder / _RECORD).exists()
    if started := _read_project(folder).problem.id if has_record else problem_of_clone(folder):
        if started != problem.id:
            raise _occupied(f"{folder} is the project of {started}")
    elif taken := sorted(there - {_IGNORE}):
        raise _occupied(f"{folder} already has {' and '.join(taken)}")
    elif blocking := [path for path in (folder / SOURCE).parents if _is_no_folder(path)]:
        raise _occupied(f"{blocking[0]} is not a folder")
    if problem.from_leetcode and not workspace.settings.repository.publish_statement:
        _hide_statement_from_git(folder, files.pop(_IGNORE))
        if _MANIFEST in there and b"metadata.solver" not in (folder / _MANIFEST).read_bytes():
            _name_problem_in_manifest(folder / _MANIFEST, problem)
    if not has_record:  # It goes first, so that a start that is cut short can be repeated.
        record = _Record(workspace=_way_to(workspace, folder), problem=problem)
        replace_file(folder / _RECORD, record.model_dump_json() + "\n")
    missing = [name for name in files if name not in there]
    for name in missing:
        (folder / name).parent.mkdir(exist_ok=True)
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(files[name])
    return missing


def _hide_statement_from_git(folder: Path, first_lines: str) -> None:
    path = folder / _IGNORE
    if path.is_symlink() or path.is_dir():
        raise _occupied(f"git would not read {path}, which has to hide LeetCode's statement")
    old = path.read_bytes() if path.exists() else b""
    lines = (f"/{name}".encode() for name in (STATEMENT, _RECORD))
    if lacking := [line for line in lines if line not in old.splitlines()]:
        opening = b"\n" * (not old.endswith(b"\n")) if old else first_lines.encode()
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(opening + b"\n".join(lacking) + b"\n")


def _name_problem_in_manifest(path: Path, problem: Problem) -> None:
    """A clone has nothing else that tells which problem it is for."""
    with path.open("a", encoding="utf-8") as file:
        file.write(
            "\n" + tomlkit.dumps({"package": {"metadata": {"solver": {"problem": problem.id}}}})
        )


def starting_source(problem: Problem) -> str:
    """Written from the interface, since `cargo test` runs outside the sandbox. Not formatted."""
    interface = interface_of(problem)
    methods = filter(None, (interface.constructor, *interface.methods))
    declarations = [_declaration(interface, method) for method in methods]
    stub = render(
        "practice/templates/stub.rs.jinja", interface=interface, declarations=declarations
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
    parts = (imports, stub, types, render_tests(problem, []))
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def _declaration(interface: Interface, method: Method) -> str:
    """A design class gets `&mut self`, which LeetCode allows and nearly every solution needs."""
    has_receiver = interface.constructor not in (None, method)
    parameters = ["&mut self"] * has_receiver + [
        # Some of LeetCode's own stubs do not compile, for a parameter named `box`.
        f"{each.name}{'_' * syntax.is_keyword(each.name)}: {each.rust_type}"
        for each in method.parameters
    ]
    returned = f" -> {method.rust_return}" if method.rust_return else ""
    return f"pub fn {method.name}({', '.join(parameters)}){returned}"


def _files(workspace: Workspace, problem: Problem) -> dict[str, str]:
    source, rules = starting_source(problem), CrateRules()
    with suppress(ToolMissing):  # It compiles unformatted too.
        toolchain = Toolchain.find(Sandbox(workspace.settings.sandbox))
        source, _ = format_module(ScratchCrate(toolchain, rules), source)
    number = "" if problem.number is None else f"{problem.number}. "
    facts = [problem.difficulty.capitalize(), problem.url and link("The problem", problem.url)]
    statement = render(
        f"practice/templates/{STATEMENT}.jinja",
        problem=problem,
        title=number + inline(problem.title),
        facts=" · ".join(filter(None, facts)),
        source=SOURCE,
        several_answers=SEVERAL_ANSWERS,
    )
    manifest = render("practice/templates/Cargo.toml.jinja", edition=rules.edition, id=problem.id)
    return {_MANIFEST: manifest, SOURCE: source, STATEMENT: statement, _IGNORE: "/target/\n"}


def _read_project(root: Path) -> PracticeProject:
    path = root / _RECORD
    record = validate(_Record, parse_object(read_text(path), path), origin=path)
    workspace = (root / record.workspace).resolve() if record.workspace else None
    return PracticeProject(root, record.problem, workspace)


def _way_to(workspace: Workspace, folder: Path) -> str | None:
    if not workspace.exists:
        return None
    root, folder = workspace.root.resolve(), folder.resolve()
    return os.path.relpath(root, folder) if folder.is_relative_to(root) else str(root)


def _is_no_folder(path: Path) -> bool:
    return os.path.lexists(path) and not path.is_dir()


def _occupied(why: str) -> BadInput:
    return BadInput(f"{why}, so nothing was written; name another folder", reason="folder_taken")
