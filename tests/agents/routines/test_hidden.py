"""Credentials and git's own files, as duties and scheduled tasks meet them."""

import os
import subprocess

import pytest

from solver_dagster.agents.changes import working_copy
from tests.agents.changes.trees import contents, make
from tests.agents.routines.office import perform, run_task, shell, write
from tests.servers.gemini import Turn

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2AAAA\n-----END OPENSSH PRIVATE KEY-----\n"
FILES = {
    "notes.txt": "plain words\n",
    ".env": "PASSWORD=hunter2\n",
    "app/deep/.env.local": "PASSWORD=hunter2-local\n",
    "app/deploy": KEY,
    "app/.env": "-> ../settings/production",
    "settings/production": "PASSWORD=hunter2-production\n",
    "shortcut": "-> .env",
    ".env.example": "PASSWORD=choose-one\n",
}
LOOKING = [
    ("list_files", {}),
    *(("read_file", {"path": path}) for path in [*FILES, "twin", ".git/config", "app/../.env"]),
    ("run", {"command": "grep -Ra . . ; cat .git/config .git/logs/HEAD; git remote -v"}),
    ("run", {"command": "git clone -q . /tmp/c; grep -ra . /tmp/c/.env /tmp/c/app"}),
    ("run", {"command": "git cat-file --batch-all-objects --batch | grep -a hunter"}),
    ("run", {"command": "git log --all -p; git diff; git show HEAD:.env HEAD~:old.env"}),
    ("run", {"command": "git log --format=%s; git status -s :!app/.env; git ls-remote --get-url"}),
]


def git(folder, commands):
    roles = ("AUTHOR", "COMMITTER")
    named = {f"GIT_{role}_{what}": "a" for role in roles for what in ("NAME", "EMAIL")}
    subprocess.run(["sh", "-ec", commands], cwd=folder, env=os.environ | named, check=True)


@pytest.fixture
def checkout(office):
    make(office.finance, FILES | {"old.env": "PASSWORD=hunter2-old\n"})
    git(
        office.finance,
        """ln .env twin; git init -q; git add .; git commit -qm First
        git rm -q old.env
        GIT_REFLOG_ACTION='pull https://hunter2@a.b' git commit -qm Second
        git remote add origin https://me:hunter2@example.com/books.git
        git config http.extraHeader 'Authorization: hunter2'; git gc -q""",
    )
    return office.finance


@pytest.fixture(params=["copy", "overlay"])
def kind(request, monkeypatch):
    monkeypatch.setattr(working_copy, "COPIED_FILES", 0 if request.param == "overlay" else 500)


def look_as_a_task(office, folders, calls):
    office.manifest(cwds=[str(folder) for folder in folders])
    for folder in folders:
        office.solver("allow", folder)
    office.server.script(Turn(calls=calls), "Done.")
    run_task(office.workspace, "brief", "now")
    return office.server.asked[-1].tool_results


def assert_only_credentials_were_hidden(office):
    first, last = office.server.asked
    listing, *_, history = last.tool_results
    assert "hunter2" not in "".join([last.text, *last.tool_results])
    assert all("app/deep/.env.local" in told for told in (str(first.body), listing))
    assert "Error: .env is hidden, because it may hold credentials" in last.tool_results
    assert {"plain words\n", "PASSWORD=choose-one\n"} <= set(last.tool_results)
    assert "+PASSWORD=choose-one" in last.tool_results[-2]
    assert history.split("\n")[1:] == ["Second", "First", "https://example.com/books.git", ""]


def test_a_duty_is_told_of_credentials_and_sees_none(office, checkout, kind):
    office.duty(reveal=["./.ENV.example"])
    perform(office, Turn(calls=LOOKING))
    assert_only_credentials_were_hidden(office)


def test_a_task_is_told_of_credentials_and_sees_none(office, checkout):
    office.configure(automations={"reveal": ".env.example"})
    look_as_a_task(office, [checkout], LOOKING)
    assert_only_credentials_were_hidden(office)


def test_a_check_sees_history_and_no_credentials(office, checkout):
    office.duty(may_change=[], checks=["git log --format=%s; cat .env app/deploy; false"])
    run = perform(office)
    assert ("Second" in run.text, "hunter2" in office.server.asked[-1].text) == (True, False)


def test_no_run_changes_credentials_or_git(office, checkout, kind):
    before = contents(checkout)
    office.duty()
    commands = [
        "echo x > .env; echo x >> app/deploy; echo x > app/.npmrc",
        "rm -r app/deep; echo x > app/deep",
        "rm app/.env",
        "echo x > .git/hooks/pre-commit || git config core.pager x || git tag x || echo refused",
        "rm -rf .git; mkdir -p .git/hooks app/.GIT; echo x | tee .git/hooks/pre-commit app/.GIT/x",
    ]
    calls = [("run", {"command": command}) for command in commands]
    calls += [("write_file", {"path": p, "content": "x"}) for p in (".env", ".git/hooks/pre-push")]
    run = perform(office, Turn(calls=calls))
    results = office.server.asked[1].tool_results
    assert ["taken back" in result for result in results[:3]] == [True] * 3
    assert ("refused" in results[3], results[-2][:6], results[-1][:6]) == (True, "Error:", "Error:")
    assert (run.ending, contents(checkout)) == ("finished", before)


@pytest.mark.parametrize("command", ["find . -mindepth 1 -delete", "mv settings old"])
def test_a_folder_does_not_go_without_its_hidden_files(office, checkout, kind, command):
    before = contents(make(checkout, {"settings/colours": "red"}))
    office.duty()
    run = perform(office, write("1", "a"), shell(command))
    assert "the whole command was undone" in office.server.asked[-1].tool_results[-1]
    assert (run.changed, contents(checkout).items() > before.items()) == (["a"], True)


def test_no_check_passes_for_lack_of_a_hidden_file(office, kind):
    make(office.finance, {"in/token.txt": "1", "test_keys.py": f"KEY = {KEY!r}"})
    office.duty(may_change=[], checks=['test -z "$(ls in)" || python3 test_keys.py'])
    run = perform(office)
    assert run.ending == "criteria_not_met"
    assert run.remarks[0].endswith("(`reveal`): in/token.txt, test_keys.py")


def test_a_product_that_would_be_hidden_is_named_at_once(office):
    office.duty(produces=["expiring-credentials.csv"])
    assert "list it in `reveal` too" in office.json("duty", "list")[0]["error"]


@pytest.mark.parametrize(
    "setup", ["git config core.hooksPath tools", "ln -s ../../tools/pre-commit .git/hooks/"]
)
def test_a_hook_outside_dot_git_cannot_be_changed(office, setup):
    git(make(office.finance, {"tools/pre-commit": "true\n"}), f"git init -q; {setup}")
    office.duty()
    assert perform(office, write("false", "tools/pre-commit"), write("x", "a")).changed == ["a"]


def test_every_kind_of_repository_has_its_history_and_no_token(office, checkout, tmp_path):
    git(
        checkout,
        f"""git clone -q --bare . mirror.git; git clone -q . {tmp_path}/outside
        git -C {tmp_path}/outside commit -q --allow-empty -m Outside
        git -c protocol.file.allow=always submodule -q add $PWD/mirror.git part
        git worktree add -q {tmp_path}/tree; mkdir stray
        echo 'gitdir: {tmp_path}/outside/.git' > stray/.git
        for it in mirror.git part; do git -C $it config remote.a.url https://hunter2@a.b; done""",
    )
    places = f"mirror.git part {tmp_path}/tree"
    command = (
        f"for it in {places}; do git -C $it log -1 --format=tformat:$it; done; grep -Ra hunter2@ ."
    )
    command += "; git -C stray log >&2"
    [by_task] = look_as_a_task(
        office, [checkout, tmp_path / "tree"], [("run", {"command": command})]
    )
    office.duty()
    perform(office, shell(command), write("x", "mirror.git/hooks/update"))
    by_duty, refusal = (asked.tool_results[-1] for asked in office.server.asked[-2:])
    assert by_task.split("\n")[1:5] == ["mirror.git", "part", f"{tmp_path}/tree", ""]
    assert by_duty.split("\n")[1:4] == ["mirror.git", "part", ""]
    assert ("hunter2" in by_task + by_duty, "Outside" in by_task + by_duty) == (False, False)
    assert "off limits" in refusal


def test_a_task_sees_no_state_at_any_depth_and_changes_nothing(office, tmp_path):
    folder = make(tmp_path / "code", {"other/.solver/ledger": "private"})
    [result] = look_as_a_task(office, [folder], [("run", {"command": "grep -r . .; touch new"})])
    assert ("private" in result, "Read-only" in result) == (False, True)
