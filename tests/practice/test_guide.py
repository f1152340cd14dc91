"""The guide's own commands and solutions, with no key and no workspace."""

import json
import re
import shlex
from pathlib import Path

from tests.cli_runner import solver
from tests.manual import PROJECT
from tests.requirements import SHARED, needs_shared

CHANGING = re.compile(r"\d+ cases, seed \d+|(?<=Input:    ).*")


@needs_shared
def test_the_guide_leads_from_nothing_to_a_result(leetcode, monkeypatch):
    saved = (next(SHARED.glob(f"leetcode/{number:04}-*")) for number in (217, 242))
    leetcode.replies = [json.loads(path.read_text()) for path in saved]
    guide, source, stub, ran = (
        (PROJECT / "docs/practice.md").read_text(),
        Path("src/lib.rs"),
        "",
        [],
    )
    for kind, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", guide):
        if kind == "rust":
            stub = stub or source.read_text()
            source.write_text(stub.replace("todo!()", block))
        for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
            program, *words = shlex.split(line)
            if program == "cd":
                monkeypatch.chdir(*words)
            elif program == "export":
                for name in (word.partition("=")[0] for word in words):
                    monkeypatch.setenv(name, leetcode.cookies[name])
            else:
                said = CHANGING.sub("", solver(*words).stdout).splitlines()
                assert set(CHANGING.sub("", shown).splitlines()) <= set(said), said
                ran.append(words[0])
    assert ran == ["start", "judge", "judge", "progress", "start", "send"]
