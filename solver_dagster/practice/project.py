"""The project that `solver start` makes, and finding it again from inside it."""

import os
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from solver_dagster.core.config.files import read_text, replace_file, validate
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.markdown import inline, link
from solver_dagster.core.templates import render
from solver_dagster.judge.published_tests import published_tests
from solver_dagster.languages.language import Language
from solver_dagster.languages.registry import every_language, language_named
from solver_dagster.problems.documents import parse_object
from solver_dagster.problems.problem import Problem

STATEMENT = "PROBLEM.md"

_RECORD = ".solver-problem.json"
_IGNORE = ".gitignore"


class _Record(BaseModel, frozen=True):
    """`workspace` is relative to the project if that lies inside it, so both can move together."""

    workspace: str | None = None
    language: str = "rust"
    problem: Problem


@dataclass(frozen=True)
class PracticeProject:
    root: Path
    problem: Problem
    workspace: Path | None
    language: str

    def source(self, language: Language) -> Path:
        return Path(os.path.relpath(self.root / language.project.source))


def find_project(folder: Path) -> PracticeProject | None:
    """The project that `folder` is in, at any depth."""
    root = next((each for each in (folder, *folder.parents) if (each / _RECORD).exists()), None)
    return _read_project(root) if root else None


def language_in(folder: Path, settings: Settings) -> Language | None:
    """That of the project in `folder`, which may be a clone that has no record."""
    if (folder / _RECORD).exists():
        return language_named(_read_project(folder).language, settings)
    languages = every_language(settings)
    return next((each for each in languages if each.project.named_problem(folder)), None)


def start_project(
    workspace: Workspace, problem: Problem, folder: Path, language: Language
) -> list[str]:
    """Writes the files that `folder` lacks, and returns their names. No file loses anything."""
    if (earlier := language_in(folder, workspace.settings)) and earlier.name != language.name:
        raise _occupied(f"{folder} is a project in {earlier.title}")
    files, own = _files(language, problem), language.project
    there = {name for name in files if os.path.lexists(folder / name)}
    has_record = (folder / _RECORD).exists()
    if started := _read_project(folder).problem.id if has_record else own.named_problem(folder):
        if started != problem.id:
            raise _occupied(f"{folder} is the project of {started}")
    elif taken := sorted(there - {_IGNORE}):
        raise _occupied(f"{folder} already has {' and '.join(taken)}")
    elif blocking := [path for path in (folder / own.source).parents if _is_no_folder(path)]:
        raise _occupied(f"{blocking[0]} is not a folder")
    if problem.from_leetcode and not workspace.settings.repository.publish_statement:
        _hide_statement_from_git(folder, files.pop(_IGNORE))
        if own.manifest in there:  # A clone has nothing else that tells which problem it is for.
            own.name_problem(folder, problem.id)
    if not has_record:  # It goes first, so that a start that is cut short can be repeated.
        record = _Record(
            workspace=_way_to(workspace, folder), language=language.name, problem=problem
        )
        _write_record(folder, record)
    missing = [name for name in files if name not in there]
    for name in missing:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(files[name])
    return missing


def keep_stubs(root: Path, problem: Problem) -> None:
    """Adds them to the project's record, if the project is this problem's."""
    if (record := _read_record(root)).problem.id == problem.id:
        completed = record.problem.model_copy(update={"stubs": problem.stubs})
        _write_record(root, record.model_copy(update={"problem": completed}))


def several_answers_note(language: Language) -> str:
    return (
        f"Several answers can be right, and `{language.test_command}` knows only those of the "
        "examples. `solver judge` with an exam accepts the others."
    )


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


def _files(language: Language, problem: Problem) -> dict[str, str]:
    files = language.project.files(problem, published_tests(problem, largest=language.largest))
    number = "" if problem.number is None else f"{problem.number}. "
    facts = [problem.difficulty.capitalize(), problem.url and link("The problem", problem.url)]
    statement = render(
        f"practice/templates/{STATEMENT}.jinja",
        problem=problem,
        title=number + inline(problem.title),
        facts=" · ".join(filter(None, facts)),
        tags=inline(", ".join(problem.tags)),
        source=language.project.source,
        test_command=language.test_command,
        several_answers=several_answers_note(language),
    )
    return files | {STATEMENT: statement, _IGNORE: language.project.ignored}


def _write_record(root: Path, record: _Record) -> None:
    text = record.model_dump_json(exclude={"problem": {"found_examples"}})  # They can be huge.
    replace_file(root / _RECORD, text + "\n")


def _read_record(root: Path) -> _Record:
    path = root / _RECORD
    return validate(_Record, parse_object(read_text(path), path), origin=path)


def _read_project(root: Path) -> PracticeProject:
    record = _read_record(root)
    workspace = (root / record.workspace).resolve() if record.workspace else None
    return PracticeProject(root, record.problem, workspace, record.language)


def _way_to(workspace: Workspace, folder: Path) -> str | None:
    if not workspace.exists:
        return None
    root, folder = workspace.root.resolve(), folder.resolve()
    return os.path.relpath(root, folder) if folder.is_relative_to(root) else str(root)


def _is_no_folder(path: Path) -> bool:
    return os.path.lexists(path) and not path.is_dir()


def _occupied(why: str) -> BadInput:
    return BadInput(f"{why}, so nothing was written; name another folder", reason="folder_taken")
