"""Atlassian Document Format, in which Jira keeps descriptions and comments."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

_BLOCKS = {"paragraph", "heading", "blockCard", "embedCard", "taskItem", "decisionItem", "media"}


class Node(BaseModel):
    type: str = ""
    text: str = ""
    attrs: dict[str, Any] | None = None
    marks: "list[Node] | None" = None
    content: "list[Node] | None" = None


def to_text(document: Node | str | None) -> str:
    """As a reader sees it, with the addresses of links. Older replies hold a plain string."""
    text = _render(document) if isinstance(document, Node) else document or ""
    return text.replace("\r\n", "\n").strip()


def from_lines(lines: Iterable[str], link: str | None = None) -> dict[str, Any]:
    """A paragraph for each line, as plain text. A line that is `link` can be clicked."""
    paragraphs = []
    for line in filter(None, lines):  # Jira refuses an empty text node.
        marks = {"marks": [{"type": "link", "attrs": {"href": line}}]} if line == link else {}
        paragraphs.append(
            {"type": "paragraph", "content": [{"type": "text", "text": line} | marks]}
        )
    return {"type": "doc", "version": 1, "content": paragraphs}


def _render(node: Node) -> str:
    parts = [_render(child) for child in node.content or ()]
    inner, attrs = "".join(parts), node.attrs or {}
    match node.type:
        case "text":
            links = ((mark.attrs or {}).get("href") for mark in node.marks or ())
            return node.text + "".join(f" ({to})" for to in links if to and to != node.text)
        case "hardBreak":
            return "\n"
        case "codeBlock":
            return f"```{attrs.get('language') or ''}\n{inner}\n```\n"
        case "listItem":
            return "- " + inner.rstrip("\n").replace("\n", "\n  ") + "\n"
        case "tableRow":
            return " | ".join(" ".join(cell.split()) for cell in parts) + "\n"
        case "media" | "mediaInline":
            inner = "[an attachment, which cannot be read here]"
    # A mention, an emoji, a status or a card keeps its words among its attributes.
    words = inner or next((str(attrs[k]) for k in ("text", "url", "shortName") if attrs.get(k)), "")
    return words + "\n" * (node.type in _BLOCKS)
