import tomllib

import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.days.maintenance.change import replace_models

WRITTEN = """\
# old-a was chosen in March.
[model]
name   = "old-a"   # the best
fallbacks = [
    "kept",   # cheap
    "old-b",  # cheaper
]

[providers.lab]  # ours
models = ["old-c", "other"]
"""


def replace(text, **replacements):
    swaps = {old.replace("_", "-"): new for old, new in replacements.items()}
    return replace_models(text, swaps, origin="solver.toml")


@pytest.mark.parametrize(
    "saved",
    [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")],
    ids=["plain", "Windows"],
)
def test_only_the_names_change(saved):
    changed = replace(saved(WRITTEN), old_a="new-a", old_b="new-b", old_c="new-c")
    assert changed == saved(WRITTEN.replace('"old-', '"new-'))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Nothing yet",
        "[schedule]\nlook_back_days = 3",
        "[model]\n# name = ...\n\n[jev]\nretries = 1\n",
        "model = { retries = 1 }\n",
        "model.retries = 1\n[jev]\nretries = 1\n",
        "[model.prices.m]\ninput = 1\noutput = 2\n",
        "[model]\nretries = 1\n[jev]\n[model.prices.m]\ninput = 1\noutput = 2\n",
    ],
)
def test_a_default_is_written_out_in_any_layout(text):
    swaps = {"gemini-3.8-flash": "gemini-4-flash", "gemini-3.6-flash": "gemini-3.9-flash"}
    expected = tomllib.loads(text)
    expected.setdefault("model", {}).update(
        name="gemini-4-flash", fallbacks=["gemini-3.9-flash", "gemini-3.5-flash-lite"]
    )
    assert tomllib.loads(replace_models(text, swaps, origin="solver.toml")) == expected


@pytest.mark.parametrize("text", ["[model", "[model]\nnmae = 1"])
def test_a_broken_file_is_named(text):
    with pytest.raises(BadInput, match=r"solver\.toml"):
        replace(text, old_a="new-a")
