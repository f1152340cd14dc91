import pytest
from pydantic import ValidationError

from solver_dagster.agents.tickets.changes import change_in
from solver_dagster.agents.tickets.rules import HandOff, why_forbidden
from solver_dagster.agents.tools.hidden import Hidden
from solver_dagster.core.config.tickets import TicketSettings
from solver_dagster.core.git.tree import EXECUTABLE, LINK, File
from solver_dagster.core.sandbox import Limits
from tests.agents.tickets.projects import checkout_of

FILES = {
    ".gitignore": b"\xef\xbb\xbf*.log\r\n!\r\nbuild/\r\n",
    ".gitattributes": "*.bat text eol=crlf\n*.bin filter=lfs\n",
    "Readme.md": "Prices.\n",
    "src/.gitignore": "!kept.log\n/local\n",
    "src/main.py": "one",
    "build/tracked": "old",
    "run.sh": "",
    "run.bat": "echo one\n",
    "link": "src/",
    "model.bin": "version 1\n",
    "fixed/data": "",
}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    with checkout_of(
        tmp_path_factory.mktemp("changes"),
        FILES,
        modes={"run.sh": EXECUTABLE, "link": LINK},
        submodule="vendor/rates",
        paths=["**", "!fixed/", "!*.bak"],
        checks=["git diff --check"],
        limits={"max_changed_files": 8, "max_changed_bytes": 100},
    ) as opened:
        yield opened


@pytest.fixture
def after(checkout):
    def change(command):
        with checkout.copy({}) as copy:
            done = copy.shell(command, Limits())
            assert done.succeeded, done.stderr
            return change_in(copy, checkout)

    return change


def test_every_kind_of_change_and_no_litter(after):
    change = after(
        "mkdir src/__pycache__; touch Readme.md a.log src/a.log src/local src/__pycache__/main.pyc "
        "build/output shop.py.bak fixed/out.txt; chmod -x run.sh; rm link; mkdir src/.git; "
        "printf two | tee build/tracked src/kept.log src/main.py src/.git/HEAD"
    )
    written = dict.fromkeys(("build/tracked", "src/kept.log", "src/main.py"), File(b"two"))
    assert change.files == {"link": None, "run.sh": File(b""), **written}
    assert (change.dropped, change.refused) == (["fixed/out.txt", "shop.py.bak"], {})


def test_a_new_gitignore_hides_nothing(after):
    change = after("mkdir new; echo '*' > new/.gitignore; touch new/file")
    assert set(change.files) == {"new/.gitignore", "new/file"}


def test_a_file_and_a_folder_can_take_each_others_place(after, checkout):
    change = after("rm -r run.sh src; mkdir run.sh; touch run.sh/a src; mv Readme.md README.md")
    assert (change.refused, checkout.failure(change.files)) == ({}, None)
    assert {path for path, file in change.files.items() if file} == {"run.sh/a", "src", "README.md"}


@pytest.mark.parametrize(
    ("command", "path", "why"),
    [
        ("ln -s build src/out", "src/out", "is a link"),
        ("echo 1 > vendor/rates/eur", "vendor/rates/eur", "is in a submodule"),
        ("rmdir vendor/rates; echo 1 > vendor/rates", "vendor/rates", "is in a submodule"),
        ("rm -r vendor; echo 1 > vendor", "vendor", "files that have to stay"),
        ("echo 2 > model.bin", "model.bin", "Git LFS"),
        ("echo 2 > src/new.bin", "src/new.bin", "Git LFS"),
        ("echo 2 > README.md", "README.md", "clashes with 'Readme.md'"),
        ("mkdir Src; echo 2 > Src/a.py", "Src/a.py", "clashes with 'src'"),
        ("rm fixed/data", "fixed/data", "outside the allowed paths"),
    ],
)
def test_what_cannot_be_changed(after, command, path, why):
    change = after(command)
    assert (change.files, list(change.refused)) == ({}, [path])
    assert why in change.refusal


def test_line_ends_are_as_git_stores_them_and_checks_them_out(after, checkout):
    assert checkout.git.file("run.bat") == File(b"echo one\r\n")
    change = after("echo 'echo one' > run.bat; echo 'echo two' > new.bat")
    assert change.files == {"new.bat": File(b"echo two\r\n")}
    assert checkout.git.stored(change.files) == {"new.bat": File(b"echo two\n")}


def test_a_check_can_ask_git_about_the_change(checkout):
    assert checkout.failure({"src/main.py": File(b"two\n")}) is None
    assert "trailing whitespace" in checkout.failure({"src/main.py": File(b"two \n")}).output


@pytest.mark.parametrize("command", ["touch $(seq 9)", "seq 99 > numbers"])
def test_a_change_has_a_size_limit(after, command):
    with pytest.raises(HandOff, match="larger than"):
        after(command)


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
    assert not (inside and why_forbidden(inside, allowed, Hidden()))
    assert why_forbidden(outside, allowed, Hidden())


@pytest.mark.parametrize("wrong", [{"paths": []}, {"checks": []}, {"paths": ["!"]}, {"repo": "a"}])
def test_a_project_needs_paths_and_checks(wrong):
    project = {"remote": "shop.git", "paths": ["src/"], "checks": ["true"]}
    assert list(TicketSettings(projects={"eng": project}).projects) == ["ENG"]
    with pytest.raises(ValidationError):
        TicketSettings(projects={"ENG": project | wrong})
