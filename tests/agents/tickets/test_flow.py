from datetime import timedelta

import pytest

from solver_dagster.agents.tickets.record import TicketRecord, lease_of
from solver_dagster.core import clock
from solver_dagster.core.errors import BadKey, Busy
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.messages import Reply
from tests.agents.tickets.desk import BRANCH, KEY, MEND, MENDED, NO_TEST, write
from tests.servers import github, jev
from tests.servers.chat import CUT_SHORT, EMPTY, NO_BALANCE, OVERLOADED, call, error
from tests.servers.jira import AN_APP, rate_limited
from tests.servers.loopback import DROP


def ending(record):
    return record.outcome, record.reason


def meanwhile(desk, action, script=MEND):
    """The model follows `script`, and `action` happens just before its last words."""

    def last_words(_):
        action()
        return script[-1]

    desk.model.script(*script[:-1])
    desk.model.responder = last_words


def test_the_rules_come_before_any_other_service(desk):
    desk.jira.add("OPS-1", "Another team's")
    assert ending(desk.take("OPS-1")) == ("ineligible", "project_not_allowed")
    desk.jira.edit(KEY, status="Done")
    assert ending(desk.take()) == ("ineligible", "status_not_eligible")
    desk.jira.edit(KEY, status="TO DO")
    desk.configure(tickets={"label": "agent"})
    assert ending(desk.take()) == ("ineligible", "label_missing")
    assert desk.jev.requests + desk.model.requests + desk.github.requests + desk.comments == []

    desk.jira.edit(KEY, labels=["Agent"])
    desk.model.script(*MEND)
    assert desk.take().outcome == "proposed"


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        ({"information": "not_enough"}, "unclear"),
        ({"information": {"confidence": 0.2}}, "unclear"),
        ({"category": "other"}, "unsupported_category"),
    ],
)
def test_jev_can_stop_an_attempt(desk, answers, reason):
    desk.jev.answers = answers
    record = desk.take()

    assert ending(record) == ("handed_off", reason)
    assert record.triage.model == jev.MODEL
    assert (desk.model.asked, len(desk.comments), len(desk.inbox)) == ([], 1, 1)


def test_an_answer_on_the_ticket_is_a_new_revision(desk):
    desk.model.script(call("hand_off", why="Which basket?"))
    assert ending(desk.take()) == ("handed_off", "unclear")
    assert "Which basket?" in desk.comments[0]
    desk.jira.comment(KEY, "A branch was linked.", author=AN_APP)
    assert desk.take().outcome == "handed_off"

    desk.jira.comment(KEY, "The one in src/basket.py.")
    desk.model.script(*MEND)
    assert desk.take().outcome == "proposed"
    assert "The one in src/basket.py." in desk.model.asked[-1].text
    assert "Which basket?" not in desk.model.asked[-1].text
    assert desk.inbox == []


def test_triage_is_skipped_with_no_key_and_defers_when_jev_fails(desk, monkeypatch):
    desk.jev.answers = {"category": jev.MISSING}
    assert ending(desk.take()) == ("deferred", "jev_bad_answer")

    monkeypatch.delenv("TYPESAFE_API_KEY")
    desk.model.script(*MEND)
    assert desk.take().outcome == "proposed"
    assert "Triage: skipped" in desk.github.pulls[0].body


@pytest.mark.parametrize(
    ("limits", "script", "reason"),
    [
        ({"attempts": 2}, [NO_TEST, "Done.", "Done again."], "out_of_attempts"),
        ({"attempts": 2}, [EMPTY, NO_TEST, EMPTY, CUT_SHORT], "cut_short"),
        ({"max_steps": 2}, [NO_TEST, call("list_files")], "step_limit"),
        ({"attempts": 1}, [NO_TEST, write("", "src/Jenkinsfile"), "."], "forbidden_path"),
    ],
)
def test_the_budget_and_the_rules_end_an_attempt(desk, limits, script, reason):
    desk.configure(tickets=limits)
    desk.model.script(*script)
    assert ending(desk.take()) == ("handed_off", reason)
    assert len(desk.model.asked) == len(script)
    desk.assert_nothing_delivered()


def test_an_empty_reply_costs_one_attempt_and_not_the_ticket(desk):
    desk.model.script(*MEND[:2], EMPTY, MEND[2])
    record = desk.take()

    assert (record.outcome, record.attempts) == ("proposed", 2)
    assert "empty or cut short" in desk.model.asked[-1].texts[-1]
    desk.assert_delivered_once()


def test_checks_run_on_what_would_be_pushed(desk):
    desk.configure(tickets={"attempts": 1})
    leaning = "exec(open('src/real.log').read())\n"
    desk.model.script(NO_TEST, write(MENDED, "src/real.log"), write(leaning), "Done.")
    assert ending(desk.take()) == ("handed_off", "out_of_attempts")
    assert "FileNotFoundError" in desk.comments[0]


def test_no_change_is_no_pull_request(desk):
    desk.remote.commit({"src/basket.py": MENDED})
    desk.model.script(NO_TEST, "It is right already.")
    assert ending(desk.take()) == ("handed_off", "no_change")
    desk.assert_nothing_delivered()


def test_a_huge_ticket_reaches_no_model(desk):
    desk.jira.edit(KEY, description="word " * 10_000)
    assert ending(desk.take()) == ("handed_off", "ticket_too_large")
    assert desk.jev.requests + desk.model.requests == []


def test_no_access_is_found_before_the_model_is_paid(desk):
    desk.github.faults.append(github.FORBIDDEN)
    assert ending(desk.take()) == ("handed_off", "no_access")
    assert (desk.model.asked, len(desk.comments)) == ([], 1)


def test_a_token_that_cannot_read_contents_is_told_which_permission_it_lacks(desk):
    desk.github.token_reads_contents = False
    desk.model.script(*MEND)
    assert ending(desk.take()) == ("handed_off", "no_access")
    assert "Contents: read" in desk.inbox[0]


def test_where_there_are_no_drafts_a_plain_pull_request_is_opened(desk):
    desk.github.has_drafts = False
    desk.model.script(*MEND)
    assert (desk.take().outcome, [pull.draft for pull in desk.github.pulls]) == (
        "proposed",
        [False],
    )


def test_a_missing_key_waits_in_the_inbox_and_spares_the_ticket(desk, monkeypatch):
    with monkeypatch.context() as without, pytest.raises(BadKey):
        without.delenv("GITHUB_TOKEN")
        desk.take()
    assert "set GITHUB_TOKEN" in desk.inbox[0]
    assert desk.comments == []

    desk.model.script(*MEND)
    assert desk.take().outcome == "proposed"
    assert desk.inbox == []


@pytest.mark.parametrize(
    ("fault", "mend"), [(NO_BALANCE, "top it up"), (error(404, "Gone"), "maintain-models")]
)
def test_a_model_that_will_not_come_back_is_in_the_inbox_while_it_matters(desk, fault, mend):
    desk.configure(tickets={"max_deferrals": 0})
    desk.model.script(fault)
    assert (desk.take().outcome, desk.comments) == ("deferred", [])
    assert mend in desk.inbox[0]

    desk.jira.edit(KEY, status="Done")
    assert (desk.take().outcome, desk.inbox) == ("ineligible", [])


def test_a_refused_push_is_tried_again_at_no_cost_but_not_for_ever(desk):
    desk.configure(tickets={"max_deferrals": 1})
    desk.remote.hook("pre-receive", "exit 1")
    desk.model.script(*MEND)
    first = desk.take()

    assert ending(first) == ("deferred", "push_refused")
    assert first.not_before > clock.now()
    assert ending(desk.take()) == ("handed_off", "no_access")
    assert len(desk.model.asked) == 3


def test_a_resumed_attempt_undoes_no_one_elses_work(desk):
    desk.model.script(*MEND[:2], *[OVERLOADED] * 3, MEND[2])
    assert desk.take().outcome == "deferred"
    before = desk.remote.heads()["main"]
    desk.remote.commit({"src/basket.py": "# Rewritten meanwhile.\n"})

    assert desk.take().outcome == "proposed"
    assert desk.remote.git("rev-parse", f"{BRANCH}^").strip() == before


def test_a_ticket_edited_during_the_attempt_is_not_delivered(desk):
    meanwhile(desk, lambda: desk.jira.edit(KEY, description="Also round the total."))
    stale = desk.take()

    assert (stale.outcome, stale.exit_status, desk.comments) == ("superseded", 3, [])
    desk.assert_nothing_delivered()

    desk.model.script(*MEND)
    assert desk.take().outcome == "proposed"
    assert "Also round the total." in desk.model.asked[-1].text
    desk.assert_delivered_once()


def test_a_ticket_closed_during_the_attempt_is_not_delivered(desk):
    meanwhile(desk, lambda: desk.jira.edit(KEY, status="Done"))
    assert desk.take().outcome == "ineligible"
    desk.assert_nothing_delivered()


def test_a_later_revision_updates_the_same_pull_request(desk):
    desk.model.script(*MEND)
    desk.take()
    desk.remote.commit({"NOTES": "A reviewer's."}, BRANCH)
    desk.remote.commit({"CHANGES": "Main moved on."})
    desk.jira.edit(KEY, summary="Mend and document the total")
    desk.model.script(NO_TEST, write("Prices add up.\n", "src/README"), "Documented too.")
    assert desk.take().outcome == "proposed"

    (pull,) = desk.github.pulls
    assert pull.title == "ENG-7: Mend and document the total"
    assert "+Prices add up." in pull.body
    assert "+    return sum(prices)" in pull.body
    assert "Main moved on." not in pull.body
    assert "+    return sum(prices)" in desk.model.asked[-1].text
    assert len(desk.remote.subjects(f"main..{BRANCH}")) == 3
    assert len(desk.comments) == 2

    desk.jira.edit(KEY, description="Once more.")
    script = NO_TEST, write("Other words.\n", "src/README"), "Done."
    meanwhile(desk, lambda: desk.remote.commit({"NOTES": "More."}, BRANCH), script)
    assert ending(desk.take()) == ("handed_off", "branch_moved")
    assert desk.remote.read("NOTES", BRANCH) == "More."


def test_a_revision_after_a_closed_pull_request_starts_afresh(desk):
    desk.model.script(NO_TEST, write(MENDED + "# Rejected.\n"), "Done.", *MEND)
    desk.take()
    desk.github.close(1)
    desk.jira.comment(KEY, "Without the remark, please.")

    assert desk.take().link.endswith("/pull/2")
    assert len(desk.remote.subjects(f"main..{BRANCH}")) == 1


def test_lost_replies_double_nothing(desk):
    desk.model.script(*MEND)
    desk.github.lose_next_reply()
    desk.jira.after_comment.append(DROP)
    assert desk.take().outcome == "proposed"
    desk.assert_delivered_once()


def test_a_lost_ledger_doubles_nothing_at_any_step(desk):
    meanwhile(desk, lambda: desk.github.faults.append(github.SECONDARY_LIMIT))
    assert ending(desk.take()) == ("deferred", "rate_limited")
    assert (BRANCH in desk.remote.heads(), desk.github.pulls) == (True, [])

    desk.lose_the_ledger()
    desk.github.after_create.append(github.SECONDARY_LIMIT)
    assert desk.take().outcome == "deferred"
    assert "their record was lost" in desk.github.pulls[0].body

    for _ in ("with no comment yet", "with the comment"):
        desk.lose_the_ledger()
        assert desk.take().link.endswith("/pull/1")
    desk.assert_delivered_once()
    assert len(desk.model.asked) == 3


def test_a_pull_request_merged_before_its_link_was_posted(desk):
    desk.model.script(*MEND)
    desk.github.after_create.append(github.SECONDARY_LIMIT)
    assert desk.take().outcome == "deferred"
    desk.github.merge(1, squash=True, delete_branch=True)
    desk.jira.edit(KEY, status="Done")

    assert desk.take().outcome == "proposed"
    assert (list(desk.remote.heads()), len(desk.github.pulls), len(desk.comments)) == (
        ["main"],
        1,
        1,
    )


def test_a_hand_off_outlives_the_ledger(desk):
    desk.jev.answers = {"information": "not_enough"}
    desk.jira.after_comment.append(rate_limited(seconds=600))
    assert ending(desk.take()) == ("deferred", "rate_limited")
    desk.lose_the_ledger()

    assert ending(desk.take()) == ("handed_off", "unclear")
    assert (len(desk.jev.requests), len(desk.comments), len(desk.inbox)) == (1, 1, 1)


def test_one_run_at_a_time_for_a_ticket(desk):
    with Ledger.open(desk.workspace).work.lease(lease_of("10001")), pytest.raises(Busy):
        desk.take()
    assert TicketRecord.every(Ledger.open(desk.workspace)) == []


def test_a_flexible_ticket_waits_for_off_peak_hours(desk):
    start, end = (f"{clock.now() + timedelta(hours=hours):%H:%M}" for hours in (-1, 2))
    desk.configure(
        model={"off_peak": {"peak": [f"{start}-{end}"]}},
        tickets={"flexible": "12h", "flexible_label": "later"},
    )
    desk.jira.edit(KEY, labels=["later"])
    waiting = desk.take()

    assert ending(waiting) == ("deferred", "off_peak")
    assert (f"{waiting.not_before:%H:%M}", waiting.deferrals, desk.model.asked) == (end, 0, [])

    desk.jira.edit(KEY, labels=[])
    desk.model.script(*MEND)
    assert desk.take().outcome == "proposed"


def test_a_question_about_the_peak_price_goes_with_its_revision(desk):
    desk.configure(
        model={"off_peak": {"peak": ["00:00-24:00"]}},
        tickets={"flexible": {"deadline": "1h", "at_deadline": "inbox"}},
    )
    desk.take()
    desk.jira.comment(KEY, "One more thing.")
    assert (desk.take().reason, len(desk.inbox)) == ("off_peak", 1)

    desk.jira.edit(KEY, status="Done")
    assert (desk.take().outcome, desk.inbox) == ("ineligible", [])


def test_a_ticket_that_a_release_left_half_done_goes_on(desk):
    """Its replies are those of one conversation, which wrote both the test and the change."""
    desk.model.script(*[OVERLOADED] * 3)
    record = desk.take()
    stored = Reply(text="Done.", model="earlier", requested_model="earlier", provider="gemini")
    Ledger.open(desk.workspace).records.put(record.work, "reply/agent-step-1", stored)

    desk.model.script(*MEND)
    assert desk.take().outcome == "proposed"
    desk.assert_delivered_once()


def test_striking_out_is_an_edit_but_an_upgrade_is_not(desk):
    def describe(mark):
        words = {"type": "text", "text": "Round it.", "marks": [{"type": mark}]}
        body = {"type": "doc", "content": [{"type": "paragraph", "content": [words]}]}
        desk.jira.edit(KEY, description=body)

    desk.jira.edit(KEY, description="Round it.")  # As version 0.1 read both of these.
    desk.model.script(call("hand_off", why="How?"), call("hand_off", why="What, then?"))
    first = desk.take()
    Ledger.open(desk.workspace).records.delete(lease_of(first.id), "aliases")
    describe("strong")
    assert (desk.take().revision, len(desk.model.asked)) == (first.revision, 1)

    describe("strike")
    assert desk.take().revision != first.revision
    assert "[struck out: ~~Round it.~~]" in desk.model.asked[-1].texts[0]
