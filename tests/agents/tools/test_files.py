import os

import pytest

from solver_dagster.agents.tools.command import read_only_run_tool
from solver_dagster.agents.tools.files import file_tools, reading_tools
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.stand_ins import StandIns
from solver_dagster.agents.tools.tool import Allowance, Refused
from solver_dagster.core.config.checks import SandboxSettings
from solver_dagster.core.sandbox import Sandbox
from tests.requirements import require_tool


@pytest.fixture
def home(tmp_path):
    for name in ("home/sub", "home/.git", "home-next-door"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "home-next-door/private.txt").write_text("private")
    (tmp_path / "home/.git/config").write_text("private")
    (tmp_path / "home/a.txt").write_text("alpha")
    (tmp_path / "home/out").symlink_to(tmp_path / "home-next-door")
    (tmp_path / "home/out.txt").symlink_to("../home-next-door/private.txt")
    (tmp_path / "home/dangling").symlink_to("../home-next-door/new.txt")
    (tmp_path / "home/git").symlink_to(".git")
    (tmp_path / "home/loop").symlink_to("loop")
    os.mkfifo(tmp_path / "home/pipe")
    return tmp_path / "home"


def run_tool(folder):
    stand_ins = StandIns(Sandbox(SandboxSettings()), [folder], folder.root.parent)
    return read_only_run_tool(stand_ins, zone="UTC")


def caller(tools, seconds=60):
    by_name = {tool.name: tool for tool in tools}
    return lambda name, **arguments: by_name[name].call(arguments, Allowance(seconds, 500))


@pytest.fixture
def use(home):
    return caller(file_tools(Folder(home)))


@pytest.mark.parametrize(
    "path",
    [
        "../home-next-door/private.txt",
        "sub/../../home-next-door/private.txt",
        "{parent}/home-next-door/private.txt",
        "out/private.txt",
        "out/../home-next-door/private.txt",
        "loop/../out/private.txt",
        "out.txt",
        "dangling",
        ".git/config",
        "sub/.GIT/config",
        "git/config",
        "loop",
        "pipe",
        "a.txt/below",
        "a\0b",
        "x" * 300,
        "x/" * 50,
        "x/" * 5000,
    ],
    ids=lambda path: path[:40],
)
def test_nothing_outside_or_special_is_read_written_or_listed(home, use, path):
    path = path.format(parent=home.parent)
    for tool in ("read_file", "write_file", "list_files"):
        with pytest.raises(Refused):
            use(tool, path=path, content="changed")
    assert {file.name: file.read_text() for file in (home / "out").iterdir()} == {
        "private.txt": "private"
    }
    assert (home / ".git/config").read_text() == "private"


def test_writing_makes_folders_and_keeps_permissions(home, use):
    (home / "a.txt").chmod(0o755)
    (home / "inner").symlink_to("a.txt")
    use("write_file", path="inner", content="beta\r\n")
    use("write_file", path="new/deep/é.txt", content="ü")
    assert (home / "a.txt").read_bytes() == b"beta\r\n"
    assert os.access(home / "a.txt", os.X_OK)
    assert use("read_file", path=str(home / "new/deep/é.txt")) == "ü"


def test_writing_does_not_pass_through_a_hard_link(home, use):
    (home / "twin").hardlink_to(home / "out/private.txt")
    use("write_file", path="twin", content="changed")
    assert (home / "out/private.txt").read_text() == "private"


def test_a_listing_follows_no_link_and_shows_nothing_hidden(home, use):
    (home / "sub/b.txt").write_text("")
    listing = use("list_files").splitlines()
    assert {"a.txt (5 bytes)", "out (a link or special file)", "sub/b.txt (0 bytes)"} < set(listing)
    assert not [line for line in listing if "private" in line or ".git" in line]


def test_a_long_listing_says_that_it_is_cut(home, use):
    for number in range(100):
        (home / "sub" / f"{number}.txt").touch()
    listing = use("list_files")
    assert len(listing) <= 500
    assert listing.endswith("one folder at a time.]")


def test_a_long_file_is_read_in_whole_lines(home, use):
    text = "".join(f"línea {number}\n" for number in range(200))
    (home / "long.csv").write_text(text, encoding="utf-8-sig")
    read, offset = "", "0"
    while offset:
        page, _, notice = use("read_file", path="long.csv", offset=offset).partition("[")
        read, offset = read + page, notice.partition("offset=")[2].rstrip(".]")
    assert read == text


def test_several_folders_are_read_and_none_is_written(home):
    tools = reading_tools([Folder(home / "sub"), Folder(home / "out")])
    use, private = caller(tools), home.parent / "home-next-door/private.txt"
    assert [tool.name for tool in tools] == ["list_files", "read_file"]
    assert use("list_files") == f"{private} (7 bytes)"
    assert use("read_file", path=str(private)) == "private"
    with pytest.raises(Refused, match="outside"):
        use("read_file", path=str(home / "a.txt"))


def test_a_command_sees_only_its_folder(home, monkeypatch):
    require_tool("bwrap")
    monkeypatch.setenv("GEMINI_API_KEY", "private")
    use = caller([run_tool(Folder(home))])
    result = use("run", command="cat a.txt; env; cat out.txt; exit 4")
    assert result.startswith("The command exited with status 4.")
    assert "private" not in result
    assert "alpha" in result


def test_a_command_is_stopped_when_its_time_is_up(home):
    require_tool("bwrap")
    use = caller([run_tool(Folder(home))], seconds=0.5)
    assert "time limit" in use("run", command="sleep 600")


def test_a_folder_that_is_swapped_for_a_link_leads_nowhere(home):
    folder = Folder(home / "sub")
    use = caller([*file_tools(folder), run_tool(folder)])
    (home / "sub").rmdir()
    (home / "out").rename(home / "sub")
    for tool in ("read_file", "run"):
        with pytest.raises(Refused):
            use(tool, path="private.txt", command="cat private.txt")
