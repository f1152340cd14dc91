"""A workspace with every kind of work, a model that always does it right, and an audit of both."""

import hashlib
import re
from contextlib import ExitStack, contextmanager

import dagster as dg
import tomlkit

from solver_dagster.days.records import Days
from tests.agents.routines.office import DUTY, MANIFEST
from tests.agents.tickets.desk import FILES, MENDED, mend
from tests.servers import github, jev, jira
from tests.servers.gemini import Turn
from tests.world import make_world

DUTY_ID, TASK_ID = "tally", "brief"
_TWINS = ("first.txt", "second.txt")
_EVERY_RUN = 100_000


class Company:
    """Each run of the duty writes one stamp into two files and a note, and ends by saying it."""

    def __init__(self, folder, stack, *, problems, duty_every):
        self.world = world = stack.enter_context(make_world(folder, problems))
        self.shop = stack.enter_context(github.GitHubServer(folder / "shop.git", repo="me/shop"))
        self.jira = stack.enter_context(jira.JiraServer())
        self.jev = stack.enter_context(jev.JevServer())
        self.shop.remote.commit(FILES)
        self._solve, world.gemini.responder = world.gemini.responder, self._respond
        world.env |= {"GITHUB_TOKEN": github.TOKEN, "JIRA_API_TOKEN": jira.TOKEN}
        world.env |= self.jev.environment
        self.keys = list(world.env.values())
        quick = {"retry_pause_seconds": 0}
        project = {"remote": str(self.shop.remote.path), "repo": self.shop.repo, "paths": ["src/"]}
        world.configure(
            leetcode={"retry_seconds": 0},
            jev={"base_url": self.jev.url, **quick},
            github={"api_url": self.shop.url, **quick},
            jira={"base_url": self.jira.url, "email": jira.EMAIL, "jql": "labels = bot", **quick},
            tickets={"projects": {"ENG": project | {"checks": ["python3 -S test_basket.py"]}}},
            automations={"enabled": True},
        )
        self.folder = world.root / "departments" / DUTY["department"]
        self.folder.mkdir(parents=True)
        criteria = {"produces": list(_TWINS), "checks": [f"cmp {' '.join(_TWINS)}"]}
        self._write(f"duties/{DUTY_ID}.toml", DUTY | criteria | {"every": duty_every})
        daily = {"id": TASK_ID, "rrule": "FREQ=DAILY;BYHOUR=3;BYMINUTE=0"}
        self._write(f"automations/{TASK_ID}/automation.toml", MANIFEST | daily)

    def add_ticket(self):
        key = f"ENG-{len(self.jira.issues) + 1}"
        self.jira.add(key, "The total is too low", "2 and 3 should cost 5.", labels=["bot"])
        return key

    def runs(self, kind):
        name = DUTY_ID if kind == "duty" else TASK_ID
        return self.world.solver(kind, "show", name, "--last", _EVERY_RUN, "--json").lines

    def done(self, kind):
        """How much of this kind the product says that it has finished."""
        if kind == "day":
            return len(Days(self.world.ledger).with_outcome("published"))
        if kind == "ticket":
            records = self.world.solver("ticket", "list", "--json").lines
            return sum(record["outcome"] == "proposed" for record in records)
        return sum(run["ending"] == "finished" for run in self.runs(kind))

    def audit(self, instance, days):
        """For when all work has come to its end. `days` are those that should be published."""
        self._audit_days(instance, days)
        self._audit_tickets()
        self.audit_duty()
        journal = self.world.solver("automation", "journal", TASK_ID, "--json").lines
        endings = [run["ending"] for run in self.runs("automation")][-len(journal) :]
        assert [line["summary"] == "Done." for line in journal] == [
            e == "finished" for e in endings
        ]
        assert not (unfinished := [r for r in instance.get_runs() if not r.is_finished]), unfinished
        assert not (waiting := self.world.inbox()), waiting
        for path in filter(lambda path: path.is_file(), self.world.root.rglob("*")):
            # Closing a file that SQLite has open in this process would drop its locks.
            if not re.search(r"\.db(-shm)?$", path.name):
                content = path.read_bytes()
                assert not any(key.encode() in content for key in self.keys), f"{path} holds a key"

    def audit_duty(self):
        [*_, last] = (run["text"] for run in self.runs("duty") if run["ending"] == "finished")
        assert {path.name: path.read_text() for path in self.folder.iterdir()} == dict.fromkeys(
            _TWINS, last
        )
        [note] = self.world.solver("duty", "notes", DUTY_ID, "--json").lines
        assert note["value"] == last

    def _audit_days(self, instance, days):
        records = Days(self.world.ledger).since()
        assert [(r.day, r.outcome, r.attempts) for r in records] == [
            (day, "published", 1) for day in days
        ], records
        listed = sorted(
            (e["day"], e["id"], e["commit"]) for e in self.world.progress()["completed"]
        )
        assert listed == [(str(r.day), r.problem, r.commit) for r in records]
        if days:
            subjects = self.world.remote.subjects()
            assert sum(subject.startswith("feat:") for subject in subjects) == len(days)
        green = instance.get_materialized_partitions(dg.AssetKey("published_commit"))
        assert green == set(map(str, days)), green ^ set(map(str, days))

    def _audit_tickets(self):
        remote, issues = self.shop.remote, self.jira.issues
        branches = sorted(f"solver/ticket/{issue.id}" for issue in issues.values())
        assert sorted(pull.branch for pull in self.shop.pulls) == branches
        assert sorted(remote.heads().keys() - {"main"}) == branches
        for branch in branches:
            assert len(remote.subjects(f"main..{branch}")) == 1
            assert remote.read("src/basket.py", branch) == MENDED
        assert [len(self.jira.comments_by_the_product(key)) for key in issues] == [1] * len(issues)

    def _respond(self, asked):
        kind = kind_of(asked.body)
        if kind == "day":
            return self._solve(asked)
        if kind == "automation":
            return "Done."
        if kind == "ticket":
            return mend(asked)
        stamp = hashlib.sha256(asked.texts[0].encode()).hexdigest()[:12]
        writes = [("write_file", {"path": name, "content": stamp}) for name in _TWINS]
        note = ("note", {"key": "last", "value": stamp})
        return stamp if asked.tool_results else Turn(calls=[*writes, note])

    def _write(self, path, table):
        (self.world.root / path).parent.mkdir(parents=True)
        (self.world.root / path).write_text(tomlkit.dumps(table))


def kind_of(body):
    """The kind of work that a request to the model is for."""
    tools = {f["name"] for tool in body.get("tools", []) for f in tool["functionDeclarations"]}
    if tools:
        return "duty" if "note" in tools else "ticket"
    return "automation" if "scheduled task" in str(body.get("systemInstruction")) else "day"


@contextmanager
def open_company(folder, *, problems=30, duty_every="12h"):
    with ExitStack() as stack:
        yield Company(folder, stack, problems=problems, duty_every=duty_every)
