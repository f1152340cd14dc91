"""What the pages hold, with no browser."""

from datetime import timedelta

import pytest
import time_machine
from markdown_it import MarkdownIt

from solver_dagster.agents.duties.running import run_duty
from solver_dagster.core import clock
from solver_dagster.days import endings
from solver_dagster.days.records import Days
from solver_dagster.defs import markdown
from solver_dagster.views.overview import Overview
from tests.servers.gemini import PER_DAY, call


def test_a_long_paragraph_is_whole_and_in_place():
    words = "A *long* thought. " * 100
    assert markdown.paragraphs("explanation", words) == {"explanation": words}


def test_a_long_word_may_break_and_stays_text():
    word = "[a](b)\\<i>" * 30
    shown = markdown.paragraphs("reply", word)["reply"].value
    [text] = MarkdownIt().parse(shown)[1].children
    pieces = text.content.split("\u200b")
    assert ("".join(pieces), max(map(len, pieces)) < 56) == (word, True)


@pytest.mark.parametrize(("width", "in_place"), [(20, True), (90, False)])
def test_code_is_copied_as_it_is_and_only_narrow_code_is_in_place(width, in_place):
    source = f'let tag = "#1 @a{"x" * width}";'
    shown = markdown.code(source, "rust").value
    [fence] = MarkdownIt().parse(shown)
    assert (fence.content, markdown.is_shown_in_place(shown)) == (f"{source}\n", in_place)


def test_a_folded_line_keeps_its_sign_and_shows_no_secret(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "a-secret-value")
    line = f"+{'x' * 50}a-secret-value{'y' * 60}"
    _, first, *rest, _ = markdown.diff(line).value.split("\n")
    assert [it[:3] for it in rest] == ["+↳ "] * 2
    assert first + "".join(it[3:] for it in rest) == line.replace("a-secret-value", "[secret]")
    assert "value" not in markdown.wrapped(line)


def test_only_a_run_that_got_a_reply_has_used_an_answer(office):
    office.duty()
    office.server.script(call("escalate", question="Which?"), *[PER_DAY] * 3)
    with time_machine.travel(clock.now() + timedelta(days=365)):
        run_duty(office.workspace, "reconcile", "soon")
    assert office.solver("answer", 1, "#41").status == 0
    assert office.solver("duty", "run", "reconcile").status == 3
    assert office.solver("answer", 1, "#42").status == 0


def test_a_day_that_ran_under_a_clock_that_was_ahead_ends_no_streak(office):
    for ahead in (-1, 0, 365):
        day = clock.today() + timedelta(days=ahead)
        endings.published(office.ledger, day, f"{ahead + 2:03d}-lamps", "0" * 40, None)
    assert Overview(office.workspace.settings.schedule, Days(office.ledger)).streak == 2
