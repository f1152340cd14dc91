"""The files that list the solutions. Each function adds what is missing and keeps the rest."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set

from solver_dagster.delivery.text import inline
from solver_dagster.delivery.tree import Tree
from solver_dagster.rust import syntax
from solver_dagster.solutions import layout, scaffold
from solver_dagster.solutions.progress import Entry
from solver_dagster.solutions.publication import Skipped
from solver_dagster.solutions.snapshot import Snapshot

BEGIN = "<!-- BEGIN SOLVED PROBLEMS: this block is rewritten at each publication -->"
END = "<!-- END SOLVED PROBLEMS -->"

_BOM = "\ufeff"
_RESERVED = """
    abstract as async await become box break const continue crate do dyn else enum extern false
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return
    self static struct super trait true try type typeof unsafe unsized use virtual where while yield
"""


def crate_changes(snapshot: Snapshot, new_ids: Iterable[str] = ()) -> dict[str, str]:
    """What the crate needs to build every module that this product published."""
    missing = scaffold.missing_files(snapshot.tree)
    ids = sorted(snapshot.with_evidence.union(new_ids))
    edits: dict[str, Callable[[str], str]] = {
        scaffold.LIBRARY: _with_problems_module,
        layout.MODULE_INDEX: lambda text: _with_modules(text, ids),
    }
    return missing | _edit(snapshot.tree, edits, missing)


def record_changes(
    snapshot: Snapshot, new: Sequence[Entry] = (), skipped: Iterable[Skipped] = ()
) -> dict[str, str]:
    """The progress file and the README, with `new` and whatever they lack."""
    added = [*snapshot.unindexed, *new]
    progress = snapshot.progress.adding(added, skipped)
    entries: dict[str, Entry] = (
        {name: {} for name in snapshot.modules}
        | snapshot.progress.completed
        | {entry["id"]: entry for entry in added}
    )
    table = _table(entries, snapshot.modules.union(entry["id"] for entry in new))
    readme = next(
        (path for path in snapshot.tree.paths if path.lower() == "readme.md"), "README.md"
    )
    edits: dict[str, Callable[[str], str]] = {
        layout.PROGRESS: lambda text: progress or text,
        readme: lambda text: _with_block(readme, text, table),
    }
    return _edit(snapshot.tree, edits, {readme: "# Solutions\n"})


def _edit(
    tree: Tree, edits: Mapping[str, Callable[[str], str]], defaults: Mapping[str, str]
) -> dict[str, str]:
    """The files that `edits` change, each with the byte-order mark and line endings it had."""
    stored = tree.texts(edits)
    changes = {}
    for path, edit in edits.items():
        old = stored.get(path, defaults.get(path, ""))
        plain = old.removeprefix(_BOM).replace("\r\n", "\n")
        if (new := edit(plain)) != plain:
            ending = "\r\n" if old.partition("\n")[0].endswith("\r") else "\n"
            changes[path] = _BOM * old.startswith(_BOM) + new.replace("\n", ending)
    return changes


def _append(text: str, paragraphs: list[str]) -> str:
    """Each goes after a blank line, which also keeps rustfmt from sorting declarations."""
    if not paragraphs:
        return text
    return "\n\n".join(filter(None, [text.rstrip("\n"), *paragraphs])) + "\n"


def _declared(source: str) -> set[str]:
    """The names of the modules that a file declares, without a leading `_` or `r#`."""
    items = (item for item in syntax.parse(source).children if item.type == "mod_item")
    names = (syntax.text(item.child_by_field_name("name")) for item in items)
    return {name.removeprefix("r#").removeprefix("_") for name in names}


def _with_problems_module(source: str) -> str:
    return _append(source, [] if "problems" in _declared(source) else ["pub mod problems;"])


def _with_modules(source: str, ids: list[str]) -> str:
    declared = _declared(source)
    stems = (stem for stem in map(layout.module_stem, ids) if stem not in declared)
    return _append(source, [_declaration(stem) for stem in stems])


def _declaration(stem: str) -> str:
    if stem[0].isalpha() and stem not in _RESERVED.split():
        return f"pub mod {stem};"
    return f'#[path = "{stem}.rs"]\npub mod _{stem};'


def _table(entries: Mapping[str, Entry], modules: Set[str]) -> str:
    rows = [f"{len(entries)} solved.", "", "| Problem | Title | Day |", "| --- | --- | --- |"]
    for name in sorted(entries, key=lambda name: (layout.number_of(name) or 10**9, name)):
        entry = entries[name]
        linked = name in modules and layout.is_id(name)
        problem = f"[{name}]({layout.module_path(name)})" if linked else inline(name)
        day = str(entry.get("day") or entry.get("published_at") or "")[:10]
        rows.append(f"| {problem} | {inline(str(entry.get('title') or ''))} | {inline(day)} |")
    return "\n".join(rows)


def _with_block(path: str, text: str, table: str) -> str:
    block = f"{BEGIN}\n\n{table}\n\n{END}"
    if BEGIN not in text and END not in text:
        return _append(text, ["## Solved problems", block])
    before, _, rest = text.partition(BEGIN)
    if END not in rest:
        raise layout.broken(path, f"must have `{BEGIN}` and then `{END}`, or neither")
    return before + block + rest.partition(END)[2]
