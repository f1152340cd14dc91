import shutil

from solver_dagster.defs.ownership import home
from tests.daemon import REPOSITORY, solver_up

STATES = """query($r: RepositorySelector!) { repositoryOrError(repositorySelector: $r) {
    ... on Repository { schedules { state: scheduleState { id name status } }
        sensors { state: sensorState { id name status } } } } }"""
STOP = """mutation($schedule: String, $sensor: String) {
    stopRunningSchedule(id: $schedule) { __typename } stopSensor(id: $sensor) { __typename } }"""
START = "mutation($s: SensorSelector!) { startSensor(sensorSelector: $s) { __typename } }"


def states(daemon, field):
    found = daemon.graphql(STATES, r=REPOSITORY)["repositoryOrError"]
    return {it["state"]["name"]: it["state"][field] for kind in found.values() for it in kind}


def test_what_is_switched_off_stays_off_when_dagsters_storage_is_lost(office):
    with solver_up(office.root) as daemon:
        ids, at_first = states(daemon, "id"), states(daemon, "status")
        daemon.graphql(STOP, schedule=ids["daily_schedule"], sensor=ids["duties_due"])
    shutil.rmtree(home(office.workspace))
    with solver_up(office.root) as daemon:
        off = dict.fromkeys(("daily_schedule", "duties_due"), "STOPPED")
        assert states(daemon, "status") == at_first | off != at_first
        daemon.graphql(START, s=REPOSITORY | {"sensorName": "duties_due"})
        assert states(daemon, "status")["duties_due"] == "RUNNING"
