import json
import os
import tomllib
from datetime import UTC, datetime

import pytest
import tomlkit

from solver_dagster.agents.tasks import journal

DONE = journal.Record(at=datetime(2026, 1, 3, tzinfo=UTC), status="ok", summary="Done.")
CODEX = '''\
# Mine; do not remove.
version = 1
id = "brief"
kind = "cron"
name = "朝のまとめ"
prompt = """
Read [$notes](/skills/notes.md).
status = "not this one"
"""
status   =   "ACTIVE"  # since March
rrule = "DTSTART;TZID=Asia/Tokyo:20260105T083000\\nRRULE:FREQ=DAILY"
model = "gpt-5.5"
reasoning_effort = "xhigh"
execution_environment = "worktree"
cwds = ['C:\\Users\\me\\notes', "/home/me/notes"]
target = { type = "project", project_id = "p1" }
created_at = 1767225600000
updated_at = 1767225600123

[future]
status = "kept"
'''


def listed(office):
    return {row["id"]: row for row in office.json("automation", "list")}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_pause_and_resume_change_only_the_status(office, encoding, newline):
    path = office.manifest()
    path.write_text(CODEX, encoding=encoding, newline=newline)
    path.chmod(0o600)
    original = path.read_bytes()
    row = listed(office)["brief"]
    assert (row["status"], row["error"]) == ("ACTIVE", None)
    assert [time[10:] for time in row["next_runs"]] == ["T08:30:00+09:00"] * 5

    assert office.solver("automation", "pause", "brief").status == 0
    assert path.read_bytes() == original.replace(b'"ACTIVE"', b'"PAUSED"')
    assert office.solver("automation", "resume", "brief").status == 0
    assert path.read_bytes() == original
    assert path.stat().st_mode & 0o777 == 0o600


def test_sparse_manifests_and_other_statuses_are_listed(office):
    office.manifest("beat", kind="heartbeat", model=None, target_thread_id="t", status="INACTIVE")
    office.manifest("bare", version=None, kind=None, name=None, status=None, extra={"a": 1})
    assert {name: (row["status"], row["error"]) for name, row in listed(office).items()} == {
        "beat": ("INACTIVE", None),
        "bare": ("PAUSED", None),
    }
    office.solver("automation", "resume", "bare")
    assert listed(office)["bare"]["status"] == "ACTIVE"


def test_a_misspelt_status_is_an_error_that_pause_mends(office):
    office.manifest(status="ACTIV")
    assert (
        "must be ACTIVE to fire or PAUSED to rest, not 'ACTIV'" in listed(office)["brief"]["error"]
    )
    office.solver("automation", "pause", "brief")
    assert listed(office)["brief"]["error"] is None


def test_a_rule_without_a_zone_is_in_the_workspaces(office):
    office.configure(schedule={"timezone": "Asia/Kolkata"})
    office.manifest(rrule="RRULE:FREQ=DAILY;BYHOUR=9,17;BYMINUTE=0,45", created_at=1767225612345)
    times = {time[11:] for time in listed(office)["brief"]["next_runs"]}
    assert times == {f"{hour}:{minute}:00+05:30" for hour in ("09", 17) for minute in ("00", 45)}


@pytest.mark.parametrize(
    "created", [4102488000000, 4102488000, 4102488000.25, datetime(2100, 1, 1, 12, tzinfo=UTC)]
)
def test_a_count_runs_from_created_at_however_that_is_written(office, created):
    office.manifest(version="1", rrule="FREQ=DAILY;COUNT=1", created_at=created)
    assert listed(office)["brief"]["next_runs"] == ["2100-01-02T00:00:00+00:00"]


def test_each_broken_file_has_its_error_and_stops_nothing_else(office):
    office.manifest("sound")
    office.manifest("never", rrule="FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30")
    syntax = {"template": b"id = {{id}}", "latin": b'id = "\xe9"', "deep": b"a = " + b"[" * 9000}
    syntax["huge"] = b"#" * 1_000_001
    for name, content in syntax.items():
        office.manifest(name).write_bytes(content)
    contract = {
        "silent": {"prompt": " "},
        "ruleless": {"rrule": None},
        "cron": {"rrule": "0 9 * * *"},
        "later": {"version": 2},
        "copied": {"id": "sound"},
        "escaping": {"id": "../../escaping"},
        "stringly": {"cwds": "/home/me"},
        "ancient": {"created_at": 10**18},
    }
    for name, keys in contract.items():
        office.manifest(name, **keys)
    (office.root / "automations" / "README.md").touch()
    (office.root / "automations" / "empty").mkdir()

    rows = listed(office)
    assert {name: (row["error"] or "").partition(": ")[0] for name, row in rows.items()} == (
        {"sound": "", "never": ""}
        | dict.fromkeys(syntax, "toml")
        | dict.fromkeys(contract, "manifest")
    )
    assert rows["never"]["next_runs"] == []
    assert "never" in office.solver("automation", "list").stdout
    assert office.solver("automation", "run", "template", "--online").status == 2
    assert office.solver("automation", "pause", "cron").status == 0


def test_a_renamed_folder_is_the_task_and_a_copy_needs_an_id_of_its_own(office):
    office.manifest("renamed", id="automation", employee_id=7)
    office.manifest("brief")
    office.manifest("brief copy", id="brief")
    rows = listed(office)
    assert (rows["renamed"]["error"], rows["brief"]["error"]) == (None, None)
    assert 'set id = "brief copy"' in rows["brief copy"]["error"]
    [request] = office.json("automation", "run", "renamed")
    assert request["request_id"] == "automation-renamed"
    assert "automation id: renamed" in request["system"]
    assert office.solver("automation", "run", "brief copy").status == 2


def test_the_folder_can_be_codexs_own(office, tmp_path):
    office.manifest()
    (office.root / "automations").rename(tmp_path / "codex")
    assert listed(office) == {}
    office.configure(automations={"folder": str(tmp_path / "codex")})
    assert list(listed(office)) == ["brief"]


@pytest.mark.parametrize("command", ["run", "journal", "show", "pause", "resume"])
def test_an_id_is_never_a_path(office, command):
    office.manifest("inside")
    outside = office.manifest("outside").parent.rename(office.root / "outside")
    for name in ("../outside", "inside/../../outside", outside, "..", "missing"):
        assert office.solver("automation", command, name).status == 2


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_lines_that_are_not_records_are_skipped_and_never_changed(office, line_end):
    path = office.manifest().with_name("memory.md")
    assert office.json("automation", "journal", "brief") == []
    old = {"at": "2026-01-01T09:00:00Z", "status": "noop", "summary": "a\u2028b"}
    lines = [
        json.dumps(old, ensure_ascii=False),
        *("", "- 2026-01-02 Codex wrote this", '{"at": "cut', "[1]", '{"a":' * 9000),
        *(json.dumps(old | wrong) for wrong in ({"status": "fine"}, {"at": 1}, {"summary": None})),
    ]
    before = line_end.join(lines).encode("utf-8-sig") + b"\n\xff no line end"
    path.write_bytes(before)

    journal.append(path.parent, DONE)

    assert path.read_bytes().startswith(before + b"\n{")
    first, second = office.json("automation", "journal", "brief")
    assert first == old
    assert (second["status"], second["summary"]) == ("ok", "Done.")


@pytest.mark.parametrize(("status", "summary"), [("fine", "Done."), ("ok", "x" * 201)])
def test_a_record_is_validated_before_any_byte_is_written(tmp_path, status, summary):
    with pytest.raises(ValueError, match="validation error"):
        journal.append(tmp_path, journal.Record(at=DONE.at, status=status, summary=summary))
    assert list(tmp_path.iterdir()) == []


def test_a_journal_that_is_a_link_or_a_pipe_is_left_alone(tmp_path, caplog):
    for name in ("link", "pipe"):
        (tmp_path / name).mkdir()
    (tmp_path / "link/memory.md").symlink_to(tmp_path / "victim")
    os.mkfifo(tmp_path / "pipe/memory.md")
    for name in ("link", "pipe"):
        journal.append(tmp_path / name, DONE)
        assert journal.read(tmp_path / name) == []
    assert caplog.text.count("was not written") == 2
    assert not (tmp_path / "victim").exists()


EMPLOYEE = {
    "id": "ana",
    "model": "gemini-3.8-flash",
    "role": "analyst",
    "schedule": [
        {"name": "Stand-up", "prompt": 'Say "hi"\nstatus = "ACTIVE"', "rrule": "FREQ=DAILY"},
        {"name": "Review", "prompt": "Review.", "rrule": "RRULE:FREQ=WEEKLY;BYDAY=FR"},
    ],
}


def schedule(office, employee, *options):
    file = office.root / "employee.json"
    file.write_text(json.dumps(employee), encoding="utf-8-sig")
    out = office.root / "automations"
    return office.solver("employee", "schedule", file, "--out", out, "--json", *options)


def changes(result):
    return [line["change"] for line in result.lines]


def test_an_employees_schedule_becomes_paused_manifests(office):
    assert changes(schedule(office, EMPLOYEE)) == ["written", "written"]
    assert {name: (row["status"], row["error"]) for name, row in listed(office).items()} == (
        dict.fromkeys(["emp-ana-0", "emp-ana-1"], ("PAUSED", None))
    )
    first = tomllib.loads((office.root / "automations/emp-ana-0/automation.toml").read_text())
    assert first["employee_id"] == "ana"
    assert first.items() >= EMPLOYEE["schedule"][0].items()

    saved = office.root / "automations/emp-ana-0/automation.toml"
    saved.write_bytes(saved.read_bytes().replace(b"\n", b"\r\n"))  # As git does on Windows.
    file = office.root / "ana.toml"
    file.write_text(tomlkit.dumps(EMPLOYEE))
    again = office.json("employee", "schedule", file, "--out", office.root / "automations")
    assert [line["change"] for line in again] == ["unchanged", "unchanged"]


def test_writing_again_keeps_a_users_edits_unless_forced(office):
    schedule(office, EMPLOYEE)
    office.solver("automation", "resume", "emp-ana-0")
    changed = EMPLOYEE | {"model": "gemini-3.6-flash"}
    assert changes(schedule(office, changed)) == ["kept", "written"]
    assert listed(office)["emp-ana-0"]["status"] == "ACTIVE"

    shorter = changed | {"schedule": EMPLOYEE["schedule"][:1]}
    assert changes(schedule(office, shorter, "--force")) == ["written", "left_over"]
    assert [row["status"] for row in listed(office).values()] == ["PAUSED", "PAUSED"]


@pytest.mark.parametrize(
    "wrong",
    [
        {"id": "../../ana"},
        {"schedule": None},
        {"schedule": [*EMPLOYEE["schedule"], {"name": "x", "prompt": "x", "rrule": "often"}]},
    ],
)
def test_a_wrong_employee_file_writes_nothing(office, wrong):
    assert schedule(office, EMPLOYEE | wrong).status == 2
    assert not (office.root / "automations").exists()
