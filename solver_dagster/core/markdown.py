"""Keeping text from a model or a ticket inert: it is no markup, mentions nobody, closes nothing."""

import re
from urllib.parse import quote

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.text import short_line, visible

_BREAK = "\u200b"  # Invisible, but it ends a name or a number.
_TRIGGERS = re.compile(
    r"@(?=\w)|#(?=\d)|GH-(?=\d)|/(?:issues|pull)/(?=\d)"
    r"|\[(?=(?:skip ci|ci skip|no ci|skip actions|actions skip)\])"
    r"|(?:co-authored-by|skip-checks)(?=:)",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]")
_BARE_LINK = re.compile(r":(?=//)|www(?=\.)|@(?=[-.])", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)])|(?=[-+#=:]))")
_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
_LIST_ITEM = re.compile(r"\n(?=[ \t]*(?:[-*]|\d{1,2}[.)]) )")


def title(text: str) -> str:
    """For the title of a pull request or the subject of a commit."""
    return _defuse(short_line(text, 200))


def inline(text: str) -> str:
    """For a Markdown table's cell. A table can have thousands, so it does not look for secrets."""
    return _escape(_flatten(text))


def prose(text: str) -> str:
    """Paragraphs that wrap. Of Markdown, only `code spans` keep their meaning."""
    paragraphs = re.split(r"\n\s*\n", _LIST_ITEM.sub("\n\n", visible(redact(text))))
    return "\n\n".join(_paragraph(line) for line in map(_flatten, paragraphs) if line)


def link(label: str, url: str | None) -> str:
    """The label alone, unless `url` is a web address."""
    if not (url and url.lower().startswith(("https://", "http://"))):
        return inline(label)
    return f"[{inline(label)}]({quote(_flatten(url), safe='/:?&=%#+,')})"


def code(text: str, language: str = "text") -> str:
    """A fenced block to copy from. Unlike `block`, it adds no character, so it is for files."""
    shown = visible(redact(text)).strip("\n")
    fence = "`" * max([2, *map(len, re.findall("`+", shown))]) + "`"
    return f"{fence}{language}\n{shown}\n{fence}"


def block(text: str, language: str = "text", *, limit: int = 20_000) -> str:
    """A fenced block that `text` cannot end.

    The fence is enough on the page, but a squash may copy the body into a commit message.
    """
    shown = visible(redact(text)).strip("\n")
    if len(shown) > limit:
        shown = f"{shown[:limit]}\n... cut at {limit:,} of {len(shown):,} characters"
    shown = re.sub("```(?=`)", "```" + _BREAK, _defuse(shown))
    return f"````{language}\n{shown}\n````"


def _paragraph(line: str) -> str:
    pieces = enumerate(_CODE_SPAN.split(line))
    escaped = "".join(f"`{_defuse(piece)}`" if at % 2 else _escape(piece) for at, piece in pieces)
    return _OPENS_A_BLOCK.sub(r"\1\\", escaped)


def _escape(line: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _BARE_LINK.sub(rf"\g<0>{_BREAK}", _defuse(line)))


def _flatten(text: str) -> str:
    return " ".join(visible(text).split())


def _defuse(text: str) -> str:
    return _TRIGGERS.sub(rf"\g<0>{_BREAK}", text)
