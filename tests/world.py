"""A workspace with all that a day talks to: LeetCode, Gemini and a git remote, on this machine."""

import json
from collections import deque
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.ledger import Ledger
from solver_dagster.days import endings
from solver_dagster.days.records import Days
from solver_dagster.languages.registry import language_of
from solver_dagster.problems import samples
from tests import sharing
from tests.cli_runner import configure, solver, start_solver
from tests.empty_history import add_empty_history
from tests.remotes import BareRemote
from tests.servers.gemini import GeminiServer
from tests.servers.leetcode import LeetCodeServer, variant

LAMPS = "count-lit-lamps"
RIGHT = samples.solution(LAMPS)
EXAM = samples.exam(LAMPS)


def lamps_solution(body):
    """A solution to the lamps problem whose own tests are those of the right one."""
    return RIGHT.replace("lamps.iter().sum()", body)


WRONG = lamps_solution("lamps.len() as i32")
FORBIDDEN = lamps_solution('std::fs::read("secret").map_or(lamps[0], |bytes| bytes.len() as i32)')
NOT_JSON = "I would rather not."


def lamps(number):
    """The simplest sample under any number, as LeetCode would serve it."""
    names = {"titleSlug": f"lamps-{number}", "title": f"Lamps {number}"}
    return variant(samples.reply(LAMPS), questionFrontendId=str(number), **names)


def lamps_id(number):
    return f"{number:03d}-lamps-{number}"


def days_ago(count):
    return clock.today() - timedelta(days=count)


class World:
    """The model answers from `exams` and `solutions`, and rightly once those are used up.

    An entry of either is source code, or anything else that `GeminiServer` can send. `always` gives
    the solution that a problem gets every time, by its title.
    """

    def __init__(self, folder, leetcode, gemini):
        self.root = folder / "workspace"
        self.remote = BareRemote(folder / "remote.git")
        self.leetcode = leetcode
        self.gemini = gemini
        self.env = dict(gemini.environment)
        self.exams = deque()
        self.solutions = deque()
        self.always = {}
        gemini.responder = self._respond
        self.configure(
            schedule={"start": days_ago(60), "sensor_seconds": 2},
            repository={"remote": str(self.remote.path)},
            leetcode={"url": leetcode.graphql_url},
            model={"base_url": gemini.url, "retry_pause_seconds": 0, "daily_requests": "unlimited"},
        )
        if sharing.is_on():
            add_empty_history(self.root)

    def configure(self, **tables):
        configure(self.root, **tables)

    def solver(self, *arguments):
        return solver(*arguments, workspace=self.root, env=self.env)

    def start(self, *arguments, **options):
        return start_solver(*arguments, workspace=self.root, env=self.env, **options)

    def run(self, ago=0, *options):
        """The exit status and the record of the day that many days ago."""
        result = self.solver("run", "--day", days_ago(ago), "--json", *options)
        [record] = result.lines
        return result.status, record

    def fail(self, ago, detail):
        """Records that day as failed, without running it."""
        ledger, day, error = self.ledger, days_ago(ago), WorkFailed(detail)
        failed = endings.failed(ledger, day, error, tell_remote=False, failures=1)
        Days(ledger).item(day).finish(failed)

    def show(self, ago=0):
        return self.solver("show", days_ago(ago), "--json").lines[0]

    def inbox(self):
        return self.solver("inbox", "--json").lines

    @property
    def workspace(self):
        return Workspace.open(self.root)

    @property
    def ledger(self):
        return Ledger.open(self.workspace)

    @property
    def requests(self):
        """What the model was asked for, in order."""
        return ["exam" if "python_source" in a.fields else "solution" for a in self.gemini.asked]

    def progress(self):
        if "main" not in self.remote.heads():
            return {"completed": []}
        return json.loads(self.remote.read("state/progress.json"))

    def published(self):
        return [entry["id"] for entry in self.progress()["completed"]]

    def _respond(self, asked):
        title = asked.texts[0].split("# ", 1)[1].partition("\n")[0]
        slug = next((name for name in samples.names() if name == _slug(title)), LAMPS)
        if "python_source" in asked.fields:
            answer = self.exams.popleft() if self.exams else samples.exam(slug)
            return {"python_source": answer} if _is_source(answer) else answer
        field = "source" if "source" in asked.fields else "rust_source"
        suffix = language_of(self.workspace.settings).suffix if field == "source" else ".rs"
        right = self.always.get(title) or samples.solution(slug, suffix)
        answer = self.solutions.popleft() if self.solutions else right
        return {field: answer, "explanation": "Add them up."} if _is_source(answer) else answer


def _slug(title):
    return title.lower().replace(" ", "-")


def _is_source(answer):
    return isinstance(answer, str) and answer != NOT_JSON


@contextmanager
def make_world(folder, problems=12):
    with ExitStack() as stack:
        leetcode = stack.enter_context(LeetCodeServer(map(lamps, range(1, problems + 1))))
        yield World(folder, leetcode, stack.enter_context(GeminiServer()))
