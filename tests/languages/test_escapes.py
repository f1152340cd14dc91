"""What real models do to the code in their replies, undone with no request."""

import json
from textwrap import indent

import pytest

from solver_dagster.languages.escapes import python_source
from tests.judge.judges import RUST
from tests.judge.made_up import count_lit

RUST_SOURCE = "// It's a sum.\n" + count_lit('let _ = ("a\\nb", \'\\n\', "\\"");\n0')
PYTHON_SOURCE = (
    "# It's a count.\ndef reference(text):\n    return text.count('\\n') + len(\"\\n\")\n"
)


@pytest.mark.parametrize(
    ("read", "source", "tag"),
    [(RUST.code.as_meant, RUST_SOURCE, "rust"), (python_source, PYTHON_SOURCE, "python")],
)
@pytest.mark.parametrize(
    "send",
    [
        lambda source, tag: source,
        lambda source, tag: f"```{tag}\n{source}```",
        lambda source, tag: f"Here it is:\n\n```\n{source}```\n\nI hope that helps.",
        lambda source, tag: f"```{tag.title()}\n{source}",
        lambda source, tag: f"{source}```\n",
        lambda source, tag: json.dumps(source)[1:-1],
        lambda source, tag: source.replace("\n", "\\n"),
        lambda source, tag: json.dumps(f"```{tag}\n{source}```")[1:-1],
        lambda source, tag: f"\ufeff```{tag}\n{source}```",
        lambda source, tag: f"Here: ```{tag}\n{source}```",
        lambda source, tag: f"```{tag} {source}```",
        lambda source, tag: f"{tag}\n{source}",
        lambda source, tag: indent(f"```{tag}\n{source}```", "    "),
        lambda source, tag: f"```{tag}\n{source}```\nIt prints:\n```\nall 3 passed\n```",
        lambda source, tag: json.dumps(source),
        lambda source, tag: json.dumps(source)[1:-1].replace("(", "\\u0028"),
        lambda source, tag: json.dumps(json.dumps(source)[1:-1])[1:-1],
    ],
)
def test_fences_and_escapes_are_undone(read, source, tag, send):
    assert read(send(source, tag)) == source


def test_a_fence_that_is_part_of_the_code_stays():
    source = f"/*\n```\nan example\n```\n*/\n{RUST_SOURCE}"
    assert RUST.code.as_meant(source) == source


@pytest.mark.parametrize("piece", ["`", "```a", "~`"])
def test_a_reply_that_is_stuck_on_a_fence_does_not_hang(piece):
    assert python_source(f"```python\nx = 1\n{piece * 200_000} y").startswith("x = 1")
    assert python_source(f"x = 1 {piece * 200_000} y").startswith("x = 1")
