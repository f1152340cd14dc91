"""The examples in the docs, so that tests run what users read."""

import re
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]


def example(page, holding):
    """The one fenced block of `docs/<page>.md` that holds this text."""
    text = (PROJECT / "docs" / f"{page}.md").read_text()
    blocks = re.findall(r"^```\w*\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    [found] = [block for block in blocks if holding in block]
    return found
