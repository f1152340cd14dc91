"""Holds the manual to the product: its settings, its commands, and all that it points to."""

import re
import tomllib
from datetime import timedelta
from typing import get_args, get_origin

from pydantic import BaseModel

from solver_dagster.core.config.duration import parse_duration
from solver_dagster.core.config.settings import Settings
from tests.compatibility import surface
from tests.manual import PROJECT

PACKAGE, DOCS = PROJECT / "solver_dagster", PROJECT / "docs"
PAGES = [PROJECT / "README.md", *sorted(DOCS.glob("*.md"))]
CODE, FLAG = re.compile(r"`([^`]+)`"), re.compile(r"(?<![\w-])--[a-z-]+")


def rows(page, first_heading):
    """The cells of each row in the page's tables that have this heading over their first column."""
    pattern = rf"(?m)^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)"
    lines = "".join(re.findall(pattern, (DOCS / page).read_text())).splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def defaults_of(model, path=""):
    for name, field in model.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        tables = [it for it in kinds if isinstance(it, type) and issubclass(it, BaseModel)]
        if tables:
            each = "NAME." if get_origin(field.annotation) is dict else ""
            yield from defaults_of(tables[0], f"{path}{name}.{each}")
        elif field.is_required():
            yield path + name, "required"
        else:
            default = field.get_default(call_default_factory=True)
            yield path + name, "none" if default in (None, (), {}) else default


def shown_defaults():
    """A row in bold names the tables of the keys below it. A default in code is TOML."""
    tables = []
    for keys, defaults, _ in rows("settings.md", "Key"):
        if keys.startswith("**"):
            tables = [name.strip("[]") for name in CODE.findall(keys)]
            continue
        values = [
            word or tomllib.loads(f"value = {code}")["value"]
            for code, word in re.findall(r"`([^`]+)`|(\w+)", defaults)
        ]
        for key, value in zip(CODE.findall(keys), values, strict=True):
            yield from ((f"{table}.{key}", value) for table in tables)


def test_the_table_of_settings_has_each_key_once_with_its_default():
    actual, shown = dict(defaults_of(Settings)), list(shown_defaults())
    assert sorted(key for key, _ in shown) == sorted(actual)
    for key, value in shown:
        default = actual[key]
        read = parse_duration(value) if isinstance(default, timedelta) else value
        assert read == (list(default) if isinstance(default, tuple | dict) else default), key


def test_the_page_of_commands_has_each_command_with_its_flags():
    commands = surface.commands()
    actual = {
        name: set(FLAG.findall(" ".join(words)))
        for name, words in commands.items()
        if not any(other.startswith(f"{name} ") for other in commands)
    }
    shown = {}
    for usages, meaning in rows("commands.md", "Command"):
        aliases = re.findall(r"`(--[a-z-]+)` also works", meaning)
        for usage in CODE.findall(usages):
            name = re.match(r"[a-z][a-z-]*( [a-z]+)?", usage)[0]
            shown[f"solver {name}"] = {*FLAG.findall(usage), *aliases}
    assert shown == actual
    assert set(commands["solver"]) <= set(FLAG.findall((DOCS / "commands.md").read_text()))


def test_each_command_and_flag_that_the_docs_show_is_there():
    commands, faults = surface.commands(), []
    text = "\n".join(page.read_text() for page in PAGES)
    shown = re.findall(r"(?m)(?:^(?:\$ )?|`)(solver [a-z][^`#|\n]*)", text)
    for line in shown:
        words = line.split()
        command = " ".join(words[:3]) if " ".join(words[:3]) in commands else " ".join(words[:2])
        taken = {word.rstrip("!") for word in (*commands.get(command, ()), *commands["solver"])}
        flags = set(FLAG.findall(line)) - {"--help"}
        faults += [line] if command not in commands or flags - taken else []
    assert (len(shown) > 100, faults) == (True, [])


def test_each_file_that_the_developers_page_names_is_there():
    named = re.findall(r"`(\w+/[\w/]+(?:\.py|/))`", (DOCS / "development.md").read_text())
    assert len(named) > 20
    assert [it for it in named if not ((PACKAGE / it).exists() or (PROJECT / it).exists())] == []


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"\]\([^)]*\)", "", prose(page)))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(origin, target):
    name, _, anchor = target.partition("#")
    path = origin.parent / name if name else origin
    return path.exists() and (not anchor or anchor in anchors(path))


def test_each_link_leads_to_a_file_and_a_heading():
    links = [
        (page, target)
        for page in (*PAGES, PROJECT / "CHANGELOG.md", *PROJECT.glob("examples/*/README.md"))
        for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    ]
    broken = [f"{page.name}: {to}" for page, to in links if not leads_somewhere(page, to)]
    assert (len(links) > 100, broken) == (True, [])


def test_each_page_that_a_message_or_a_comment_names_is_there():
    folders = (PACKAGE, *(PROJECT / name for name in ("benchmarks", "examples", "scripts")))
    files = [*PAGES, *(PROJECT / name for name in ("CHANGELOG.md", "Makefile", "pyproject.toml"))]
    files += [it for folder in folders for it in folder.rglob("*.*") if it.suffix != ".pyc"]
    mention = re.compile(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?(?!/)")
    named = [
        (file, page)
        for file in files
        if file.is_file()
        for page in mention.findall(file.read_text(errors="replace"))
    ]
    missing = [f"{file}: {page}" for file, page in named if not leads_somewhere(PAGES[0], page)]
    assert (len(named) > 10, missing) == (True, [])
