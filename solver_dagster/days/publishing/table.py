"""The table of solved problems: in the README while it is short, then in a file for each range."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property

from solver_dagster.core.markdown import inline, link
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.progress import Entry
from solver_dagster.languages.language import Language

# GitHub cuts a README off at 500 KiB, which 3,000 rows would pass.
README_ROWS = 200
_LATEST_ROWS = 20
_RANGE = 100
_DIFFICULTIES = ("easy", "medium", "hard")

ABOUT_JEV = (
    "Jev is an AI model from TypeSafe that gives a second opinion on a problem's difficulty."
)


@dataclass(frozen=True)
class Table:
    """`modules` and `pages` are the ids that have one."""

    language: Language
    entries: Mapping[str, Entry]
    modules: Set[str]
    pages: Set[str]

    def for_readme(self) -> str:
        parts = [f"{len(self.entries):,} solved.", self._totals()]
        if self.entries:
            parts.append(ABOUT_JEV)
        if not self._ranges:
            parts.append(self._rows(sorted(self.entries, key=_place), ""))
        else:
            by_day = sorted(self.entries, key=lambda name: (_day(self.entries[name]), name))
            links = (
                f"[{label}]({_range_path(label)}) ({len(names)})"
                for label, names in self._ranges.items()
            )
            parts += ["### All problems", " · ".join(links), "### The latest"]
            parts.append(self._rows(by_day[: -_LATEST_ROWS - 1 : -1], ""))
        return "\n\n".join(filter(None, parts))

    def ranges(self, *, holding: Iterable[str], stored: Set[str]) -> dict[str, str]:
        """By path: each range that holds one of these ids, or whose name is not `stored`."""
        wanted = set(map(_range_of, holding))
        return {
            _range_path(label): "\n\n".join(
                [f"# Problems {label}", ABOUT_JEV, self._rows(names, "../../")]
            )
            for label, names in self._ranges.items()
            if label in wanted or label not in stored
        }

    @cached_property
    def _ranges(self) -> dict[str, list[str]]:
        ranges = defaultdict(list)
        if len(self.entries) > README_ROWS:
            for name in sorted(self.entries, key=_place):
                ranges[_range_of(name)].append(name)
        return ranges

    def _totals(self) -> str:
        groups = {
            level: [entry for entry in self.entries.values() if entry.get("difficulty") == level]
            for level in _DIFFICULTIES
        }
        rows = []
        for level, group in groups.items():
            attempts = [entry["attempts"] for entry in group if entry.get("attempts")]
            ratings = [entry["jev_difficulty"] for entry in group if entry.get("jev_difficulty")]
            if group:
                rows.append([level, f"{len(group):,}", _share(attempts, 1), _share(ratings, level)])
        return grid(["LeetCode", "Solved", "At the first attempt", "Jev agrees"], rows)

    def _rows(self, names: Iterable[str], top: str) -> str:
        """The column of tags is left out where no row has any, as in an older repository."""
        rows, columns = [], ["Page", "Problem", "Day", "LeetCode", "Jev", "Attempts", "Tags"]
        for name in names:
            entry = self.entries[name]
            title, url = str(entry.get("title") or ""), str(entry.get("url") or "")
            facts = (entry.get(key) or "" for key in ("difficulty", "jev_difficulty", "attempts"))
            cells = (inline(str(cell)) for cell in (_day(entry), *facts, _tags(entry)))
            rows.append([self._page(name, top), link(title, url), *cells])
        width = len(columns) - (not any(row[-1] for row in rows))
        return grid(columns[:width], [row[:width] for row in rows])

    def _page(self, name: str, top: str) -> str:
        """The module stands in for a page that is not written yet."""
        if not layout.is_id(name) or name not in self.modules:
            return inline(name)
        has_page, files = name in self.pages, self.language.repository
        path = layout.page_path(name) if has_page else files.module_path(name)
        return f"[{name}]({top}{path})"


def grid(columns: list[str], rows: list[list[str]]) -> str:
    """A Markdown table of cells that are escaped already, or nothing if it has no row."""
    lines = [columns, ["---"] * len(columns), *rows] if rows else []
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _share(values: list[object], wanted: object) -> str:
    return f"{values.count(wanted):,} of {len(values):,}" if values else ""


def _day(entry: Entry) -> str:
    return str(entry.get("day") or entry.get("published_at") or "")[:10]


def _tags(entry: Entry) -> str:
    tags = entry.get("tags")
    return ", ".join(map(str, tags)) if isinstance(tags, list) else ""


def _place(name: str) -> tuple[int, str]:
    return layout.number_of(name) or 10**9, name


def _range_of(name: str) -> str:
    """An id with no number goes by its first character."""
    if number := layout.number_of(name):
        first = number - (number - 1) % _RANGE
        return f"{first:04}-{first + _RANGE - 1:04}"
    return name[0] if layout.is_id(name) else "other"


def _range_path(label: str) -> str:
    return f"{layout.TABLES}/{label}.md"
