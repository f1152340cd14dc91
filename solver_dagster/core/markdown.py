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
_LIST_ITEM = re.compile(r"\n(?=[ \t]*(?:[-*•]|\d{1,2}[.)]) )")
_LIST_MARK = re.compile(r"(?:[-*•]|(\d{1,2})[.)]) ")
_FORMATTING = re.compile(
    r"(?<!`)`(?P<code>[^`]+)`(?!`)"
    r"|(?<![\w$])(?P<dollars>\$\$?)(?! )(?P<formula>[^$`]{1,300})(?<! )(?P=dollars)(?![\d$])"
    r"|\\\((?P<bracketed>[^$`]{1,300}?)\\\)"
    r"|(?<![\w*])\*\*(?![ *])(?P<bold>.{1,300}?)(?<![ *])\*\*(?![\w*])"
)
_TEX_COMMAND = re.compile(r"\\([A-Za-z]+|.?)")
# These only draw. Other commands can make a link, load a file or redefine the rest.
_TEX_AS_TEXT = {
    **{name: name for name in ("log", "ln", "lg", "min", "max", "gcd", "sqrt", "sum", "frac")},
    **dict.fromkeys(("mathcal", "mathrm", "text", "left", "right"), ""),
    "cdot": "·",
    "times": "*",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "neq": "≠",
    "Theta": "Θ",
    "Omega": "Ω",
    "Sigma": "Σ",
    "alpha": "alpha",
    "bmod": "mod",
    "dots": "…",
    "ldots": "…",
    "lfloor": "⌊",
    "rfloor": "⌋",
    "lceil": "⌈",
    "rceil": "⌉",
}
_PLAIN_FORMULA = re.compile(r"[A-Za-z0-9 \\(){}+\-=/^_,.!]+")


def title(text: str) -> str:
    """For the title of a pull request or the subject of a commit."""
    return _defuse(short_line(text, 200))


def inline(text: str) -> str:
    """For a Markdown table's cell. A table can have thousands, so it does not look for secrets."""
    return _escape(_flatten(text))


def prose(text: str) -> str:
    """Paragraphs that wrap. Of Markdown, only `code spans` keep their meaning."""
    return "\n\n".join(map(_paragraph, _paragraphs(text)))


def formatted(text: str, *, has_math: bool = True) -> str:
    """As `prose`, but bold text, lists and `$formulas$` keep their meaning too.

    For a viewer that has no math, a formula becomes a code span.
    """
    blocks = []
    for line in _paragraphs(text):
        item = _LIST_MARK.match(line)
        mark = "" if item is None else f"{item[1]}. " if item[1] else "- "
        rest = line[item.end() :] if item else line
        blocks.append(mark + _OPENS_A_BLOCK.sub(r"\1\\", _formatted_line(rest, has_math)))
    return "\n\n".join(blocks)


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


def _paragraphs(text: str) -> list[str]:
    """Each on one line. An item of a list is a paragraph."""
    paragraphs = re.split(r"\n\s*\n", _LIST_ITEM.sub("\n\n", visible(redact(text))))
    return list(filter(None, map(_flatten, paragraphs)))


def _formatted_line(line: str, has_math: bool) -> str:
    pieces, copied_to = [], 0
    for found in _FORMATTING.finditer(line):
        if found["code"]:
            shown = f"`{_defuse(found['code'])}`"
        elif found["bold"]:
            shown = f"**{_formatted_line(found['bold'], has_math)}**"
        else:
            shown = _formula((found["formula"] or found["bracketed"]).strip(), has_math)
        pieces += [_escape(line[copied_to : found.start()]), shown]
        copied_to = found.end()
    return "".join([*pieces, _escape(line[copied_to:])])


def _formula(tex: str, has_math: bool) -> str:
    """It stays a formula only if it is harmless both as TeX and as Markdown."""
    is_plain = _PLAIN_FORMULA.fullmatch(tex) and not (
        _TRIGGERS.search(tex) or _BARE_LINK.search(tex)
    )
    if has_math and is_plain and set(_TEX_COMMAND.findall(tex)) <= _TEX_AS_TEXT.keys():
        return f"${tex}$"
    text = _TEX_COMMAND.sub(lambda command: _TEX_AS_TEXT.get(command[1], command[0]), tex)
    text = re.sub(r"(?<!\w)\{(\w+)\}", r"\1", text)
    return f"`{_defuse(text)}`" if text else ""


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
