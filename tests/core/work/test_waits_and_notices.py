"""A wait ends with its cause, and a notice names the present one."""

from contextlib import suppress
from datetime import timedelta

import pytest

from solver_dagster.agents.tasks.running import TaskRun
from solver_dagster.cli.context import launcher
from solver_dagster.core import clock
from solver_dagster.core.errors import BadInput, SolverError, WorkFailed
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.work.agenda import report_settings
from solver_dagster.defs.routines import launch_options
from tests.agents.routines.office import run_duty, run_task
from tests.servers.gemini import BAD_KEY, CUT_SHORT, MODELS, OVERLOADED, PER_DAY, RETIRED, call


def fail(office, fault, times=1):
    office.server.responder = lambda _: fault
    for _ in range(times):
        with pytest.raises(SolverError):
            run_duty(office.workspace, "reconcile", "soon")


def notices(office):
    return [item["question"] for item in office.json("inbox")]


def dismiss(office):
    office.solver("answer", office.json("inbox")[0]["id"], "seen")


def test_a_task_runs_once_the_name_of_its_model_is_corrected(office):
    office.configure(automations={"enabled": True})
    office.backdate(office.manifest(rrule="FREQ=YEARLY"), days=400)
    office.server.always[MODELS[0]] = RETIRED
    assert office.due_automations() == ["brief"]
    with pytest.raises(SolverError, match="no longer available"):
        run_task(office.workspace, "brief", "if_due")
    office.manifest(rrule="FREQ=YEARLY", prompt="Another prompt mends nothing.")
    assert office.due_automations() == []
    office.manifest(rrule="FREQ=YEARLY", model=MODELS[1])
    assert office.due_automations() == ["brief"]
    assert office.json("automation", "list")[0]["waiting_until"] is None


def test_a_duty_runs_once_its_folder_is_corrected(office):
    (office.finance.parent / "taken").write_text("A file, where a folder should be.")
    office.duty(department="taken")
    with pytest.raises(SolverError, match="cannot work in"):
        run_duty(office.workspace, "reconcile", "if_due")
    office.duty(department="taken", what="Another wish mends nothing.")
    assert (office.due_duties(), len(notices(office))) == ([], 1)
    office.duty()
    assert (office.due_duties(), notices(office)) == (["reconcile"], [])


@pytest.mark.parametrize("ending", ["cancel", WorkFailed("It went wrong.")])
def test_a_task_whose_last_time_came_to_nothing_waits_on_you(office, ending):
    office.configure(automations={"enabled": True})
    until = f"{clock.now() - timedelta(hours=1):%Y%m%dT%H%M%S}Z"
    office.backdate(path := office.manifest(rrule=f"FREQ=DAILY;UNTIL={until}"), days=3)
    assert office.due_automations() == ["brief"]
    TaskRun.open(office.workspace, "brief").close_unrecorded(ending, clock.now())
    text = path.read_text()
    path.write_text("A mistake, whose notice takes the place of any other.")
    assert len(notices(office)) == 1
    path.write_text(text)
    assert "`solver automation run brief --online`" in office.solver("inbox").stdout


def test_settings_that_were_mended_after_the_last_tick_stop_nothing(office):
    office.duty()
    report_settings(office.ledger, BadInput("solver.toml has an unknown key"))
    assert office.json("duty", "list")[0]["state"] == "due"


def test_a_new_duty_says_what_keeps_it_from_running(office):
    keys = ("--bot", "b", "--department", "d", "--what", "Add up.", "--every", "1d")
    written = office.solver("duty", "new", "sums", *keys, "--model", "unheard-of")
    assert "which no provider serves" in written.stdout


def test_a_dismissed_notice_comes_back_with_another_cause_only(office):
    office.duty()
    fail(office, BAD_KEY, times=3)
    assert "3 times in a row, last with bad_key" in notices(office)[0]
    fail(office, BAD_KEY)
    assert "4 times in a row" in notices(office)[0]
    dismiss(office)
    fail(office, BAD_KEY)
    assert notices(office) == []
    fail(office, CUT_SHORT)
    assert ["last with cut_short" in notice for notice in notices(office)] == [True]


@pytest.mark.parametrize("is_dismissed", [False, True])
def test_a_second_mistake_in_a_file_replaces_the_first(office, is_dismissed):
    office.duty()
    fail(office, CUT_SHORT)
    office.duty(every="sometimes")
    assert "`every`" in notices(office)[0]
    if is_dismissed:
        dismiss(office)
        assert notices(office) == []
    office.duty(escalate_wen="x")
    assert ["escalate_wen" in notice for notice in notices(office)] == [True]


@pytest.mark.parametrize("answer", ["Done.", OVERLOADED, PER_DAY])
def test_a_run_under_a_clock_that_was_a_year_ahead_silences_nothing(office, answer):
    office.duty()
    office.server.responder, ahead = lambda _: answer, clock.now() + timedelta(days=365)
    with pytest.MonkeyPatch.context() as patch, suppress(SolverError):
        patch.setattr(clock, "now", lambda: ahead)
        run_duty(office.workspace, "reconcile", "if_due")
    assert office.due_duties(hours=25) == ["reconcile"]


def test_a_lease_that_was_taken_a_year_ahead_is_free(office, monkeypatch):
    key, now = WorkKey("duty", "reconcile"), clock.now()
    monkeypatch.setattr(clock, "now", lambda: now + timedelta(days=365))
    with office.ledger.work.lease(key):
        assert office.ledger.work.is_leased(key)
        monkeypatch.setattr(clock, "now", lambda: now)
        assert not office.ledger.work.is_leased(key)


def test_the_run_of_a_duty_that_waits_shows_its_question(office):
    office.duty()
    office.server.script(call("escalate", question="Is TRF-900 ours?"))
    run_duty(office.workspace, "reconcile", "soon")
    config, tags = launch_options("duty", "reconcile", "soon")
    with launcher(office.workspace) as dagster:
        result = dagster.run("duty", config=config, tags=tags)
        assert dagster.instance.get_runs()[0].tags["solver/reason"] == "waiting_for_answer"
    [output] = result.filter_events(lambda event: event.is_successful_output)
    assert "Is TRF-900 ours?" in output.step_output_data.metadata["question"].value
