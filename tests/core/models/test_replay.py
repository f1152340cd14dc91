import json

import pytest
from pydantic import BaseModel

from solver_dagster.core.errors import BadInput, Unavailable

CONFIG = '[model]\nprovider = "replay"\ndaily_requests = 0'


class Solution(BaseModel):
    rust_source: str
    explanation: str


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "replies" / "lamps").mkdir(parents=True)
    return folder


def test_a_reply_says_that_it_is_replayed_and_uses_no_budget(desk, folder):
    (folder / "one.json").write_text('\ufeff{"rust_source": "r",\r\n"explanation": "e"}')
    here = desk(CONFIG)

    reply = here.ask(topic="lamps", step="one", schema=Solution)

    assert reply.parse(Solution) == Solution(rust_source="r", explanation="e")
    assert (reply.provider, reply.model) == ("replay", "replay")
    assert here.gateway.budget() == here.gateway.spending() == here.gateway.listed_models() == []
    assert here.gateway.has_room(1000)


def test_plain_files_stand_for_the_fields(desk, folder):
    (folder / "v1.2.rs").write_text("fn f() {}\n")
    (folder / "v1.2.md").write_text("Why.\n")
    reply = desk(CONFIG).ask(topic="lamps", step="v1.2", schema=Solution)
    assert reply.parse(Solution) == Solution(rust_source="fn f() {}\n", explanation="Why.\n")


def test_a_conversation_is_tool_calls_and_then_text(desk, folder):
    calls = [{"name": "note", "arguments": {"key": "k"}}, {"name": "list_files"}]
    (folder / "1.json").write_text(json.dumps({"tool_calls": calls}))
    (folder / "2.md").write_text("All done.")
    here = desk(CONFIG)
    first, second = (here.ask(topic="lamps", step=step, model="gpt-5.5") for step in "12")
    assert [made.arguments for made in first.tool_calls] == [{"key": "k"}, {}]
    assert (second.text, second.tool_calls) == ("All done.", ())


def test_a_missing_or_broken_file_is_named(desk, folder):
    (folder / "2.json").write_text('{"txt": "typo"}')
    with pytest.raises(Unavailable, match=r"lamps/1\.json"):
        desk(CONFIG).ask(topic="lamps", step="1")
    with pytest.raises(BadInput, match=r"lamps/2\.json must be"):
        desk(CONFIG).ask(topic="lamps", step="2")


def test_a_topic_cannot_leave_the_folder(desk, folder, tmp_path):
    (tmp_path / "private.md").write_text("not a reply")
    with pytest.raises(BadInput, match="does not name a folder of replies"):
        desk(CONFIG).ask(topic="..", step="private")
