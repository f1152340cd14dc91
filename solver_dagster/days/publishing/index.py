"""The files that list the solutions. Each function adds what is missing and keeps the rest."""

from collections.abc import Iterable, Sequence

from solver_dagster.core.git.tree import Tree
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.editing import Block, Edit, edit
from solver_dagster.days.publishing.progress import Entry
from solver_dagster.days.publishing.publication import Skipped
from solver_dagster.days.publishing.published import PublishedProblem
from solver_dagster.days.publishing.snapshot import Snapshot
from solver_dagster.days.publishing.table import Table

BEGIN = "<!-- BEGIN SOLVED PROBLEMS: this block is rewritten at each publication -->"
END = "<!-- END SOLVED PROBLEMS -->"

_BLOCK = Block(BEGIN, END)


def build_changes(snapshot: Snapshot, new_ids: Iterable[str] = ()) -> dict[str, str]:
    """What the repository needs to build every module that this product published."""
    files = snapshot.language.repository
    missing = files.missing_files(snapshot.tree)
    edits = files.index_edits(sorted(snapshot.with_evidence.union(new_ids)))
    return missing | edit(snapshot.tree, edits, missing)


def record_changes(
    snapshot: Snapshot, new: Sequence[Entry] = (), skipped: Iterable[Skipped] = ()
) -> dict[str, str]:
    """The progress file and the tables, with `new` and whatever they lack."""
    added = snapshot.progress.filled_in([*snapshot.unindexed, *new])
    progress = snapshot.progress.with_entries(added, skipped)
    entries = _entries(snapshot) | added
    published = {entry["id"] for entry in new}
    table = Table(
        snapshot.language, entries, snapshot.modules | published, snapshot.pages | published
    )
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
    pages = snapshot.pages | {each.id for each in described}
    table = Table(snapshot.language, entries, snapshot.modules, pages)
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
