"""One fresh workspace on small disks, with every service of a day watched by the saboteur."""

import json
import signal
from contextlib import ExitStack, contextmanager

from tests import gate_results
from tests.faults import machine
from tests.faults.plan import MOMENTS
from tests.faults.rival import Rival
from tests.faults.saboteur import Saboteur
from tests.faults.victim import Victim
from tests.processes import eventually
from tests.servers import github, jev, sonar
from tests.world import FORBIDDEN, WRONG, make_world

NEEDS_A_REPAIR, UNSOLVABLE = 2, 3  # Numbers of problems.

# The setting that ends the wait for each service, and its value while the service may hang.
_TIMEOUTS = {
    "leetcode": ("leetcode", "timeout_seconds", 1),
    "jev": ("jev", "timeout_seconds", 1),
    "model": ("model", "timeout_seconds", 1),
    "sonar": ("sonar", "gate_timeout_seconds", 1),
    "github": ("github", "timeout_seconds", 1),
    "git": ("repository", "timeout_seconds", 5),
}
_PATIENT_SECONDS = 120
_GIVE_UP_SECONDS = 30


class Arena:
    def __init__(self, folder, delivery, stack, database):
        self.folder, self.delivery = folder, delivery
        self.disk = stack.enter_context(machine.SmallDisk(folder / "workspace"))
        self.tmp = stack.enter_context(machine.SmallDisk(folder / "tmp"))
        self.world = stack.enter_context(make_world(folder, problems=30))
        self.github = stack.enter_context(github.GitHubServer(self.world.remote))
        self.saboteur = stack.enter_context(Saboteur())
        self.rival = Rival(self.world.remote)
        self.runs = 0
        self._connect(
            stack.enter_context(jev.JevServer()), stack.enter_context(sonar.SonarServer())
        )
        self.saboteur.actions = {
            "full_workspace": self.disk.fill,
            "full_tmp": self.tmp.fill,
            "rival_commit": self.rival.commit_unrelated,
            "rival_solution": lambda: self.rival.publish(self.saboteur.problem),
        }
        if database:
            database.adopt(self.world)

    def run(self, day, faults):
        """One `solver run`. Returns its record, which is empty if it printed none."""
        saboteur, earlier = self.saboteur, len(self.saboteur.struck)
        hanging = {MOMENTS[fault.moment] for fault in faults if fault.kind == "hang"}
        for service, (table, key, seconds) in _TIMEOUTS.items():
            patience = seconds if service in hanging else _PATIENT_SECONDS
            self.world.configure(**{table: {key: patience}})
        arguments = ["--workspace", self.world.root, "run", "--day", day, "--json"]
        env = self.world.env | (gate_results.FRESH if any(map(_may_meet_gates, faults)) else {})
        victim = Victim(arguments, env, self.folder, saboteur.port)
        saboteur.actions["kill"] = victim.kill
        saboteur.begin(day, faults)
        status, stdout, stderr = victim.run()
        self._clear_up()

        record, struck = json.loads(stdout or "{}"), saboteur.struck[earlier:]
        ending = f"{record.get('outcome')} ({record.get('reason')})" if record else ""
        print(f"  {day} {','.join(map(str, struck)) or 'no fault'}: exit {status} {ending}")
        self.runs += 1
        assert "Traceback" not in stderr and "a fault in solver-dagster" not in stderr, stderr
        assert not any(key in stdout + stderr for key in self.keys), "a key was printed"
        if not (struck or hanging or record.get("reason") == "problem_taken"):
            assert status in (0, 1) and record, f"a run with no fault did not end its day\n{stderr}"
        failed = (status, record.get("outcome")) == (1, "failed")
        assert failed or status in (-signal.SIGKILL, 0, 3), f"exit {status}\n{stderr}"
        return record

    def _clear_up(self):
        self.saboteur.end()
        assert eventually(lambda: not machine.orphans(), _GIVE_UP_SECONDS), machine.orphans()
        self.saboteur.release()
        # The remote may still be at work on a push whose sender has gone.
        assert eventually(lambda: not machine.is_running("git"), _GIVE_UP_SECONDS)
        self.disk.free()
        self.tmp.free()

    def _connect(self, jev_server, sonar_server):
        world, saboteur = self.world, self.saboteur
        world.env |= {"GITHUB_TOKEN": github.TOKEN, "SONAR_TOKEN": sonar.TOKEN}
        world.env |= jev_server.environment
        self.keys = list(world.env.values())
        world.env["TMPDIR"] = str(self.tmp.folder)

        scanner = sonar.FakeScanner(self.folder / "scanner").command
        remote = str(world.remote.path) if self.delivery == "folder" else self.github.git_url
        world.configure(
            repository={
                "remote": remote,
                "delivery": "pull_request" if self.delivery == "pull_request" else "push",
            },
            github={"api_url": self.github.url, "repo": self.github.repo, "retry_pause_seconds": 0},
            leetcode={"retry_seconds": 0},
            model={"retries": 1},
            jev={"base_url": jev_server.url, "retry_pause_seconds": 0},
            sonar={
                "project_key": "solutions",
                "host_url": sonar_server.url,
                "scanner": ["sh", "-c", f'{saboteur.command("scan")}; "$@"', "sh", *scanner],
                "poll_seconds": 0.01,
            },
        )
        world.remote.hook("pre-receive", saboteur.command("pushing"))
        world.remote.hook("post-receive", saboteur.command("pushed"))
        saboteur.intercept(world.leetcode, lambda _: "claim")
        saboteur.intercept(jev_server, lambda _: "jev")
        saboteur.intercept(world.gemini, _model_moment)
        saboteur.intercept(sonar_server, lambda _: "report")
        saboteur.intercept(
            self.github, _on_creation("pull_request_asked"), _on_creation("pull_request_opened")
        )
        world.always[f"Lamps {UNSOLVABLE}"] = FORBIDDEN
        world.gemini.responder = _with_one_mistake(world.gemini.responder)


@contextmanager
def open_arena(folder, delivery, database):
    with ExitStack() as stack:
        yield Arena(folder, delivery, stack, database)


def _may_meet_gates(fault):
    """A full disk lasts, and a delay carries a fault past its moment."""
    return fault.moment == "judging" or fault.kind.startswith("full_") or fault.delay


def _model_moment(request):
    return "candidate_asked" if b"rust_source" in request.body else "exam_asked"


def _on_creation(moment):
    return lambda request: moment if request.body and request.path.endswith("/pulls") else None


def _with_one_mistake(respond):
    """The prompt alone decides the answer, so asking again after a kill changes nothing."""

    def answer(asked):
        is_first_attempt = "rust_source" in asked.fields and "lamps.len() as i32" not in asked.text
        if is_first_attempt and f"Lamps {NEEDS_A_REPAIR}\n" in asked.text:
            return {"rust_source": WRONG, "explanation": "Count them all."}
        return respond(asked)

    return answer
