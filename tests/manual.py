"""The examples in the docs, so that tests run what users read."""

import contextlib
import json
import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path
from unittest import mock

from tests.cli_runner import configure, solver
from tests.requirements import SHARED

PROJECT = Path(__file__).resolve().parents[1]


def example(page, holding):
    """The one fenced block of `docs/<page>.md` that holds this text."""
    text = (PROJECT / "docs" / f"{page}.md").read_text()
    blocks = re.findall(r"^```\w*\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    [found] = [block for block in blocks if holding in block]
    return found


def saved_problems(*numbers):
    """LeetCode's replies for the real problems that a guide names."""
    paths = (next(SHARED.glob(f"leetcode/{number:04}-*")) for number in numbers)
    return [json.loads(path.read_text()) for path in paths]


def assert_shows(said, shown, changing):
    """Each line that a page shows was printed, apart from what matches `changing`."""
    wanted, got = (set(re.sub(changing, "", text).splitlines()) for text in (shown, said))
    assert wanted - {"…"} <= got, f"{wanted - got} is not in:\n{said}"


def follow(page, home, *, keys, after=lambda line: None, changing="(?!)"):
    """Does what a guide tells its reader to do, and returns the `solver` commands that it ran.

    A `console` block is typed, with `keys` for what it exports, and must print what it shows.
    A block that follows "`path`:" is saved there. A `rust` block becomes the body of a practice
    project's function. `after` gets each typed line.
    """
    text = (PROJECT / "docs" / f"{page}.md").read_text()
    text = re.sub(r"~(?=/)|/home/you", str(home), text)
    blocks = re.findall(r"(?ms)(?:`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```$", text)
    source, stub, ran = Path("src/lib.rs"), "", []
    with contextlib.chdir(home), mock.patch.dict(os.environ):
        for path, kind, block in blocks:
            if kind == "rust":
                stub = stub or source.read_text()
                source.write_text(stub.replace("todo!()", block))
            elif path:
                _save(Path(path), block)
            for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
                assert_shows(_type(line, keys), shown, changing)
                ran += re.findall(r"^solver (?:duty )?(\w+)", line)
                after(line)
    return ran


def _save(path, block):
    """Keys for a TOML file that is already there are added to it."""
    if path.name == "solver.toml":
        configure(path.parent, **tomllib.loads(block))
    else:
        with path.open("a") as file:
            file.write(block)


def _type(line, keys):
    program, *words = shlex.split(line)
    if program == "solver":
        result = solver(*words)
        assert result.status in (0, 1), result.stderr  # A wrong answer is a result too.
        return result.stdout + result.stderr
    if program == "cd":
        os.chdir(*words)
    elif program == "export":
        os.environ.update({name: keys[name] for name in re.findall(r"(\w+)=", line)})
    else:
        return subprocess.check_output([program, *words], text=True)
    return ""
