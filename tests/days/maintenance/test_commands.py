"""Maintenance through the command line, with the real judge and git, and loopback services."""

import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta

import dagster as dg
import pytest

from solver_dagster.core import clock
from solver_dagster.core.config.models import MaintenanceSettings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.days.maintenance.workflow import WORK
from solver_dagster.defs.maintenance import build
from solver_dagster.defs.site import Site as Loaded
from solver_dagster.problems import samples
from tests.cli_runner import configure, solver, start_solver, wait_for_solver
from tests.servers import gemini as faults
from tests.servers.chat import ChatServer
from tests.servers.gemini import MODELS, GeminiServer
from tests.servers.github import FORBIDDEN, TOKEN, GitHubServer
from tests.servers.loopback import DROP, Response

OLD, SECOND, LAST = MODELS
NEW = "gemini-3.9-flash"
PROBLEM = "count-lit-lamps"
RIGHT = {"rust_source": samples.solution(PROBLEM), "explanation": "Counts them."}


def answer(asked):
    return RIGHT if asked.fields else "ready"


class Site:
    """A workspace whose first model is retired, and whose catalogue has a good successor."""

    def __init__(self, root, gemini):
        self.root, self.gemini = root, gemini
        self.environment = gemini.environment
        self.config = root / "solver.toml"
        root.mkdir()
        self.config.write_text(
            f'# Our settings.\n{gemini.config}name = "{OLD}"  # the best so far\n\n'
            f'[maintenance]\nproblems = ["{PROBLEM}"]\n'
        )

    def run(self, *arguments):
        return solver(*arguments, workspace=self.root, env=self.environment)

    @property
    def ledger(self):
        return Ledger.open(Workspace.open(self.root))

    @property
    def inbox(self):
        return [item.question for item in self.ledger.inbox.waiting()]

    @property
    def solving_requests(self):
        return [asked.model for asked in self.gemini.asked if asked.fields]


@pytest.fixture
def site(tmp_path):
    with GeminiServer(responder=answer, models=[SECOND, LAST, NEW]) as gemini:
        yield Site(tmp_path / "workspace", gemini)


@pytest.fixture(scope="module")
def tried(tmp_path_factory):
    """One real run outside any repository. Its stored trial spares other tests the compiler."""
    with GeminiServer(responder=answer, models=[SECOND, LAST, NEW]) as gemini:
        site = Site(tmp_path_factory.mktemp("tried") / "workspace", gemini)
        site.before = site.config.read_text()
        site.result = site.run("maintain-models")
        yield site


class KillingGitHub(GitHubServer):
    """Kills `victim` when it asks for a pull request: before that is created, or just after."""

    victim = None
    creates_first = False

    def respond(self, request):
        if not (self.victim and request.method == "POST" and request.path.endswith("/pulls")):
            return super().respond(request)
        if self.creates_first:
            super().respond(request)
        self.victim.kill()
        return DROP


@pytest.fixture
def github(site, tried, tmp_path):
    """Moves the site into a folder of a checkout whose origin is on this server."""
    with KillingGitHub(tmp_path / "settings.git", repo="me/settings") as github:
        configure(site.root, github={"api_url": github.url, "retry_pause_seconds": 0})
        github.remote.commit({"ops/solver.toml": site.config.read_text(), "README.md": "Ours"})
        checkout = github.remote.clone(tmp_path / "checkout")
        with_token = github.git_url.replace("//", f"//x-access-token:{TOKEN}@")
        subprocess.run(["git", "remote", "set-url", "origin", with_token], cwd=checkout, check=True)
        shutil.rmtree(site.root)
        site.root, site.config = checkout / "ops", checkout / "ops" / "solver.toml"
        site.environment |= {"GITHUB_TOKEN": TOKEN}
        (site.root / ".solver").mkdir()
        with (
            closing(sqlite3.connect(tried.root / ".solver" / "ledger.db")) as source,
            closing(sqlite3.connect(site.root / ".solver" / "ledger.db")) as copy,
        ):
            source.backup(copy)
        yield github


def test_check_models_reads_only_the_catalogues(site):
    with ChatServer() as chat:
        site.config.write_text(site.config.read_text() + chat.provider_config)
        site.environment |= chat.environment
        missing = site.run("check-models", "--json")
        site.gemini.models.append(OLD)
        complete = site.run("check-models")

    assert missing.status == 1
    assert f"not listed: {OLD}" in missing.stderr
    assert [(line["provider"], line["listed"]) for line in missing.lines] == [
        ("gemini", False),
        *[("gemini", True)] * 2,
        *[("deepseek", True)] * 2,
    ]
    assert complete.status == 0
    assert "does not prove" in complete.stdout
    assert ([asked.model for asked in site.gemini.asked], chat.asked) == ([OLD], [])


def test_a_model_that_answers_under_a_name_that_is_not_listed_is_not_gone(site):
    site.gemini.models.append(OLD)
    with ChatServer() as chat:
        site.config.write_text(site.config.read_text() + chat.provider_config)
        site.environment |= chat.environment
        listing = Response(200, {"data": [{"id": f"{name}:latest"} for name in chat.models]})
        chat.responder = lambda _: "ready"
        chat.faults.append(listing)
        checked = site.run("check-models", "--json")
        chat.faults.append(listing)
        [maintained] = site.run("maintain-models", "--json").lines
    assert (checked.status, checked.lines[-1]["listed"], checked.lines[-1]["gone"]) == (
        0,
        False,
        False,
    )
    assert maintained["outcome"] == "healthy"


def test_check_models_tells_a_bad_key_from_an_outage(site):
    site.gemini.faults.extend([faults.OVERLOADED] * 3)
    assert site.run("check-models").status == 3
    site.environment = {"GEMINI_API_KEY": "a-wrong-key"}
    assert site.run("check-models").status == 2


def test_with_no_repository_the_diff_goes_to_the_inbox_once(tried):
    assert tried.result.status == 0, tried.result.stderr
    again = tried.run("maintain-models", "--json")

    assert again.lines[0]["outcome"] == "proposed"
    [item] = tried.inbox
    assert f'-name = "{OLD}"  # the best so far\n+name = "{NEW}"  # the best so far' in item
    assert f"| {NEW} | {PROBLEM} | passed | 1 " in item
    assert "does not prove that a model is free" in item
    assert tried.solving_requests == [NEW]
    assert tried.config.read_text() == tried.before


def test_a_listed_model_is_asked_afresh_whether_it_has_quota(site):
    site.gemini.models = list(MODELS)
    site.gemini.always[LAST] = faults.PER_DAY
    assert site.run("maintain-models", "--json").lines[0]["outcome"] == "healthy"
    assert (site.gemini.asked_models, site.inbox) == (list(MODELS), [])

    site.gemini.faults.append(faults.BAD_KEY)
    assert site.run("maintain-models").status == 2
    assert "refused the key" in site.inbox[0]

    site.gemini.always[SECOND] = faults.NO_QUOTA
    result = site.run("maintain-models", "--json")
    assert (result.status, result.lines[0]["reason"]) == (1, "no_replacement")
    [item] = site.inbox
    assert f"{SECOND} has no quota" in item

    site.gemini.always.clear()
    assert (site.run("maintain-models").status, site.inbox) == (0, [])


def test_a_wrong_an_unusable_and_a_renamed_model_are_all_passed_over(site):
    wrong, unusable, renamed = "gemini-4-flash", "gemini-4.5-flash", NEW
    right_on_the_examples = RIGHT["rust_source"].replace(".iter()", ".iter().take(12)")
    site.gemini.models += [wrong, unusable]
    site.gemini.always[wrong] = RIGHT | {"rust_source": right_on_the_examples}
    site.gemini.always[unusable] = faults.NO_QUOTA
    site.gemini.routes[renamed] = SECOND

    result = site.run("maintain-models")

    assert result.status == 1
    assert site.solving_requests == [unusable, wrong, wrong, wrong, renamed]
    [item] = site.inbox
    for words in ("No replacement", "has no quota", "wrong_answer", f"another name for {SECOND}"):
        assert words in item
        assert words in result.stderr


def test_a_spent_budget_defers_the_run_and_what_was_paid_for_is_kept(site):
    site.gemini.script("not JSON", model=NEW)
    configure(site.root, model={"daily_requests": {NEW: 1}})

    deferred = site.run("maintain-models", "--json")

    assert (deferred.status, deferred.lines[0]["reason"]) == (3, "quota_spent")
    assert site.ledger.work.get(WORK).not_before > clock.now()
    assert site.inbox == []

    configure(site.root, model={"daily_requests": {NEW: 2}})
    [report] = site.run("maintain-models", "--json").lines
    assert report["findings"]["replacements"] == {OLD: NEW}
    assert site.gemini.asked_models == [OLD, SECOND, LAST, NEW, OLD, NEW]


def test_a_kill_in_the_middle_of_a_trial_loses_only_the_reply_on_its_way(site):
    site.gemini.script("not JSON", model=NEW)

    def kill_at_the_repair(asked):
        if not asked.fields:
            return answer(asked)
        site.gemini.responder = answer
        victim.kill()
        return DROP

    site.gemini.responder = kill_at_the_repair
    victim = start_solver("maintain-models", workspace=site.root, env=site.environment)
    assert wait_for_solver(victim).status == -signal.SIGKILL
    assert site.inbox == []

    [report] = site.run("maintain-models", "--json").lines

    assert report["findings"]["trials"][0]["results"][0]["attempts"] == 2
    assert site.gemini.asked_models == [OLD, SECOND, LAST, NEW, NEW, OLD, NEW]
    assert len(site.inbox) == 1


def test_the_change_is_one_pull_request_on_the_remotes_own_text(site, github):
    before = site.config.read_text()
    newer = before + "\n# Added by someone else.\n"
    github.remote.commit({"ops/solver.toml": newer})
    github.lose_next_reply()

    first, second = site.run("maintain-models"), site.run("maintain-models", "--json")

    assert (first.status, second.status) == (0, 0), first.stderr
    [pull] = github.pulls
    assert second.lines[0]["url"].endswith("/me/settings/pull/1")
    assert pull.title == f"Replace {OLD} with {NEW}"
    assert f"| {NEW} | {PROBLEM} | passed |" in pull.body
    assert "does not prove that a model is free" in pull.body
    assert github.remote.changed("main", pull.branch) == {"ops/solver.toml"}
    assert github.remote.read("ops/solver.toml", pull.branch) == newer.replace(OLD, NEW)
    assert (site.config.read_text(), site.inbox) == (before, [])

    assert "/me/settings/pull/1. Merge it" in site.run("inbox").stdout
    site.config.write_text(before.replace(OLD, NEW))
    assert site.run("inbox").stdout == "Nothing is waiting on you.\n"
    site.config.write_text(before)

    github.close(1, delete_branch=True)
    declined = site.run("maintain-models", "--json")
    assert (declined.status, declined.lines[0]["reason"]) == (1, "pull_request_closed")
    assert (len(github.pulls), list(github.remote.heads()), len(site.inbox)) == (1, ["main"], 1)


def test_one_successor_for_two_faults_is_proposed_once_even_if_the_ledger_is_lost(site, github):
    site.gemini.models.remove(SECOND)

    [report] = site.run("maintain-models", "--json").lines

    assert report["findings"]["replacements"] == {OLD: NEW}
    [item] = site.inbox
    assert item.startswith(f"No replacement for {SECOND} passed")

    github.merge(1, squash=True, delete_branch=True)
    shutil.rmtree(site.root / ".solver")
    assert site.run("maintain-models", "--json").lines[0]["reason"] == "pull_request_merged"
    assert (len(github.pulls), site.solving_requests) == (1, [])


def test_kills_leave_one_branch_one_commit_and_one_pull_request(site, github):
    for github.creates_first in (False, True):
        github.victim = start_solver("maintain-models", workspace=site.root, env=site.environment)
        assert wait_for_solver(github.victim).status == -signal.SIGKILL
    github.victim = None

    assert site.run("maintain-models").status == 0

    [pull] = github.pulls
    assert set(github.remote.heads()) == {"main", pull.branch}
    assert github.remote.subjects(f"main..{pull.branch}") == [pull.title]
    assert site.solving_requests == []


def test_a_token_that_is_missing_or_refused_reaches_the_inbox(site, github):
    del site.environment["GITHUB_TOKEN"]
    assert site.run("maintain-models").status == 0
    assert f'+name = "{NEW}"' in site.inbox[0]

    site.environment["GITHUB_TOKEN"] = TOKEN
    github.faults.append(FORBIDDEN)
    assert site.run("maintain-models").status == 2
    assert "GITHUB_TOKEN is valid" in site.inbox[1]
    assert list(github.remote.heads()) == ["main"]


def test_a_remote_that_has_moved_on_is_left_alone(site, github):
    github.remote.commit({"ops/solver.toml": site.config.read_text().replace(OLD, "gemini-5-pro")})
    result = site.run("maintain-models", "--json")
    assert (result.status, result.lines[0]["reason"]) == (1, "config_differs")
    assert TOKEN not in result.stdout
    assert (github.pulls, list(github.remote.heads())) == ([], ["main"])


def test_the_regression_set_is_of_known_problems(site):
    assert set(MaintenanceSettings().problems) <= set(samples.names())
    configure(site.root, maintenance={"problems": ["two-sum"]})
    result = site.run("maintain-models")
    assert (result.status, site.gemini.requests) == (2, [])
    assert "there is no two-sum" in result.stderr


def test_the_schedule_is_off_until_configured(site):
    def weekly():
        [schedule] = build(Loaded(Workspace.open(site.root))).schedules
        return schedule.default_status.value, schedule.cron_schedule

    assert weekly() == ("STOPPED", "23 11 * * 1")
    configure(site.root, maintenance={"enabled": True, "weekday": "Sunday"})
    assert weekly() == ("RUNNING", "23 11 * * 0")


@pytest.mark.parametrize(
    ("outcome", "hours", "resumes"),
    [("deferred", -1, True), ("deferred", 1, False), ("failed", -1, False)],
)
def test_a_deferred_run_is_resumed_when_its_time_comes(site, outcome, hours, resumes):
    configure(site.root, maintenance={"enabled": True})
    site.ledger.work.record(WORK, outcome, not_before=clock.now() + timedelta(hours=hours))
    [sensor] = build(Loaded(Workspace.open(site.root))).sensors
    with dg.build_sensor_context(dg.DagsterInstance.ephemeral()) as context:
        assert bool(sensor.evaluate_tick(context).run_requests) == resumes
