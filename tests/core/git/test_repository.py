import shutil
import subprocess
import sys

import pytest

from solver_dagster.core.errors import BadInput, PushRefused, Unavailable
from solver_dagster.core.git.repository import MAX_PUSHES, Push
from solver_dagster.core.git.tree import EXECUTABLE, LINK, File
from tests.remotes import BareRemote


def deliver(repository, files, before_push=lambda: None):
    def plan(heads):
        commit = repository.commit(heads.get("main"), files, "Add files")
        before_push()
        return Push("main", commit)

    return repository.deliver(plan)


def main_tree(repository):
    return repository.tree(repository.fetch()["main"])


def test_each_file_is_found_among_names_that_sort_close_to_it(open_repository):
    assert "a" not in open_repository().tree(None)
    paths = ["a-b", "a.md", "a/b.md", "a/b/c.md", "a/b0.md", "a/\t.md", "a/é.md", "a0", "z"]
    deliver(open_repository(), {path: path for path in paths})
    tree = main_tree(open_repository())

    assert tree.texts([*paths, "", "a", "a/", "a/b", "a/c.md", "zz"]) == {p: p for p in paths}
    assert tree.names_in("a", ".md") == {"b", "b0", "\t", "é"}
    assert (tree.names_in("", ""), tree.names_in("b", "")) == ({"a-b", "a.md", "a0", "z"}, set())


def test_any_name_content_and_mode_survive_a_delivery(open_repository, remote, tmp_path):
    remote.commit({"old.txt": "old"})
    files = {
        'a "b"\\c\n é.txt': File(b"\x00\xff\r\n"),
        "-option/run.sh": File(b"echo\n", EXECUTABLE),
        "link": File(b"-option/run.sh", LINK),
        "empty": File(b""),
    }
    pushed = deliver(open_repository(), {**files, "old.txt": None})

    assert remote.heads() == {"main": pushed.commit}
    tree = main_tree(open_repository(name="other"))
    assert tree.files(tree.paths) == files
    tree.export(tmp_path / "export")
    assert (tmp_path / "export/link").read_text() == "echo\n"
    assert (tmp_path / "export/-option/run.sh").stat().st_mode & 0o100


def test_a_rival_push_is_built_on_and_never_overwritten(open_repository, remote):
    rivals = iter([{"first": "1"}, {"second": "2"}])
    deliver(
        open_repository(), {"ours": "3"}, lambda: (f := next(rivals, None)) and remote.commit(f)
    )

    assert remote.paths() == {"first", "second", "ours"}
    assert remote.subjects() == ["Change by someone else"] * 2 + ["Add files"]


def replace_the_branch(repository, content):
    def plan(heads):
        commit = repository.commit(heads["main"], {"index": content}, "Update the index")
        return Push("solver/index", commit, replaces=heads.get("solver/index"))

    return repository.deliver(plan)


def rebase(remote, branch, folder):
    """As GitHub's button does, it replays each commit that is no merge, and fails on a conflict."""
    git = ["git", "-C", remote.clone(folder), "-c", "user.name=A", "-c", "user.email=a@b.invalid"]
    subprocess.run([*git, "rebase", "--quiet", "origin/main", f"origin/{branch}"], check=True)
    subprocess.run([*git, "push", "--quiet", "origin", "HEAD:main"], check=True)


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_each_merge_method_gives_a_replaced_branchs_new_content(
    open_repository, remote, tmp_path, method
):
    remote.commit({"index": "0\n"})
    replace_the_branch(repository := open_repository(), "1\n")
    remote.commit({"index": "2\n", "other": ""})
    replace_the_branch(repository, "3\n")

    if method == "rebase":
        rebase(remote, "solver/index", tmp_path / "clone")
    else:
        remote.merge("solver/index", squash=method == "squash")
    assert (remote.read("index"), remote.paths()) == ("3\n", {"index", "other"})


def test_a_branch_is_replaced_without_force_where_that_is_forbidden(open_repository, remote):
    remote.commit({"index": "0\n"})
    remote.git("config", "receive.denyNonFastForwards", "true")
    replace_the_branch(repository := open_repository(), "1\n")

    assert replace_the_branch(repository, "2\n").commit == remote.heads()["solver/index"]
    remote.merge("solver/index")
    assert remote.read("index") == "2\n"


def test_losing_every_race_has_an_end(open_repository, remote):
    with pytest.raises(PushRefused, match="times in a row"):
        deliver(open_repository(), {"ours": ""}, lambda: remote.commit({"rival": ""}))
    assert len(remote.subjects()) == MAX_PUSHES


def test_a_refused_push_says_why_and_can_be_tried_again(open_repository, remote):
    hook = remote.hook("pre-receive", "echo main is frozen; exit 1")
    with pytest.raises(PushRefused, match="main is frozen"):
        deliver(open_repository(), {"a": "1"})
    assert remote.heads() == {}

    hook.unlink()
    deliver(open_repository(), {"a": "1"})
    assert remote.paths() == {"a"}


def test_a_push_whose_reply_was_lost_is_recognised(open_repository, remote):
    remote.hook("post-receive", "kill -9 $PPID")
    pushed = deliver(open_repository(), {"a": "1"})

    assert remote.heads() == {"main": pushed.commit}
    assert remote.subjects() == ["Add files"]


def _leave_locks(cache):
    for name in ("refs/heads/main.lock", "packed-refs.lock", "config.lock"):
        (cache / name).touch()


def _cut_packs_short(cache):
    for pack in cache.glob("objects/pack/*.pack"):
        pack.chmod(0o644)
        pack.write_bytes(pack.read_bytes()[:20])


@pytest.mark.parametrize(
    "damage",
    [
        _leave_locks,
        _cut_packs_short,
        lambda cache: (cache / "HEAD").write_text(""),
        lambda cache: (cache / "refs/heads/main").write_text(""),
        lambda cache: shutil.rmtree(cache / "objects/pack"),
        shutil.rmtree,
    ],
)
def test_a_damaged_cache_heals_itself(open_repository, remote, tmp_path, damage):
    remote.commit({"a": "1"})
    repository = open_repository()
    earlier = main_tree(repository)
    remote.commit({"b": "2"})
    damage(*tmp_path.glob("workspace/.solver/git/*.git"))

    deliver(repository, {"c": "3"})
    assert remote.paths() == {"a", "b", "c"}
    assert earlier.read("a") == "1"


@pytest.mark.parametrize("files", [{"a": "1"}, {"a": "1", "b": "2"}])
def test_a_file_that_the_cache_lost_is_not_taken_for_absent(
    open_repository, remote, tmp_path, files
):
    remote.commit(files)
    tree = main_tree(open_repository())
    assert "a" in tree
    _cut_packs_short(*tmp_path.glob("workspace/.solver/git/*.git"))

    assert tree.texts(files) == files


def test_a_cache_that_cannot_be_written_defers(open_repository, tmp_path):
    (tmp_path / "workspace").mkdir()
    (tmp_path / "workspace/.solver").write_text("a file where the folder should be")
    with pytest.raises(Unavailable, match="cannot use") as failure:
        open_repository().fetch()
    assert failure.value.reason == "storage_unavailable"


def test_an_unreachable_remote_leaves_the_cache_alone(open_repository, remote, tmp_path):
    remote.commit({"a": "1"})
    repository = open_repository()
    tree = main_tree(repository)
    remote.path.rename(tmp_path / "away")

    with pytest.raises(Unavailable, match="check the address") as failure:
        repository.fetch()
    assert failure.value.reason == "remote_unreachable"
    assert tree.read("a") == "1"


_PUSHER = """
import sys
from pathlib import Path
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.git.repository import GitRepository, Push
git = GitRepository(Workspace(Path(sys.argv[1]), Settings()), sys.argv[2])
for name in sys.argv[3]:
    git.deliver(lambda heads: Push("main", git.commit(heads.get("main"), {name: ""}, name)))
"""


def test_processes_share_one_cache(remote, tmp_path):
    pushers = [
        subprocess.Popen([sys.executable, "-c", _PUSHER, tmp_path, remote.path, names])
        for names in ("abc", "def", "ghi")
    ]
    assert [pusher.wait() for pusher in pushers] == [0, 0, 0]
    assert sorted(remote.subjects()) == list("abcdefghi")


def test_packs_do_not_pile_up(open_repository, monkeypatch, tmp_path):
    monkeypatch.setattr("solver_dagster.core.git.cache.MOST_PACKS", 3)
    repository = open_repository()
    for day in range(8):
        deliver(repository, {f"{day}": f"{day}"})
    assert len(list(tmp_path.glob("workspace/.solver/git/*/objects/pack/*.pack"))) <= 4


@pytest.mark.parametrize(
    ("branches", "named", "expected"),
    [
        ([], None, ("main", None)),
        (["trunk"], None, ("trunk", "trunk")),
        (["trunk", "main"], None, ("main", "main")),
        (["trunk", "live"], "live", ("live", "live")),
        (["trunk"], "live", ("live", "trunk")),
        (["solver/failed-days"], None, ("main", None)),
    ],
)
def test_the_main_branch(open_repository, tmp_path, branches, named, expected):
    remote = BareRemote(tmp_path / "other.git", head=(branches or ["master"])[0])
    heads = {branch: remote.commit({branch: ""}, branch) for branch in branches}
    repository = open_repository(str(remote.path))

    assert repository.main_branch(repository.fetch(), named) == (
        expected[0],
        heads.get(expected[1]),
    )


def test_a_branch_that_moved_on_is_not_deleted(open_repository, remote):
    old = remote.commit({"a": ""}, "topic")
    new = remote.commit({"b": ""}, "topic")
    repository = open_repository()
    repository.fetch()

    repository.delete_branch("topic", old)
    assert remote.heads() == {"topic": new}
    repository.delete_branch("topic", new)
    assert remote.heads() == {}


@pytest.mark.parametrize("path", ["../outside", ".git/config"])
def test_an_export_stays_in_its_folder(open_repository, remote, tmp_path, path):
    remote.commit({path: "text"})
    with pytest.raises(BadInput, match="unsafe path"):
        main_tree(open_repository()).export(tmp_path / "export")
    assert not (tmp_path / "export" / path).exists()
