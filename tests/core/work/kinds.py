"""The five kinds of work behind one interface: their own sensors, and runs in real processes."""

import os
import signal
from contextlib import suppress
from datetime import timedelta
from unittest import mock

import dagster as dg

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.days.maintenance import workflow
from solver_dagster.defs.orphans import fail_orphans
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.host.instance import open_instance
from solver_dagster.problems import samples
from tests.agents.routines.office import Office
from tests.agents.tickets.desk import FILES, KEY, Desk, mend
from tests.cli_runner import configure
from tests.forks import Fork
from tests.servers import gemini, github, jira
from tests.servers.loopback import HANG
from tests.world import FORBIDDEN, LAMPS, days_ago, make_world


def execute(root, job, config, tags, parent):
    workspace = Workspace.open(root)
    create = dg.DagsterInstance.create_run_for_job

    def with_parent(*arguments, **options):  # As the UI's "Re-execute all" does.
        return create(*arguments, **options | {"parent_run_id": parent, "root_run_id": parent})

    with (
        open_instance(workspace) as instance,
        mock.patch.object(dg.DagsterInstance, "create_run_for_job", with_parent),
        suppress(KeyboardInterrupt, dg.DagsterExecutionInterruptedError),
    ):
        build_definitions(workspace).resolve_job_def(job).execute_in_process(
            {**config, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            instance=instance,
            tags=tags,
            partition_key=tags.get("dagster/partition"),
            raise_on_error=False,
        )


class Kind:
    """`answer` is what the model says when all goes well, and `failure` fails the work."""

    recurs = True
    done = "done"
    failed = "failed"
    failure = gemini.CUT_SHORT

    def __init__(self, root, server, stack):
        self.root, self.server, self.fault = root, server, None
        self.prepare(stack)
        configure(self.root, model={"daily_requests": "unlimited", "retries": 0})
        self.server.responder = lambda asked: (self.fault or self.answer)(asked)
        self.environment = os.environ | self.server.environment
        self.workspace = Workspace.open(self.root)
        self.ledger = Ledger.open(self.workspace)
        self.instance = stack.enter_context(open_instance(self.workspace))
        self.definitions = build_definitions(self.workspace)

    def answer(self, asked):
        return "Done."

    @property
    def work(self):
        return self.ledger.work.of_kind(self.kind)[0]

    @property
    def inbox(self):
        return [item.question for item in self.ledger.inbox.waiting()]

    def due(self, **later):
        """What its sensor asks for, that much later."""
        now = clock.now() + timedelta(**later)
        options = {"definitions": self.definitions, "resources": self.definitions.resources}
        with (
            mock.patch.object(clock, "now", lambda: now),
            dg.build_sensor_context(instance=self.instance, **options) as context,
        ):
            sensor = self.definitions.resolve_sensor_def(self.sensor)
            return [each for each in sensor.evaluate_tick(context).run_requests if self.is_it(each)]

    def is_it(self, request):
        return True

    def start_by_itself(self, fault=None):
        [request] = self.due()
        tags = {**request.tags, "dagster/sensor_name": self.sensor}
        return self.run(request.run_config, tags, fault)

    def run(self, config, tags, fault=None, parent=None):
        """`fault` is what the model answers, or a function that strikes while it is asked."""
        self.fault = fault if callable(fault) or fault is None else lambda _: fault
        arguments = (self.root, self.job, config, dict(tags), parent)
        self.process = Fork(execute, *arguments, env=self.environment)
        self.process.wait()
        fail_orphans(Ours(self.instance, self.workspace))
        return self.instance.get_runs(limit=1)[0]

    def re_execute(self, run):
        return self.run(run.run_config, run.tags, parent=run.run_id)

    def kill(self, _asked):
        self.process.kill()
        return HANG

    def cancel(self, _asked):
        self.instance.report_run_canceling(self.instance.get_runs(limit=1)[0])
        os.kill(self.process.pid, signal.SIGINT)
        return HANG

    def shut_down(self, _asked):
        run_id = self.instance.get_runs(limit=1)[0].run_id
        self.instance.add_run_tags(run_id, {"solver/shutdown": "true"})
        os.kill(self.process.pid, signal.SIGINT)
        return HANG


class Day(Kind):
    kind, job, sensor, done, recurs = "day", "daily", "catch_up", "published", False

    def prepare(self, stack):
        self.world = stack.enter_context(make_world(self.root.parent))
        self.world.configure(schedule={"start": days_ago(1)})
        self.server, self.answer = self.world.gemini, self.world.gemini.responder
        self.partition = str(days_ago(1))

    def failure(self, asked):
        self.world.solutions += [] if "python_source" in asked.fields else [FORBIDDEN]
        return self.answer(asked)

    def is_it(self, request):
        return request.partition_key == self.partition


class Duty(Kind):
    kind, job, sensor = "duty", "duty", "duties_due"

    def prepare(self, stack):
        Office(self.root, self.server).duty()


class Task(Kind):
    kind, job, sensor = "automation", "automation", "automations_due"

    def __init__(self, *arguments):
        super().__init__(*arguments)
        rule = f"FREQ=DAILY;BYHOUR={(clock.now().hour + 12) % 24}"
        self.office.backdate(self.office.manifest(rrule=rule), days=2)

    def prepare(self, stack):
        self.office = Office(self.root, self.server)
        self.office.configure(automations={"enabled": True})


class Ticket(Kind):
    kind, job, sensor, recurs = "ticket", "ticket", "jira_tickets", False
    done, failed = "proposed", "handed_off"

    def prepare(self, stack):
        self.tracker = tracker = stack.enter_context(jira.JiraServer())
        remote = self.root.parent / "shop.git"
        host = stack.enter_context(github.GitHubServer(remote, repo="me/shop"))
        tracker.add(KEY, "The total is too low", "A basket of 2 and 3 should cost 5.")
        host.remote.commit(FILES)
        tokens = {"JIRA_API_TOKEN": jira.TOKEN, "GITHUB_TOKEN": github.TOKEN}
        stack.enter_context(mock.patch.dict(os.environ, tokens))
        (self.root / "solver.toml").write_text(self.server.config)
        polled = {"base_url": tracker.url, "email": jira.EMAIL, "jql": "project = ENG"}
        configure(self.root, github={"api_url": host.url}, jira=polled | {"retry_pause_seconds": 0})
        Desk(self.root, tracker, host, None, self.server).configure_project()

    def answer(self, asked):
        return mend(asked)


class Maintenance(Kind):
    """Its first model is no longer listed, and there is a successor."""

    kind, job, sensor, done = "maintenance", "maintain_models", "resume_maintenance", "proposed"
    failure = gemini.BAD_KEY

    def prepare(self, stack):
        self.server.models = ["gemini-3.9-flash", *gemini.MODELS[1:]]
        (self.root / "solver.toml").write_text(self.server.config)
        configure(self.root, maintenance={"enabled": True, "problems": [LAMPS]})

    def answer(self, asked):
        solution = {"rust_source": samples.solution(LAMPS), "explanation": "Counts them."}
        return solution if asked.fields else "ready"

    def due(self, **later):
        """Its schedule begins a turn, and its sensor goes on with one."""
        if self.ledger.work.of_kind(self.kind) and not later.get("days"):
            return super().due(**later)
        schedule = self.definitions.resolve_schedule_def("weekly_maintenance")
        is_due = workflow.Maintenance(self.workspace).is_due(clock.now() + timedelta(**later))
        return schedule.evaluate_tick(dg.build_schedule_context()).run_requests if is_due else []


KINDS = [Day, Duty, Task, Ticket, Maintenance]
