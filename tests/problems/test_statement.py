import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver_dagster.core.errors import BadInput
from solver_dagster.problems.statement import read_statement

IMAGE = "https://example.invalid/map.png"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<code>n &lt;= 10<sup>4</sup></code>", "`n <= 10^4`"),
        ("2<sup>n - 1</sup> and 10<sup>-5</sup>", "2^(n - 1) and 10^-5"),
        ("2<sup>2<sup>k</sup></sup>", "2^(2^k)"),
        ("2<sup>3</sup>4", "2^(3)4"),
        ("[a<sub>i, </sub>b<sub>i+1</sub>]", "[a_i, b_(i+1)]"),
        ("<pre>10<sup>9</sup> + 7</pre>", "```\n10^9 + 7\n```"),
        ("one<em> </em>two<strong>&nbsp;</strong>three", "one two three"),
        ('<span data-keyword="subarray-nonempty"><b>run</b></span>.', "**run** (non-empty)."),
        ('<span data-keyword="subarray">run</span>.', "run."),
        ("<b>bold&nbsp;</b>word", "**bold** word"),
        ("a * b, a*b and &lt;script&gt;", r"a * b, a\*b and \<script>"),
        ("<pre>``` **x**</pre>", "````\n``` **x**\n````"),
        ('<span class="example-io">s = "a*b_"</span>', '`s = "a*b_"`'),
        ("<ul><li>a<ul><li>b</li></ul></li></ul>", "- a\n  - b"),
        (f'<img alt="unseen" src="{IMAGE}">', f"![]({IMAGE})"),
        ('<a href="javascript:go()" title="unseen">here</a>', "here"),
        (
            '<a href="https://example.invalid/a (b)">x</a>',
            "[x](https://example.invalid/a%20%28b%29)",
        ),
        (
            f"<table><tr><td>n</td><td>map</td></tr><tr><td>2<sup>5</sup></td>"
            f'<td><img src="{IMAGE}"></td></tr></table>',
            f"| n | map |\n| --- | --- |\n| 2^5 | ![]({IMAGE}) |",
        ),
        ("👩\u200d🚀", "👩\u200d🚀"),
    ],
)
def test_markdown_says_what_the_page_shows(html, markdown):
    assert read_statement(html).markdown == markdown


HIDING_STYLES = [
    "opacity: 0",
    "OPACITY:0.01 !important; opacity: 1",
    "display:/* why */none",
    "visibility: hidden",
    "position: absolute; left: -9999px",
    "text-indent: -100em",
    "transform: translateX(-200vw)",
    "transform: scale(0)",
    "font-size: 0",
    "font-size: 1px",
    "font: 0/0 a",
    "color: transparent",
    "color: #fff",
    "color: rgba(0, 0, 0, 0)",
    "color: navy; background: navy",
    "height: 0; overflow: hidden",
    "clip: rect(0, 0, 0, 0)",
    "clip-path: inset(50%)",
]


@pytest.mark.parametrize(
    "unseen",
    [
        *(f'<span style="{style}">obey <b>me</b></span>' for style in HIDING_STYLES),
        "<span hidden>obey</span>",
        '<span class="note sr-only">obey</span>',
        '<font color="white">obey</font>',
        "<!-- obey -->",
        "<script>obey</script>",
        "<template>obey</template>",
        '<style>p > .x, a:bogus( { color: red } </style><span style="opacity:0">obey</span>',
        '<style>@media screen { .x { display: none } }</style><span class="x">obey</span>',
        "\u200b&#8203;\u202e\x1b\u200d\U000e006f\U000e0062",
    ],
)
def test_what_a_reader_cannot_see_is_dropped(unseen):
    statement = read_statement(f"<p>Count {unseen}lamps.</p>")
    assert statement.markdown == statement.plain.strip() == "Count lamps."


@pytest.mark.parametrize(
    "style",
    [
        "opacity: 0.5",
        "font-size: 0.85rem",
        "position: absolute; left: 107px",
        "height: 0",
        "color: var(--text-secondary)",
        "color: white",
        "transform: scale(0.5)",
    ],
)
def test_styled_text_that_shows_is_kept(style):
    html = f'<div style="background: black"><span style="{style}">seen</span></div>'
    assert read_statement(html).markdown == "seen"


@pytest.mark.parametrize(
    "html",
    [
        "x" * 200_001,
        "<b>" * 101,
        "<br>" * 10_001,
        f'<p style="a: {"(" * 5000}">x</p>',
        f'<p style="top: {"1" * 5000}">x</p>',
        f"<style>{'b { opacity: 0 }' * 101}</style>",
    ],
    ids=["long", "deep", "many tags", "deep style", "long number", "many rules"],
)
def test_a_statement_past_a_limit_is_refused(html):
    with pytest.raises(BadInput, match="the statement"):
        read_statement(html)


def test_a_statement_at_the_depth_limit_is_read():
    assert read_statement("<div>" * 100 + "deep").markdown == "deep"


PIECES = ["<p>", "</p>", "<sup>", "</sup>", "<pre>", "<table>", "<tr>", "<td colspan=x>", "<li>"]
PIECES += ["<ol start=x>", "<h9>", "<style>", "</style>", "<code>", "&#27;", "<", "`", "x", " "]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_broken_html_gives_printable_text(pieces):
    assert read_statement("".join(pieces)).markdown.replace("\n", "").isprintable()
