import os
import shutil

import pytest
from pydantic import ValidationError

from solver_dagster.agents.tickets.changes import Original
from solver_dagster.agents.tickets.rules import HandOff, check_paths
from solver_dagster.agents.tools.hidden import Hidden
from solver_dagster.core.config.tickets import TicketSettings
from solver_dagster.core.git.tree import EXECUTABLE, LINK, File, write_files

FILES = {
    ".gitignore": File(b"\xef\xbb\xbf*.log\r\n!\r\nbuild/\r\n"),
    "src/.gitignore": File(b"!kept.log\n/local\n"),
    "src/main.py": File(b"one"),
    "build/tracked": File(b"old"),
    "run.sh": File(b"", EXECUTABLE),
    "link": File(b"src/", LINK),
}


@pytest.fixture
def changes(tmp_path):
    write_files(tmp_path, FILES)
    original = Original(FILES, ["__pycache__/"])
    return lambda **limits: original.changes_in(tmp_path, TicketSettings(**limits))


def test_every_kind_of_change_and_no_litter(changes, tmp_path):
    assert changes() == {}
    litter = ["a.log", "src/a.log", "src/local", "src/__pycache__/main.pyc", "build/output"]
    real = {path: File(b"two") for path in ("build/tracked", "src/kept.log", "src/main.py")}
    write_files(tmp_path, real | dict.fromkeys(litter, File(b"")))
    (tmp_path / "run.sh").chmod(0o644)
    (tmp_path / "link").unlink()

    assert changes() == {"link": None, "run.sh": File(b""), **real}


def test_a_new_gitignore_hides_nothing(changes, tmp_path):
    write_files(tmp_path, {"new/.gitignore": File(b"*"), "new/file": File(b"")})
    assert set(changes()) == {"new/.gitignore", "new/file"}


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("build")])
def test_links_and_special_files_are_refused_unread(changes, tmp_path, make):
    shutil.rmtree(tmp_path / "src")
    make(tmp_path / "src")
    with pytest.raises(HandOff, match="a link or a special file"):
        changes()


@pytest.mark.parametrize("limit", [{"max_changed_files": 1}, {"max_changed_bytes": 4}])
def test_a_change_has_a_size_limit(changes, tmp_path, limit):
    (tmp_path / "new").write_text("12345")
    (tmp_path / "run.sh").unlink()
    with pytest.raises(HandOff, match="larger than"):
        changes(**limit)


@pytest.mark.parametrize(
    ("allowed", "inside", "outside"),
    [
        (["src/"], "src/a/b.py", "vendor/src/b.py"),
        (["./src"], "src/b.py", "src2/b.py"),
        (["*.md"], "README.md", "docs/a.md"),
        (["src/**/*.py"], "src/a/b.py", "src/a/b.sh"),
        (["src/", "!src/keys/"], "src/a.py", "src/keys/a.py"),
        (["src/**", "!src/keys"], "src/a.py", "src/keys/a.py"),
        (["src/", "!src/Keys/"], "src/a.py", "src/keys/a.py"),
        (["docs/*.md"], "docs/a.md", "docs/a.md/conftest.py"),
        (["**/*.md"], "README.md", "docs/a.md/deep/conftest.py"),
        (["README.md", "conf.d/"], "conf.d/a", "README.md/conftest.py"),
        (["src/"], "src/.gitignore", "src/.gitattributes"),
        (["src/*.py", "!src/"], None, "src/a.py"),
        (["src/"], "src/caf\u00e9.py", "src/a\n.py"),
        (["."], "docs/ci.md", ".github/workflows/ci.yml"),
        (["**"], "src/github.py", ".GitHub/actions/a/action.yml"),
        ([".gitlab-ci.yml"], None, ".gitlab-ci.yml"),
        (["**"], ".gitignore", "sub/Jenkinsfile"),
        (["**"], "a.toml", "solver.toml"),
    ],
)
def test_allowed_paths(allowed, inside, outside):
    check_paths([inside] if inside else [], allowed, Hidden())
    with pytest.raises(HandOff, match="refused"):
        check_paths([outside], allowed, Hidden())


@pytest.mark.parametrize("wrong", [{"paths": []}, {"checks": []}, {"paths": ["!"]}, {"repo": "a"}])
def test_a_project_needs_paths_and_checks(wrong):
    project = {"remote": "shop.git", "paths": ["src/"], "checks": ["true"]}
    assert list(TicketSettings(projects={"eng": project}).projects) == ["ENG"]
    with pytest.raises(ValidationError):
        TicketSettings(projects={"ENG": project | wrong})
