"""Atlassian Document Format, in which Jira keeps descriptions and comments."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count, groupby
from typing import Any

from pydantic import BaseModel

_LINES = {"paragraph", "blockCard", "embedCard", "caption"}
_AROUND = {  # Innermost first. The marks that are left only colour, size or place their text.
    "code": ("`", "`"),
    "em": ("*", "*"),
    "strong": ("**", "**"),
    "underline": ("<u>", "</u>"),
    "sub": ("<sub>", "</sub>"),
    "sup": ("<sup>", "</sup>"),
}


class Node(BaseModel):
    type: str = ""
    text: str = ""
    attrs: dict[str, Any] | None = None
    marks: "list[Node] | None" = None
    content: "list[Node] | None" = None

    def attribute(self, *names: str) -> str:
        """The first of these that it has, as text."""
        values = ((self.attrs or {}).get(name) for name in names)
        return next((str(value) for value in values if value not in (None, "")), "")


def to_text(document: Node | str | None) -> str:
    """As Markdown, with what is struck out named as such. Older replies hold a plain string."""
    text = _render(document) if isinstance(document, Node) else document or ""
    return text.replace("\r\n", "\n").strip()


def to_plain_text(document: Node | str | None) -> str:
    """As version 0.1 read it, by which the revisions that it stored are known again."""
    return to_text(_plain(document) if isinstance(document, Node) else document)


def from_lines(lines: Iterable[str], link: str | None = None) -> dict[str, Any]:
    """A paragraph for each line, as plain text. A line that is `link` can be clicked."""
    paragraphs = []
    for line in filter(None, lines):  # Jira refuses an empty text node.
        marks = {"marks": [{"type": "link", "attrs": {"href": line}}]} if line == link else {}
        paragraphs.append(
            {"type": "paragraph", "content": [{"type": "text", "text": line} | marks]}
        )
    return {"type": "doc", "version": 1, "content": paragraphs}


def _plain(node: Node) -> str:
    parts = [_plain(child) for child in node.content or ()]
    inner = "".join(parts)
    match node.type:
        case "text":
            links = (mark.attribute("href") for mark in node.marks or ())
            return node.text + "".join(f" ({to})" for to in links if to and to != node.text)
        case "hardBreak":
            return "\n"
        case "codeBlock":
            return f"```{node.attribute('language')}\n{inner}\n```\n"
        case "listItem":
            return _item("- ", inner)
        case "tableRow":
            return " | ".join(" ".join(cell.split()) for cell in parts) + "\n"
        case "media" | "mediaInline":
            inner = "[an attachment, which cannot be read here]"
    is_line = node.type in {"heading", "taskItem", "decisionItem", "media", *_LINES} - {"caption"}
    return (inner or node.attribute("text", "url", "shortName")) + "\n" * is_line


def _render(node: Node) -> str:
    children = node.content or []
    match node.type:
        case "bulletList":
            return "".join(_item("- ", _render(child)) for child in children)
        case "orderedList":
            numbers = count(_number(node, "order"))
            return "".join(_item(f"{next(numbers)}. ", _render(child)) for child in children)
        case "taskList":  # A list within it follows its item, and is not part of it.
            return "".join(
                _item("  ", _render(child)) if child.type == "taskList" else _render(child)
                for child in children
            )
        case "table":
            return _table(children)
    return _block(node, _inner(children)) if children else _leaf(node)


def _inner(nodes: list[Node]) -> str:
    """Jira splits text wherever any mark changes, so neighbours that read alike are joined."""
    parts = []
    for is_struck, stretch in groupby(nodes, lambda node: "strike" in _marks(node)):
        text = "".join(
            _marked("".join(map(_render, alike)), marks)
            for marks, alike in groupby(stretch, _marks)
        )
        parts.append(_wrap(text, "[struck out: ~~", "~~]") if is_struck else text)
    return "".join(parts)


def _marks(node: Node) -> dict[str, str]:
    named = (
        (mark.attribute("type") if mark.type == "subsup" else mark.type, mark.attribute("href"))
        for mark in node.marks or ()
    )
    return {name: address for name, address in named if name in (*_AROUND, "strike", "link")}


def _marked(text: str, marks: dict[str, str]) -> str:
    address = marks.get("link", "")
    link = f" ({address})" if address and address != text else ""
    for name, (opening, closing) in _AROUND.items():
        if name in marks:
            text = _wrap(text, opening, closing)
    return text.removesuffix("\n") + link + "\n" * text.endswith("\n")


def _wrap(text: str, opening: str, closing: str) -> str:
    words = text.strip()
    return text.replace(words, opening + words + closing, 1) if words else text


def _block(node: Node, inner: str) -> str:
    match node.type:
        case "heading":
            return f"{'#' * min(_number(node, 'level'), 6)} {inner}\n"
        case "codeBlock":
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", inner))])
            return f"{fence}{node.attribute('language')}\n{inner}\n{fence}\n"
        case "taskItem" | "blockTaskItem":
            return _item("- [x] " if node.attribute("state") == "DONE" else "- [ ] ", inner)
        case "decisionItem":
            is_open = node.attribute("state") == "UNDECIDED"
            return _item("- Undecided: " if is_open else "- Decided: ", inner)
        case "blockquote":
            return _quote(inner)
        case "panel":
            return _quote(f"[{node.attribute('panelType') or 'note'}]\n{inner}")
        case "expand" | "nestedExpand":
            return _quote(f"[{node.attribute('title') or 'details'}]\n{inner}")
    return inner + "\n" * (node.type in _LINES)


def _leaf(node: Node) -> str:
    """A mention, an emoji, a status or a card keeps its words among its attributes."""
    words = node.attribute("text", "url", "shortName")
    match node.type:
        case "text":
            return node.text
        case "hardBreak" | "rule":
            return "---\n" if node.type == "rule" else "\n"
        case "date":
            return _date(node.attribute("timestamp"))
        case "status":
            return f"[status: {words}]"
        case "mention":
            return words or "@someone"
        case "placeholder":  # A template's hint, which readers are not shown.
            return ""
        case "media" | "mediaInline":
            name = node.attribute("alt", "url")
            remark = f"[an attachment{name and f', {name}'}, which cannot be read here]"
            return remark + "\n" * (node.type == "media")
        case "extension" | "inlineExtension" | "syncBlock":
            remark = f"[{words or node.attribute('extensionKey') or 'content'}, not shown here]"
            return remark + "\n" * (node.type != "inlineExtension")
    data = (node.attrs or {}).get("data")  # A card may hold JSON-LD in place of an address.
    card = Node(attrs=data).attribute("url", "name") if isinstance(data, dict) else ""
    return _block(node, words or card)


def _table(rows: list[Node]) -> str:
    """A merged cell is repeated in each place that it covers, so that columns stay in line."""
    lines, from_above = [], dict[tuple[int, int], str]()
    for number, row in enumerate(rows):
        cells: list[str] = []
        for cell in [*(row.content or ()), None]:
            while (number, len(cells)) in from_above:
                cells.append(from_above.pop((number, len(cells))))
            if cell:
                text = _render(cell).strip().replace("|", r"\|").replace("\n", "<br>")
                for _ in range(min(_number(cell, "colspan"), 50)):
                    below = range(number + 1, min(number + _number(cell, "rowspan"), len(rows)))
                    from_above |= {(later, len(cells)): text for later in below}
                    cells.append(text)
        lines.append(" | ".join(cells))
        if number == 0 and {cell.type for cell in row.content or ()} == {"tableHeader"}:
            lines.append(" | ".join(["---"] * len(cells)))
    return "".join(f"{line}\n" for line in lines)


def _item(marker: str, text: str) -> str:
    return marker + text.rstrip("\n").replace("\n", "\n" + " " * len(marker)) + "\n"


def _quote(text: str) -> str:
    return "".join(f"> {line}\n" for line in text.rstrip("\n").split("\n"))


def _number(node: Node, name: str) -> int:
    with suppress(ValueError, OverflowError):
        return int(float(node.attribute(name)))
    return 1


def _date(milliseconds: str) -> str:
    with suppress(ValueError, OverflowError, OSError):
        return f"{datetime.fromtimestamp(int(milliseconds) / 1000, UTC):%Y-%m-%d}"
    return milliseconds
