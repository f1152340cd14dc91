"""A person's solution files: what counts in them, their language, and when they are saved."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from solver_dagster.core import syntax
from solver_dagster.core.config.files import read_text
from solver_dagster.languages.language import Code, Language
from solver_dagster.languages.registry import SUFFIXES

# What code gets wrapped in when it is copied from a chat or a page, or saved by a word processor.
_WRAPPERS = {
    "Markdown": r"^ {0,3}(```|~~~)",
    "HTML": r"\A\s*<[!\w]",
    "rich text": r"\A\{\\rtf",
}
# The shapes of LeetCode's other stubs. The first that matches names the language.
_LANGUAGES = {
    "Python": r"^[ \t]*def \w+\(.*:\s*(#.*)?$",
    "C or C++": r"^[ \t]*(#include\b|public:)|\bvector<",
    "Java or C#": r"^[ \t]*public [\w<>\[\], ]{1,80}[({]",
    "Go or Swift": r"^[ \t]*func\b",
    "Kotlin": r"^[ \t]*fun \w",
    "JavaScript or TypeScript": r"\bfunction\b[\w ]{0,80}\(",
    "JSON": r'\A\s*\{\s*"',
}
# The comments with which editor plug-ins mark what they send to LeetCode: those of VS Code and
# leetgo, of leetcode.nvim, and of JetBrains.
_MARKER = re.compile(
    r"\s*(?://+|#+|/\*+)\s*(?:@lc\s+code\s*=\s*|@leet\s+(?:code\s+)?|leetcode submit region\s+)"
    r"(start|begin|end)\b",
    re.IGNORECASE,
)
_QUIET_MILLISECONDS = 15
_POLL_MILLISECONDS = 500


def read_solution(file: Path) -> str:
    return between_markers(read_text(file))


def between_markers(source: str) -> str:
    """What a plug-in would send, if the source has its markers. Other lines become empty ones, so
    that a compiler's line numbers hold."""
    lines = source.split("\n")
    ends = {
        at: it[1].lower() == "end" for at, line in enumerate(lines) if (it := _MARKER.match(line))
    }
    if not ends:
        return source
    kept, is_inside = (
        [],
        all(ends.values()),
    )  # Where the opening marker was lost, all up to the end.
    for at, line in enumerate(lines):
        is_inside = not ends[at] if at in ends else is_inside
        kept.append(line if is_inside and at not in ends else "")
    return "\n".join(kept).rstrip("\n") + "\n"


def why_not_code(language: Language, source: str) -> str | None:
    """None for code in this language, also with mistakes, which its compiler explains best."""
    title, code = language.title, language.code
    if not source.strip():
        return f"It is empty, so it is not {title}. Save the solution in it."
    has_function, wrapper = code.has_function(source), _first_match(_WRAPPERS, source)
    if (has_function and not wrapper) or not _is_broken(code, source):
        return None
    if has_function:
        return f"It is not {title}: it looks like {wrapper}. Save only the code, as plain text."
    lacking = " and ".join(f"no `{keyword}`" for keyword in code.function_keywords)
    other = _first_match(_LANGUAGES, source)
    clue = f"it looks like {other}" if other else f"it has {lacking}"
    mend = f"A file's suffix tells its language ({', '.join(SUFFIXES)})."
    return f"It is not {title}: {clue}. {mend}"


def saves(files: Sequence[Path]) -> Iterator[list[Path]]:
    """All of `files` at once and then, without end, those that were saved since the last time."""
    import watchfiles  # Only `--watch` pays for loading it.

    seen = {file: _version(file) for file in files}
    yield list(files)
    # Editors save by renaming a new file over the old one, which only its folder hears of. The
    # time-out finds what no event told of, such as a save during the first verdict.
    for _ in watchfiles.watch(
        *{file.resolve().parent for file in files},
        watch_filter=None,
        recursive=False,
        step=_QUIET_MILLISECONDS,
        rust_timeout=_POLL_MILLISECONDS,
        yield_on_timeout=True,
    ):
        now = {file: _version(file) for file in files}
        saved = [file for file in files if now[file] not in (None, seen[file])]
        seen = now
        if saved:
            yield saved


def _first_match(shapes: dict[str, str], source: str) -> str | None:
    return next((name for name, shape in shapes.items() if re.search(shape, source, re.M)), None)


def _is_broken(code: Code, source: str) -> bool:
    try:
        return code.has_syntax_error(source)
    except syntax.TooSlowToParse:
        return True


def _version(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
