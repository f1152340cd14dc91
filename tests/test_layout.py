"""What the docs and the design say of the code, and no import contract can hold."""

import re

from tests.compatibility import surface
from tests.manual import PROJECT

PACKAGE = PROJECT / "solver_dagster"
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def test_only_work_writes_a_works_row():
    writers = {
        str(path.relative_to(PACKAGE))
        for path in PACKAGE.rglob("*.py")
        if re.search(r"\.work\.(record|update)\(", path.read_text())
    }
    assert writers == {"core/work/item.py"}


def test_each_file_that_the_developers_page_names_is_there():
    named = re.findall(r"`(\w+/[\w/]+\.py)`", (PROJECT / "docs/development.md").read_text())
    assert len(named) > 20
    assert [it for it in named if not ((PACKAGE / it).exists() or (PROJECT / it).exists())] == []


def test_each_command_and_flag_that_the_docs_show_is_there():
    commands, faults = surface.commands(), []
    text = "\n".join(page.read_text() for page in PAGES)
    shown = re.findall(r"(?m)(?:^(?:\$ )?|`)(solver [a-z][^`#|\n]*)", text)
    for line in shown:
        words = line.split()
        command = " ".join(words[:3]) if " ".join(words[:3]) in commands else " ".join(words[:2])
        taken = {word.rstrip("!") for word in (*commands.get(command, ()), *commands["solver"])}
        flags = set(re.findall(r"(?<![\w-])--[a-z-]+", line)) - {"--help"}
        faults += [line] if command not in commands or flags - taken else []
    assert (len(shown) > 100, faults) == (True, [])


def test_each_file_that_the_docs_link_to_is_there():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    ]
    assert (len(links) > 100, [link for link in links if not link.exists()]) == (True, [])
