import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from solver_dagster.core import markdown

ACTIVE = re.compile(r"@\w|#\d|GH-\d|/(issues|pull)/\d|\[skip ci\]|co-authored-by:", re.IGNORECASE)
PIECES = [
    "@",
    "#",
    "gh-",
    "1",
    "team",
    "`",
    "```",
    "\n",
    "\r",
    "\x00",
    "\u200b",
    "/issues/",
    " ",
    "$",
    "**",
]


@pytest.mark.parametrize(
    "render", [markdown.title, markdown.inline, markdown.block, markdown.prose, markdown.formatted]
)
@given(st.lists(st.sampled_from([*PIECES, "[skip ci]", "Co-authored-by:"])).map("".join))
def test_no_text_mentions_or_closes_anything(render, words):
    assert not ACTIVE.search(render(words))


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_ends_its_block(words):
    opening, *inside, closing = markdown.block(words).split("\n")
    assert (opening, closing) == ("````text", "````")
    assert "````" not in "\n".join(inside)


def test_a_reader_sees_the_same_words():
    words = "Fixes #12, thanks @team.\n\tIndented"
    assert markdown.block(words).replace("\u200b", "") == f"````text\n{words}\n````"


@pytest.mark.parametrize("address", ["a@b.c", "a@-b.c", "a@_b.c", "www.b.c", "HTTP://b.c"])
def test_a_bare_address_is_no_link(address):
    assert "\u200b" in markdown.inline(address)


def test_a_cell_holds_no_markup():
    assert markdown.inline("a|b <i>\n[c](d) &amp;") == r"a\|b \<i\> \[c\](d) \&amp;"


MARKUP = [*"`*_#-+=>|:!<[]()\\&~ \n\t", "\n\n", "    ", "```", "1.", "2)", "a", "<b>", "http://a.b"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(MARKUP), max_size=12).map("".join))
def test_prose_is_paragraphs_that_show_every_character(words):
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown.prose(words))
    pieces = [piece for block in blocks for piece in block.children or ()]
    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    assert {piece.type for piece in pieces} <= {"text", "code_inline"}
    seen = "".join(
        piece.content if piece.type == "text" else f"`{piece.content}`" for piece in pieces
    )
    assert "://" not in "".join(piece.content for piece in pieces if piece.type == "text")
    assert "".join(seen.replace("\u200b", "").split()) == "".join(words.split())


@pytest.mark.parametrize(
    ("text", "shown", "without_math"),
    [
        ("**Time:** $O(n)$.", "**Time:** $O(n)$.", "**Time:** `O(n)`."),
        (r"\(\mathcal{O}(n \log n)\)", r"$\mathcal{O}(n \log n)$", "`O(n log n)`"),
        ("So:\n* one\n2) **`a*b`**", "So:\n\n- one\n\n2. **`a*b`**", None),
        ("2**n**2 costs $5 or $6", r"2\*\*n\*\*2 costs \$5 or \$6", None),
        (r"$\href{a}{b}$ $i<j$", r"`\href{a}b` `i<j`", None),
    ],
)
def test_an_explanation_keeps_bold_text_lists_and_formulas(text, shown, without_math):
    assert markdown.formatted(text) == shown
    assert markdown.formatted(text, has_math=False) == (without_math or shown)


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*MARKUP, "**", "$", "- ", "![a](b)"]), max_size=12).map("".join))
def test_formatted_text_has_no_link_image_html_or_heading(words):
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown.formatted(words))
    assert {block.tag for block in blocks} <= {"", "p", "ul", "ol", "li"}
    assert "html_block" not in {block.type for block in blocks}
    kinds = {piece.type.split("_")[0] for block in blocks for piece in block.children or ()}
    assert kinds <= {"text", "code", "strong", "em"}


@given(st.lists(st.sampled_from([*MARKUP, "@a", "#1"]), max_size=12).map("".join))
def test_code_can_be_copied_as_it_is(words):
    [fence] = MarkdownIt().parse(markdown.code(f"a{words}z", "rust"))
    assert (fence.info, fence.content) == ("rust", f"a{words}z\n")


def test_only_a_web_address_is_linked():
    assert markdown.link("a]", "https://b/c) <d>") == r"[a\]](https://b/c%29%20%3Cd%3E)"
    assert markdown.link("a", "javascript:alert(1)") == "a"


def test_a_long_block_says_that_it_was_cut():
    assert "xxx\n... cut at 3 of 9 characters" in markdown.block("x" * 9, limit=3)


def test_a_secret_is_hidden(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "a-secret-value")
    assert markdown.title("key a-secret-value") == "key [secret]"
