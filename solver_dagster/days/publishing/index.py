"""The files that list the solutions. Each function adds what is missing and keeps the rest."""

import re
from collections.abc import Iterable, Sequence

from solver_dagster.core.git.tree import Tree
from solver_dagster.days.publishing import layout, scaffold
from solver_dagster.days.publishing.editing import Block, Edit, append, edit
from solver_dagster.days.publishing.progress import Entry
from solver_dagster.days.publishing.publication import Skipped
from solver_dagster.days.publishing.published import PublishedProblem
from solver_dagster.days.publishing.snapshot import Snapshot
from solver_dagster.days.publishing.table import Table
from solver_dagster.languages.rust import syntax

BEGIN = "<!-- BEGIN SOLVED PROBLEMS: this block is rewritten at each publication -->"
END = "<!-- END SOLVED PROBLEMS -->"

_PLAIN_DECLARATION = re.compile(r'^(?:#\[path = "\w+\.rs"\]\n)?pub mod (\w+);$', re.MULTILINE)
_BLOCK = Block(BEGIN, END)


def crate_changes(snapshot: Snapshot, new_ids: Iterable[str] = ()) -> dict[str, str]:
    """What the crate needs to build every module that this product published."""
    missing = scaffold.missing_files(snapshot.tree)
    ids = sorted(snapshot.with_evidence.union(new_ids))
    edits: dict[str, Edit] = {
        scaffold.LIBRARY: _with_problems_module,
        layout.MODULE_INDEX: lambda text: _with_modules(text, ids),
    }
    return missing | edit(snapshot.tree, edits, missing)


def record_changes(
    snapshot: Snapshot, new: Sequence[Entry] = (), skipped: Iterable[Skipped] = ()
) -> dict[str, str]:
    """The progress file and the tables, with `new` and whatever they lack."""
    added = snapshot.progress.filled_in([*snapshot.unindexed, *new])
    progress = snapshot.progress.with_entries(added, skipped)
    entries = _entries(snapshot) | added
    published = {entry["id"] for entry in new}
    table = Table(entries, snapshot.modules | published, snapshot.pages | published)
    # A publication leaves the other ranges alone, so its cost does not grow with the repository.
    return _records(snapshot.tree, progress, table, stale=added if new else entries)


def description_changes(
    snapshot: Snapshot, described: Sequence[PublishedProblem]
) -> dict[str, str]:
    """The progress file and the tables, once each of `described` has its page."""
    changed = snapshot.progress.filled_in(snapshot.unindexed)
    recorded = snapshot.progress.completed | changed
    for problem in described:
        if (old := recorded.get(problem.id)) and old != old | problem.facts:
            changed[problem.id] = old | problem.facts
    entries = _entries(snapshot) | changed
    table = Table(entries, snapshot.modules, snapshot.pages | {each.id for each in described})
    return _records(snapshot.tree, snapshot.progress.with_entries(changed), table, stale=entries)


def _entries(snapshot: Snapshot) -> dict[str, Entry]:
    return {name: {} for name in snapshot.modules} | snapshot.progress.completed


def _records(
    tree: Tree, progress: str | None, table: Table, stale: Iterable[str]
) -> dict[str, str]:
    readmes = (name for name in tree.names_in("", "") if name.lower() == "readme.md")
    readme = min(readmes, default="README.md")
    edits: dict[str, Edit] = {
        layout.PROGRESS: lambda text: progress or text,
        readme: _BLOCK.filling(readme, table.for_readme(), heading="## Solved problems"),
    }
    stored = tree.names_in(layout.TABLES, ".md")
    for path, rows in table.ranges(holding=stale, stored=stored).items():
        edits[path] = _BLOCK.filling(path, rows)
    return edit(tree, edits, {readme: "# Solutions\n"})


def _declared(source: str) -> set[str]:
    """The names of the modules that a file declares, without a leading `_` or `r#`."""
    names = []
    if "/*" not in source:  # Parsing thousands of plain declarations would slow each day.
        names, source = _PLAIN_DECLARATION.findall(source), _PLAIN_DECLARATION.sub("", source)
    items = (item for item in syntax.parse(source).children if item.type == "mod_item")
    names += [syntax.text(item.child_by_field_name("name")) for item in items]
    return {name.removeprefix("r#").removeprefix("_") for name in names}


def _with_problems_module(source: str) -> str:
    return append(source, [] if "problems" in _declared(source) else ["pub mod problems;"])


def _with_modules(source: str, ids: list[str]) -> str:
    declared = _declared(source)
    stems = (stem for stem in map(layout.module_stem, ids) if stem not in declared)
    return append(source, [_declaration(stem) for stem in stems])


def _declaration(stem: str) -> str:
    if stem[0].isalpha() and not syntax.is_keyword(stem):
        return f"pub mod {stem};"
    return f'#[path = "{stem}.rs"]\npub mod _{stem};'
