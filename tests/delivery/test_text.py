import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver_dagster.delivery import text

ACTIVE = re.compile(r"@\w|#\d|GH-\d|/(issues|pull)/\d|\[skip ci\]|co-authored-by:", re.IGNORECASE)
PIECES = ["@", "#", "gh-", "1", "team", "`", "```", "\n", "\r", "\x00", "\u200b", "/issues/", " "]


@pytest.mark.parametrize("render", [text.title, text.inline, text.block])
@given(st.lists(st.sampled_from([*PIECES, "[skip ci]", "Co-authored-by:"])).map("".join))
def test_no_text_mentions_or_closes_anything(render, words):
    assert not ACTIVE.search(render(words))


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_ends_its_block(words):
    opening, *inside, closing = text.block(words).split("\n")
    assert (opening, closing) == ("````text", "````")
    assert "````" not in "\n".join(inside)


def test_a_reader_sees_the_same_words():
    words = "Fixes #12, thanks @team.\n\tIndented"
    assert text.block(words).replace("\u200b", "") == f"````text\n{words}\n````"


def test_a_cell_holds_no_markup():
    assert text.inline("a|b <i>\n[c](d) &amp;") == r"a\|b \<i\> \[c\](d) \&amp;"


def test_a_long_block_says_that_it_was_cut():
    assert "xxx\n... cut at 3 of 9 characters" in text.block("x" * 9, limit=3)


def test_a_secret_is_hidden(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "a-secret-value")
    assert text.title("key a-secret-value") == "key [secret]"
