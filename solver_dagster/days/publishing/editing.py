"""Editing files that people edit too, without disturbing what they wrote or how they saved it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from solver_dagster.core.git.tree import Tree
from solver_dagster.core.text import edit_as_plain
from solver_dagster.days.publishing import layout

Edit = Callable[[str], str]


@dataclass(frozen=True)
class Block:
    """The part of a Markdown file, between two comments, that the product writes."""

    begin: str
    end: str

    def filling(self, path: str, content: str, heading: str = "") -> Edit:
        """A file that has no such part gets it at its end, below `heading`."""
        block = f"{self.begin}\n\n{content}\n\n{self.end}"

        def fill(text: str) -> str:
            if self.begin not in text and self.end not in text:
                return "\n\n".join(filter(None, [text.rstrip("\n"), heading, block])) + "\n"
            before, _, rest = text.partition(self.begin)
            if self.end not in rest:
                fault = f"must have `{self.begin}` and then `{self.end}`, or neither"
                raise layout.broken(path, fault)
            return before + block + rest.rpartition(self.end)[2]  # Quoted code may hold it too.

        return fill


def edit(tree: Tree, edits: Mapping[str, Edit], defaults: Mapping[str, str]) -> dict[str, str]:
    """The files that `edits` change, each with the byte-order mark and line endings it had."""
    stored = tree.texts(edits)
    changes = {}
    for path, change in edits.items():
        old = stored.get(path, defaults.get(path, ""))
        if (new := edit_as_plain(old, change)) != old:
            changes[path] = new
    return changes
