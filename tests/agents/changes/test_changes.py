import os
import random
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from solver_dagster.agents.changes import working_copy
from solver_dagster.agents.changes.change_set import ChangeSet, Conflict
from solver_dagster.agents.changes.diff import FileDiff, diffs
from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.tools.files import file_tools
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.core.config.checks import SandboxSettings
from solver_dagster.core.config.routines import DutySettings
from solver_dagster.core.errors import BadInput
from solver_dagster.core.sandbox import Limits, Sandbox, temporary_scratch
from tests.agents.changes.trees import contents, make
from tests.agents.tools.test_files import caller
from tests.requirements import require_tool

FILES = {"a": "1\n", "b": "2\n", "d/a": "3\n", "d/e/a": "4\n", "f/b": "5\n", "link": "-> d"}
NAMES = ["a", "b", "c", "d", "d/a", "d/e", "d/e/a", "d/c", "f", "f/b", "link", "c/a"]
STEPS = [
    "echo {n} >> {0}",
    "rm -rf {0}",
    "rm -rf {0}; mkdir {0}",
    "rm -rf {0}; echo {n} > {0}",
    "mv -T {0} {1}",
    "[ -f {0} ] && chmod +x {0}",
    "rm -rf {0}; ln -s nowhere {0}",
]


@pytest.fixture(params=["copy", "overlay"])
def kind(request, monkeypatch):
    require_tool("bwrap")
    if request.param == "overlay":
        monkeypatch.setattr(working_copy, "COPIED_FILES", 0)
    return request.param


@contextmanager
def copy_of(root):
    snapshot = FolderSnapshot.take(Folder(root), DutySettings())
    with WorkingCopy.of(snapshot, Sandbox(SandboxSettings())) as copy:
        yield copy


def capture(copy, changes):
    changes.capture(copy, {path: new for path, new in copy.written().items() if copy.differs(path)})
    return changes


def change(root, command, store=None):
    with copy_of(root) as copy:
        assert copy.shell(command, Limits()).succeeded
        return capture(copy, ChangeSet(store or root.with_name("store"), root))


def listing(folder):
    return caller(file_tools(folder))("list_files")


@pytest.mark.parametrize("seed", range(12))
def test_any_commands_leave_what_they_would_have_and_can_be_undone(tmp_path, kind, seed):
    chance = random.Random(seed)
    root, direct = (make(tmp_path / name, FILES) for name in ("root", "direct"))
    before, changes = contents(root), ChangeSet(tmp_path / "store", root)
    with copy_of(root) as copy:
        for n in range(3):
            steps = (step.format(*chance.sample(NAMES, 2), n=n) for step in chance.sample(STEPS, 3))
            command = "; ".join(steps)
            subprocess.run(command, shell=True, cwd=direct, capture_output=True)
            copy.shell(command, Limits())
            name = chance.choice(NAMES)
            for folder in (copy, Folder(direct)):
                try:
                    folder.write(name, b"written")
                except Refused:
                    continue
            assert listing(copy) == listing(Folder(direct))
            capture(copy, changes)
    assert contents(root) == before
    with copy_of(root) as fresh:
        fresh.reset(changes.sources)
        assert listing(fresh) == listing(Folder(direct))

    ChangeSet.load(changes.store).apply()
    assert contents(root) == contents(direct)
    ChangeSet.load(changes.store).undo()
    assert contents(root) == before


def test_only_what_changed_is_stored_and_shown(tmp_path, kind):
    root = make(tmp_path / "root", FILES | {"deep/.solver/ledger": "private"})
    command = "! cat deep/.solver/ledger && echo 9 > a && rm b && echo 3 > d/a && echo x > new"
    changes = change(root, f"{command} && mkfifo pipe && touch deep/.solver/mine")
    assert {path for path, file in contents(changes.store).items() if file} == {
        *("changes.json", "old/a", "old/b", "new/a", "new/new")
    }
    assert diffs(changes, "cp1252") == [
        FileDiff("a", "changed", "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+9\n"),
        FileDiff("b", "deleted", "--- a/b\n+++ b/b\n@@ -1 +0,0 @@\n-2\n"),
        FileDiff("new", "created", "--- a/new\n+++ b/new\n@@ -0,0 +1 @@\n+x\n"),
    ]


def test_a_large_folder_is_not_copied(tmp_path):
    help_text = subprocess.run([require_tool("bwrap"), "--help"], capture_output=True)
    if b"--overlay" not in help_text.stdout:
        pytest.skip("bubblewrap before 0.11 has no overlays")
    root = make(tmp_path / "root", {str(number): "x" for number in range(501)})
    with copy_of(root) as copy:
        assert copy.shell("cat * > all", Limits()).succeeded
        assert [(path.name, path.stat().st_size) for path in copy.root.iterdir()] == [("all", 501)]


@pytest.mark.parametrize("when", ["before the run writes", "afterwards"])
@pytest.mark.parametrize("name", ["a", "b", "new"])
def test_a_file_that_a_person_changed_is_not_overwritten(tmp_path, kind, name, when):
    root = make(tmp_path / "root", FILES)
    with copy_of(root) as copy:
        if when != "afterwards":
            (root / name).write_text("theirs")
        copy.shell("echo 9 > a; rm b; echo 9 > new; echo 9 > d/a", Limits())
        changes = capture(copy, ChangeSet(tmp_path / "store", root))
    (root / name).write_text("theirs")
    theirs = contents(root)
    with pytest.raises(Conflict, match=f"changed {name}$"):
        changes.apply()
    assert contents(root) == theirs


def test_a_persons_other_changes_stay(tmp_path, kind):
    root = make(tmp_path / "root", FILES)
    with copy_of(root) as copy:
        copy.shell("echo 9 > a; rm -r f", Limits())
        make(root, {"b": "theirs", "f/theirs": "theirs"})
        (root / "d/a").unlink()
        capture(copy, ChangeSet(tmp_path / "store", root)).apply()
    assert [(root / name).read_text() for name in ("a", "b", "f/theirs")] == [
        "9\n",
        *["theirs"] * 2,
    ]
    assert not (root / "d/a").exists()


def test_nothing_is_applied_through_a_link(tmp_path):
    root, outside = make(tmp_path / "root", FILES), make(tmp_path / "outside", {})
    changes = change(root, "echo 9 > a; echo 9 > f/new")
    shutil.rmtree(root / "f")
    (root / "f").symlink_to(outside)
    with pytest.raises(Conflict):
        changes.apply()
    assert (contents(outside), (root / "a").read_text()) == ({}, "1\n")


def test_an_interrupt_while_applying_rolls_back(tmp_path, monkeypatch):
    root = make(tmp_path / "root", FILES)
    before, changes = contents(root), change(root, "echo 9 > a; rm -r d; echo 9 > z")
    replace = Path.replace

    def interrupted(source, target):
        if target == root / "z":
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        changes.apply()
    assert (contents(root), ChangeSet.load(changes.store).state) == (before, "not_applied")


def test_the_store_can_be_on_another_file_system(tmp_path, monkeypatch):
    root = make(tmp_path / "root", FILES)
    before = contents(root)
    with monkeypatch.context() as patch:
        patch.setattr("tempfile.tempdir", "/dev/shm")
        with temporary_scratch() as store:
            patch.undo()
            changes = change(root, "echo 9 > a; echo 9 > \"$(printf 'caf\\351')\"", store)
            changes.apply()
            assert (root / os.fsdecode(b"caf\xe9")).read_text() == "9\n"
            ChangeSet.load(store).undo()
    assert contents(root) == before


@pytest.mark.parametrize("limit", [{"max_folder_files": 3}, {"max_folder_bytes": 9}])
def test_a_folder_past_a_limit_is_refused(tmp_path, limit):
    with pytest.raises(BadInput, match="holds more than"):
        FolderSnapshot.take(Folder(make(tmp_path, FILES)), DutySettings(**limit))
