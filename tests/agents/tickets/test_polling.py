import dagster as dg
import pytest

from solver_dagster.agents.tickets.record import TicketRecord
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, BadKey, Unavailable
from solver_dagster.core.ledger import Ledger
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.defs.site import Site
from solver_dagster.defs.tickets import build, run_config
from tests.agents.tickets.desk import KEY, MEND, due_tickets
from tests.cli_runner import configure
from tests.servers.jev import UNPROCESSABLE
from tests.servers.jira import rate_limited


def due(desk):
    return [record.key for record in due_tickets(desk.workspace)]


def test_the_sensor_takes_a_ticket_once(desk):
    desk.jira.add("ENG-8", "Finished", status="Done")
    desk.model.script(*MEND)
    definitions = build_definitions(desk.workspace)
    sensor = definitions.resolve_sensor_def("jira_tickets")
    assert sensor.default_status == dg.DefaultSensorStatus.RUNNING

    with dg.instance_for_test() as instance:

        def tick():
            with dg.build_sensor_context(
                instance=instance, definitions=definitions, resources=definitions.resources
            ) as context:
                return sensor.evaluate_tick(context).run_requests

        (request,) = tick()
        queued = instance.create_run_for_job(
            definitions.resolve_job_def("ticket"), run_config=request.run_config, tags=request.tags
        )
        assert tick() == []
        instance.report_run_canceled(queued)
        assert tick() == tick() == []
        assert TicketRecord.every(Ledger.open(desk.workspace))[0].reason == "cancelled"

        definitions.resolve_job_def("ticket").execute_in_process(run_config(KEY))
        desk.assert_delivered_once()
        assert tick() == []


def test_the_sensor_is_off_until_configured(tmp_path):
    (tmp_path / "solver.toml").touch()
    workspace = Workspace(tmp_path, Settings())
    sensor = build_definitions(workspace).resolve_sensor_def("jira_tickets")
    assert sensor.default_status == dg.DefaultSensorStatus.STOPPED
    assert due_tickets(workspace) == []


def test_the_sensor_runs_with_no_query_so_that_a_webhooks_deferred_work_goes_on(tmp_path):
    configure(tmp_path, jira={"base_url": "http://127.0.0.1:9", "email": "me@example.invalid"})
    (sensor,) = build(Site(Workspace.open(tmp_path))).sensors
    assert sensor.default_status == dg.DefaultSensorStatus.RUNNING


def test_only_new_content_is_due_and_only_a_change_is_read(desk):
    desk.jev.answers = {"information": "not_enough"}
    desk.take()
    assert due(desk) == []
    desk.jira.requests.clear()
    assert due(desk) == []
    assert not [request for request in desk.jira.requests if "/issue/" in request.path]

    desk.jira.comment(KEY, "Here is more.")
    assert due(desk) == [KEY]


def test_deferred_work_waits_and_is_finished_outside_the_query(desk):
    desk.jev.faults.append(UNPROCESSABLE)
    record = desk.take()
    assert (record.outcome, due(desk)) == ("deferred", [])

    ledger = Ledger.open(desk.workspace)
    ledger.work.record(record.work, "deferred", not_before=None)
    del desk.jira.issues[KEY]
    assert due(desk) == [KEY]
    with pytest.raises(BadInput):
        desk.take()
    assert (TicketRecord.every(ledger)[0].reason, due(desk)) == ("unknown_ticket", [])


def test_an_unreadable_ticket_holds_up_no_other(desk):
    nested = {"type": "text", "text": "deep"}
    for _ in range(200):
        nested = {"type": "blockquote", "content": [nested]}
    desk.jira.edit(KEY, description=nested)
    desk.jira.add("ENG-8", "Plain")
    assert due(desk) == ["ENG-8"]


def test_a_bad_token_is_in_the_inbox_until_it_is_mended(desk, monkeypatch):
    with monkeypatch.context() as expired, pytest.raises(BadKey):
        expired.setenv("JIRA_API_TOKEN", "an-expired-token")
        due(desk)
    assert "Jira refused the token" in desk.inbox[0]
    assert (due(desk), desk.inbox) == ([KEY], [])


def test_a_rate_limit_pauses_the_polling(desk):
    desk.jira.faults.append(rate_limited(seconds=600))
    with pytest.raises(Unavailable):
        due(desk)
    assert (due(desk), len(desk.jira.requests)) == ([], 1)
