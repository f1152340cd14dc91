"""What there is to know about a repository before taking it over."""

import re
from dataclasses import dataclass

from solver_dagster.core.config.checks import SONAR_US_HOST
from solver_dagster.core.git.tree import Tree
from solver_dagster.core.text import decode, short_line

_SONAR_PROPERTIES = "sonar-project.properties"
_SONAR_KEYS = {
    "sonar.organization": "organization",
    "sonar.projectKey": "project_key",
    "sonar.region": "region",
}
_WORKFLOWS = ".github/workflows/"
_OUR_COMMAND = re.compile(r"\bsolver\b[^\n]{0,200} (run|backfill)\b|solver[-_]dagster")
_SOLVES = re.compile(r"GEMINI_API_KEY|state/progress\.json")


@dataclass(frozen=True)
class Survey:
    branch: str
    empty: bool
    solved: int
    skipped: int
    pending: list[str]
    """The ids of the challenges that wait, next first."""
    next_number: int
    """Where LeetCode's sequence goes on once none waits."""
    sonar: dict[str, str]
    """Keys for `[sonar]` in solver.toml."""
    old_workflows: list[str]
    """Workflows of another solver, which would compete for the same problems."""

    def findings(self) -> list[str]:
        if self.empty:
            found = "The remote is empty. The first publication sets it up."
        else:
            found = (
                f"Found {self.solved} solved, {self.skipped} skipped and {len(self.pending)} "
                f"pending on the branch {self.branch}."
            )
        following = self.pending[0] if self.pending else f"LeetCode problem {self.next_number}"
        return [found, f"Next: {short_line(following)}."]

    def warnings(self) -> list[str]:
        return [
            f"{short_line(path)} still solves problems in this repository; disable or delete it, "
            "or two solvers will publish there"
            for path in self.old_workflows
        ]


def sonar_settings(tree: Tree) -> dict[str, str]:
    """From the scanner's properties file, else from `-D` options in a workflow."""
    texts = _lenient_texts(tree, [_SONAR_PROPERTIES, *_workflows(tree)]).values()
    settings: dict[str, str] = {}
    for text in texts:
        for key, name in _SONAR_KEYS.items():
            pattern = rf"(?m)(?:^[ \t]*|-D){re.escape(key)}[ \t]*[=:][ \t]*[\"']?([\w.:-]+)"
            if found := re.search(pattern, text):
                settings.setdefault(name, found[1])
    if settings.pop("region", "").lower() == "us":
        settings["host_url"] = SONAR_US_HOST
    return settings


def solver_workflows(tree: Tree) -> list[str]:
    texts = _lenient_texts(tree, _workflows(tree))
    return [
        path
        for path, text in texts.items()
        if _SOLVES.search(text) and not _OUR_COMMAND.search(text)
    ]


def _workflows(tree: Tree) -> list[str]:
    return [p for p in tree.paths if p.startswith(_WORKFLOWS) and p.endswith((".yml", ".yaml"))]


def _lenient_texts(tree: Tree, paths: list[str]) -> dict[str, str]:
    """Java writes properties in Latin-1, and only their ASCII matters here."""
    files = tree.files(paths)
    return {path: decode(file.content) for path, file in files.items()}
