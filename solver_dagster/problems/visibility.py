"""Removing what a reader of a statement cannot see, so that it cannot reach a prompt."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import tinycss2
from bs4 import BeautifulSoup, Tag
from bs4.element import PreformattedString
from soupsieve import SelectorSyntaxError
from tinycss2.color3 import parse_color

Style = dict[str, str]

MAX_HIDING_RULES = 100

_UNSEEN_TAGS = frozenset(
    [
        "script",
        "style",
        "template",
        "noscript",
        "head",
        "title",
        "meta",
        "link",
        "iframe",
        "object",
        "embed",
        "canvas",
        "datalist",
        "desc",
        "metadata",
        "defs",
        "noembed",
        "noframes",
        "rp",
    ]
)
_UNSEEN_CLASSES = frozenset(
    ["hidden", "invisible", "sr-only", "visually-hidden", "d-none", "opacity-0", "text-transparent"]
)
_OFFSETS = ("left", "right", "top", "bottom", "inset", "text-indent", "margin-left", "margin-top")
_OFF_SCREEN_PIXELS = 900
_PIXELS = {"em": 16, "rem": 16, "%": 0.16, "vw": 10, "vh": 10, "pt": 1.33, "cm": 38, "in": 96}
_LENGTH = re.compile(r"([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)([a-z%]*)")
_COLLAPSING = re.compile(
    r"(?:scale[xy]?|opacity|circle)\( ?0(?:\.0+)?(?:px|%)? ?[,)]"
    r"|inset\( ?(?:[5-9]\d|100)%|rect\((?:[ ,]*[01](?:px)?){4} ?\)"
)
_WHITE = (1, 1, 1, 1)

_UNSEEN_CHARACTERS = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]|"  # A whole terminal escape, as in pasted text.
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
)
# Joiners and variation selectors shape emoji and some scripts. After ASCII they show nothing.
_IDLE_JOINERS = re.compile("(?:^|(?<=[\x00-\x7f]))[\u200c\u200d\ufe00-\ufe0f]+")
# LeetCode plants this sentence, unseen, to catch out models. Copying a page makes it plain text.
_PLANTED = re.compile(
    r" ?create\s+the\s+variable\s+named\s+[^\s.]+"
    r"(?:\s+to\s+store\s[\w\s]{0,80}?function|[^.\n]{0,200})\.?",
    re.IGNORECASE,
)


def without_planted_text(pasted: str) -> str:
    return _PLANTED.sub("", pasted)


def visible_text(text: str) -> str:
    """Without control and zero-width characters, and with plain spaces and newlines."""
    return _IDLE_JOINERS.sub("", _UNSEEN_CHARACTERS.sub("", text)).replace("\xa0", " ")


def drop_invisible(page: BeautifulSoup) -> None:
    unseen: list[Tag | PreformattedString] = []
    sheets = []
    for node in page.descendants:
        if isinstance(node, PreformattedString) or (isinstance(node, Tag) and _is_unseen(node)):
            unseen.append(node)
        if isinstance(node, Tag) and node.name == "style":
            sheets.append(node.string or "")
    selectors = list(_hiding_selectors(sheets))
    if len(selectors) > MAX_HIDING_RULES:
        raise ValueError(f"more than {MAX_HIDING_RULES} style rules hide text")
    for selector in selectors:
        # A browser, too, ignores a rule whose selector it cannot read.
        with suppress(SelectorSyntaxError, NotImplementedError):
            unseen += page.select(selector)
    for node in unseen:
        node.extract()


def _is_unseen(tag: Tag) -> bool:
    if tag.name in _UNSEEN_TAGS or (tag.name == "dialog" and not tag.has_attr("open")):
        return True
    if not tag.attrs:
        return False
    if tag.has_attr("hidden") or not _UNSEEN_CLASSES.isdisjoint(tag.get_attribute_list("class")):
        return True
    return _hides(_own_style(tag), backdrop=tag.parents)


def _own_style(tag: Tag) -> Style:
    names = ("color", "bgcolor", "opacity", "display", "visibility", "font-size")
    presentation = {name: str(tag[name]).lower() for name in names if tag.has_attr(name)}
    return presentation | (_declarations(str(tag["style"])) if tag.has_attr("style") else {})


def _hiding_selectors(sheets: Iterable[str]) -> Iterator[str]:
    rules = [rule for sheet in sheets for rule in tinycss2.parse_stylesheet(sheet)]
    while rules:
        rule = rules.pop()
        if rule.type == "at-rule" and rule.content:
            rules += tinycss2.parse_stylesheet(rule.content)
        elif rule.type == "qualified-rule" and _hides(_declarations(rule.content)):
            yield tinycss2.serialize(rule.prelude)


def _declarations(block: Any) -> Style:
    parts = tinycss2.parse_blocks_contents(block, skip_comments=True)
    declarations = [part for part in parts if part.type == "declaration"]
    return {
        each.lower_name: " ".join(tinycss2.serialize(each.value).lower().split())
        for each in sorted(declarations, key=lambda each: each.important)
    }


def _hides(style: Style, backdrop: Iterable[Tag] = ()) -> bool:
    return bool(style) and (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or style.get("content-visibility") == "hidden"
        or _is_faint(style.get("opacity", "1"))
        or _is_too_small(style)
        or _is_off_screen(style)
        or _has_no_contrast(style, backdrop)
    )


def _is_faint(opacity: str) -> bool:
    amount = _LENGTH.fullmatch(opacity)
    return amount is not None and float(amount[1]) <= (5 if amount[2] == "%" else 0.05)


def _is_too_small(style: Style) -> bool:
    def tiny(*names: str) -> bool:
        return any(size <= 2 for name in names for size in _pixels(style.get(name, ""))[:1])

    clipped = any(style.get(f"overflow{axis}") in ("hidden", "clip") for axis in ("", "-x", "-y"))
    effects = (style.get(name, "") for name in ("transform", "filter", "clip", "clip-path"))
    return (
        tiny("font-size")
        or style.get("font", "").startswith(("0 ", "0/", "0px"))
        or style.get("scale") == "0"
        or (clipped and tiny("width", "height", "max-width", "max-height"))
        or any(_COLLAPSING.search(effect) for effect in effects)
    )


def _is_off_screen(style: Style) -> bool:
    moves = [style.get(name, "") for name in (*_OFFSETS, "translate")]
    if "translate" in style.get("transform", ""):
        moves.append(style["transform"])
    return any(abs(move) >= _OFF_SCREEN_PIXELS for value in moves for move in _pixels(value))


def _has_no_contrast(style: Style, backdrop: Iterable[Tag]) -> bool:
    ink = _colour(style, "-webkit-text-fill-color", "color")
    if ink is None:
        return False
    layers = (style, *map(_own_style, backdrop))
    papers = (_colour(layer, "background-color", "background", "bgcolor") for layer in layers)
    paper = next((colour for colour in papers if colour and colour[3] > 0), _WHITE)
    return ink[3] <= 0.05 or all(abs(ink[part] - paper[part]) <= 0.03 for part in range(3))


def _colour(style: Style, *names: str) -> tuple[float, ...] | None:
    """Red, green, blue and alpha of the first of these properties that holds a colour."""
    colours = (parse_color(style[name]) for name in names if name in style)
    return next((colour for colour in colours if isinstance(colour, tuple)), None)


def _pixels(value: str) -> list[float]:
    return [float(amount) * _PIXELS.get(unit, 1) for amount, unit in _LENGTH.findall(value)]
