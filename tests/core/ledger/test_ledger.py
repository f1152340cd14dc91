import math
from datetime import timedelta

import pytest

from solver_dagster.core import clock
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import WorkKey

KEY = WorkKey("duty", "reconcile")


def test_what_is_written_together_arrives_together_or_not_at_all(ledger):
    with pytest.raises(KeyboardInterrupt), ledger.atomic():
        ledger.work.record(KEY, "waiting")
        ledger.inbox.add("duty", "1", "Pay it?")
        raise KeyboardInterrupt
    assert (ledger.work.get(KEY), ledger.inbox.waiting()) == (None, [])


def test_a_new_outcome_replaces_the_old_and_keeps_the_data(ledger):
    later = clock.now() + timedelta(hours=1)
    ledger.work.record(KEY, "deferred", reason="quota_spent", not_before=later, data={"runs": 1})
    assert [work.not_before for work in ledger.work.waiting()] == [later]
    ledger.work.record(KEY, "done", data={"found": 2})
    work = ledger.work.get(KEY)
    assert (work.reason, work.data, ledger.work.waiting()) == (None, {"runs": 1, "found": 2}, [])


def test_text_is_stored_without_keys_or_characters_that_a_database_refuses(ledger, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "a-long-secret")
    ledger.work.record(KEY, "failed", detail="sent a-long-secret \0 \ud800")
    assert ledger.work.get(KEY).detail == "sent [secret] \ufffd ?"


def test_records_keep_any_json_and_a_prefix_is_no_pattern(ledger):
    ledger.records.put(KEY, "note_a", [math.inf, "\0", 2**70])
    ledger.records.put(KEY, "note/b", 1)
    ledger.records.put(KEY, "NOTE_c", 2)
    assert ledger.records.under(KEY, "note_") == {"a": [math.inf, "\0", 2**70]}


def test_an_item_is_filed_once_and_its_first_answer_stands(ledger):
    item = ledger.inbox.add("duty", "1", "Pay it?", takes_answer=True)
    assert ledger.inbox.add("duty", "1", "Pay it now?") == item
    ledger.inbox.answer(item.id, " yes ")
    with pytest.raises(BadInput, match="that answer stands: yes"):
        ledger.inbox.answer(item.id, "no")
    assert ledger.inbox.waiting() == []


def test_an_items_number_is_never_given_to_another(ledger):
    first = ledger.inbox.add("pipeline", "bad_key", "Mend the key")
    ledger.inbox.close("pipeline", "bad_key")
    assert ledger.inbox.add("pipeline", "bad_key", "Mend the key").id != first.id
    for unknown in (first.id, 10**30):
        with pytest.raises(BadInput, match="no inbox item"):
            ledger.inbox.answer(unknown, "done")
