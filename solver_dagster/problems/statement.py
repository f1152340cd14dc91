"""A statement's HTML as a reader sees it: as Markdown, and as plain lines of text."""

import re
import warnings
from dataclasses import dataclass
from urllib.parse import urljoin

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag, UnusualUsageWarning
from markdownify import ATX, MarkdownConverter

from solver_dagster.core.errors import BadInput
from solver_dagster.problems.visibility import drop_invisible, visible_text

MAX_STATEMENT_CHARACTERS = 200_000
MAX_HTML_DEPTH = 100
MAX_HTML_TAGS = 10_000

_BLOCKS = frozenset({"p", "div", "pre", "br", "li", "tr", "blockquote", "h1", "h2", "h3", "h4"})
_MARKED = frozenset({"strong", "b", "code", "s", "del"})
_BARE_LESS_THAN = re.compile(
    r"<(?!/?(?:a|b|br|code|div|em|font|i|img|li|ol|p|pre|span|strong|su[bp]|u|ul|var)"
    r"""(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*/?>)"""
)
_SCRIPT_MARKS = {"sup": "^", "sub": "_"}


@dataclass(frozen=True)
class Statement:
    markdown: str
    plain: str


def read_statement(html: str, url: str | None = None) -> Statement:
    """Relative links and pictures start from `url`, the address of the statement's page."""
    try:
        return _render(_parse(html), url)
    except (ParserRejectedMarkup, RecursionError, ValueError) as error:
        # Such as an endless number in a style or an attribute, which the libraries do not expect.
        raise _refusal(f"has markup that cannot be read ({error!s:.80})") from error


def read_hint(html: str) -> str:
    """As plain text. Its author may have written a bare `i<n`, which must not open a tag."""
    lines = read_statement(_BARE_LESS_THAN.sub("&lt;", html)).plain.strip().splitlines()
    return "\n".join(filter(str.strip, lines))


def _render(page: BeautifulSoup, url: str | None) -> Statement:
    drop_invisible(page)
    # Innermost first, so that an exponent's own exponent is already written out.
    for tag in reversed([node for node in page.descendants if isinstance(node, Tag)]):
        _spell_out(tag)
        _make_absolute(tag, url)
    converter = _Converter(
        heading_style=ATX,
        bullets="-",
        escape_underscores=False,
        table_infer_header=True,
        # Statements open and close italics mid-phrase, which Markdown cannot express.
        strip=["em", "i"],
    )
    markdown = re.sub(r"(?m)^ +$", "", visible_text(converter.convert_soup(page)))
    return Statement(re.sub(r"\n{3,}", "\n\n", markdown).strip(), visible_text(_plain(page)))


def _parse(html: str) -> BeautifulSoup:
    if len(html) > MAX_STATEMENT_CHARACTERS:
        raise _refusal(f"is longer than the limit of {MAX_STATEMENT_CHARACTERS:,} characters")
    if html.count("<") > MAX_HTML_TAGS:
        raise _refusal(f"has more than the limit of {MAX_HTML_TAGS:,} tags")
    # Before parsing, so that emphasis ends at a word and not at a space that Markdown cannot see.
    html = visible_text(re.sub("&(?:nbsp|#160);", " ", html))
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        page = BeautifulSoup(html, "html.parser")
    level: list[Tag] = [page]
    for _ in range(MAX_HTML_DEPTH + 1):
        level = [child for tag in level for child in tag.contents if isinstance(child, Tag)]
    if level:
        raise _refusal(f"is nested deeper than the limit of {MAX_HTML_DEPTH} elements")
    return page


def _refusal(fault: str) -> BadInput:
    return BadInput(f"the statement {fault}", reason="bad_problem")


def _spell_out(tag: Tag) -> None:
    """Keep what would be lost with the tag: `10<sup>4</sup>` must not read as 104."""
    if mark := _SCRIPT_MARKS.get(tag.name):
        written = visible_text(tag.get_text())
        # Authors often leave the comma or space that follows inside the tag.
        script = written.rstrip(" ,.\n\t")
        after, script = written[len(script) :], script.strip()
        runs_on = not after and str(tag.next_sibling or "")[:1].isdigit()
        if script and (runs_on or not re.fullmatch(r"-?\w+", script)):
            script = f"({script})"
        tag.replace_with((mark + script if script else "") + after)
    elif "nonempty" in str(tag.get("data-keyword", "")).lower().replace("-", ""):
        # LeetCode defines the term in a tooltip, which is not part of the statement.
        tag.insert_after(" (non-empty)")
    elif tag.name in _MARKED and not tag.get_text().strip():
        tag.name = "span"  # Else markdownify drops the space with its marks, and joins two words.
    elif "example-io" in tag.get_attribute_list("class"):
        tag.name = "code"


def _make_absolute(tag: Tag, url: str | None) -> None:
    for attribute in ("href", "src"):
        if url and (address := str(tag.get(attribute) or "").strip()):
            try:
                tag[attribute] = urljoin(url, address)
            except ValueError:
                del tag[attribute]


def _plain(tag: Tag) -> str:
    inner = "".join(_plain(part) if isinstance(part, Tag) else str(part) for part in tag.contents)
    return f"\n{inner}\n" if tag.name in _BLOCKS else inner


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        """Only what Markdown would act on, since models read the statement unrendered."""
        return re.sub(r"(`|<(?=[A-Za-z/!?])|(?<! )\*|\*(?! ))", r"\\\1", text)

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        body = text.strip("\n").rstrip()
        return f"\n\n{fence}\n{body}\n{fence}\n\n" if body else ""

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Also in tables and headings. Alternative text is not shown, so it is dropped."""
        address = _address(el, "src")
        return f"![]({address})" if address else ""

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        address = _address(el, "href")
        linked = address and text.strip() and "_noformat" not in parent_tags
        return f"[{text}]({address})" if linked else text


def _address(tag: Tag, attribute: str) -> str | None:
    address = str(tag.get(attribute) or "").strip()
    if not address.lower().startswith(("http://", "https://")):
        return None
    return re.sub(r"[ \t\n()<>]", lambda unsafe: f"%{ord(unsafe[0]):02X}", address)
