"""Which paths a tree's .gitignore files leave out."""

from collections.abc import Sequence
from contextlib import suppress

from pathspec import GitIgnoreSpec

from solver_dagster.core.text import decode


class IgnoreRules:
    """`everywhere` holds patterns that give way to those of any file."""

    def __init__(self, everywhere: Sequence[str] = ()) -> None:
        self._patterns = [("", GitIgnoreSpec.from_lines(everywhere))]

    def add(self, path: str, content: bytes) -> None:
        """The .gitignore at `path`. Add a folder's before those below it."""
        usable = []
        for line in decode(content).splitlines():
            with suppress(ValueError):  # git passes over such a line too.
                GitIgnoreSpec.from_lines([line])
                usable.append(line)
        self._patterns.append((path.removesuffix(".gitignore"), GitIgnoreSpec.from_lines(usable)))

    def ignores(self, path: str) -> bool:
        """A folder's path ends in a slash."""
        verdicts = [
            patterns.check_file(path.removeprefix(folder)).include
            for folder, patterns in self._patterns
            if path.startswith(folder) and path != folder
        ]
        # As in git, the nearest file that has an opinion decides.
        return next((verdict for verdict in reversed(verdicts) if verdict is not None), False)
