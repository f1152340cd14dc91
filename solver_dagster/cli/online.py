"""`solver doctor --online`: a small real request to each configured service."""

import os
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from solver_dagster.agents.tickets.jira import Jira
from solver_dagster.agents.tickets.rules import ineligibility
from solver_dagster.core import clock
from solver_dagster.core.config.off_peak import is_off_peak
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.git.github import GitHub
from solver_dagster.core.git.remote import Remote
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models import jev
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.messages import (
    Reply,
    Request,
    Tool,
    ToolResult,
    ToolResults,
    UserMessage,
)
from solver_dagster.core.models.providers import Provider, configured_providers
from solver_dagster.core.text import short_line
from solver_dagster.core.webhook import post_notice
from solver_dagster.days.checkup import Test
from solver_dagster.languages.registry import language_of
from solver_dagster.problems.leetcode import LeetCode

_LOOK_UP = Tool(
    "look_up",
    "Gives the code of a locker.",
    {"type": "object", "properties": {"locker": {"type": "string"}}, "required": ["locker"]},
)


class _Sum(BaseModel):
    total: int


class OnlineTests:
    """Nothing is written anywhere, but for the test notice and the count of model requests."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._settings = workspace, workspace.settings
        self._charges: list[tuple[int, float | None]] = []
        """The tokens of each answered model request, and their cost if it is known."""

    def __iter__(self) -> Iterator[Test]:
        return ((name, partial(self._measured, test)) for name, test in self._tests())

    def total(self) -> str:
        return f"In all: {_charged(self._charges)}."

    def _tests(self) -> Iterator[Test]:
        settings = self._settings
        for provider in configured_providers(settings):
            for model in provider.models if provider.kind != "replay" else ():
                yield f"{model} (JSON)", partial(self._structured_output, provider, model)
                if model == provider.models[0]:
                    yield f"{model} (tools)", partial(self._tool_call, provider, model)
        if settings.leetcode.source != "queue":
            yield "leetcode", self._leetcode
        if os.environ.get(jev.KEY_VARIABLE, "").strip():
            yield "jev", self._jev
        for repo in self._github_repos():
            yield "github", partial(self._github, repo)
        if settings.jira.base_url:
            yield "jira", self._jira
        if settings.sonar.configured:
            yield "sonar", self._sonar
        if settings.webhook.configured:
            yield "webhook", self._webhook

    def _measured(self, test: Callable[[], str]) -> str:
        started, before = time.monotonic(), len(self._charges)
        answer = test()
        spent = [_charged(self._charges[before:])] if self._charges[before:] else []
        return f"{answer} ({', '.join([f'{time.monotonic() - started:.1f} s', *spent])})"

    def _ask(self, provider: Provider, request: Request) -> Reply:
        reply = Gateway(self._workspace, Ledger.open(self._workspace)).ask_afresh(request, "doctor")
        usage, price = reply.usage, provider.settings.prices.get(reply.sent_to)
        off_peak = is_off_peak(provider.settings.off_peak, clock.now())
        written = usage.output + usage.thinking
        cost = price.cost(usage.input, written, off_peak=off_peak) if price else None
        self._charges.append((usage.total, cost))
        if reply.fault:
            raise WorkFailed(reply.fault)
        return reply

    def _structured_output(self, provider: Provider, model: str) -> str:
        question = UserMessage("What is the total of 17 and 25?")
        reply = self._ask(provider, Request("", [question], _Sum, model=model))
        try:
            total = reply.parse(_Sum).total
        except WorkFailed:
            mend = 'Try response_format = "json_schema", or a larger model'
            raise WorkFailed(
                f"asked for JSON, as on every day, it said {short_line(reply.text, 80)!r}"
                + f". {mend}" * (provider.kind != "gemini")
            ) from None
        remark = "" if total == 17 + 25 else ", which is well formed but wrong"
        return f"{reply.model} says that 17 + 25 = {total}{remark}"

    def _tool_call(self, provider: Provider, model: str) -> str:
        """The result goes back too: that is where a provider checks its signatures."""
        question = UserMessage("Look up the code of locker B7, and tell me what it is.")
        request = Request("", [question], tools=[_LOOK_UP], model=model)
        reply, code = self._ask(provider, request), str(100_000 + secrets.randbelow(900_000))
        if not reply.tool_calls:
            raise WorkFailed(
                f"it called no tool and said {short_line(reply.text, 80)!r}. Days can do without, "
                "but duties and tickets need a model and a server that support tools"
            )
        results = ToolResults([ToolResult(call, code) for call in reply.tool_calls])
        last = self._ask(provider, replace(request, messages=[question, reply, results]))
        if code not in last.text.replace(",", ""):
            said = short_line(last.text, 80)
            raise WorkFailed(f"it called the tool, was given {code}, and then said {said!r}")
        return "it called the tool and repeated the result"

    def _leetcode(self) -> str:
        leetcode = LeetCode(self._settings.leetcode)
        is_daily = self._settings.leetcode.source == "daily"
        problem = leetcode.daily(clock.today()) if is_daily else leetcode.by_number(1)
        return f"problem {problem.number} is {short_line(problem.title, 80)}"

    def _jev(self) -> str:
        question = jev.ChoiceQuestion("Which is it?", {"fruit": None, "tool": None})
        answers = jev.Jev(self._settings.jev).ask({"word": "pear"}, {"kind": question})
        self._charges.append((answers.usage.total, None))
        return f"{answers.model} says that a pear is a {answers.choices['kind'].choice}"

    def _github_repos(self) -> list[str | None]:
        settings = self._settings
        named = [(project.repo, project.remote) for project in settings.tickets.projects.values()]
        if settings.repository.delivery == "pull_request":
            named.insert(0, (settings.github.repo, settings.repository.remote))
        repos = (repo or Remote.of(self._workspace, remote).repo for repo, remote in named)
        return list(dict.fromkeys(repos))

    def _github(self, repo: str | None) -> str:
        GitHub(self._settings.github, repo).pull_requests("solver/doctor")
        return f"the token may list the pull requests of {repo}; opening one was not tried"

    def _jira(self) -> str:
        settings, jira = self._settings, Jira(self._settings.jira)
        signed_in = f"signed in as {short_line(jira.account_name, 80)}"
        if not settings.jira.jql:
            return f"{signed_in}; there is no `jql` to try"
        found = jira.search(settings.jira.jql)
        refusals = [why for ticket in found if (why := ineligibility(ticket, settings.tickets))]
        counts = f"{signed_in}; `jql` finds {len(found)}, {len(found) - len(refusals)} eligible"
        return (
            f"{counts}. Of one that is not: {short_line(str(refusals[0]))}" if refusals else counts
        )

    def _sonar(self) -> str:
        sonar = self._settings.sonar
        service = language_of(self._settings).sonar
        assert service is not None, "the settings allow Sonar only with a language that has it"
        status = short_line(service.status(sonar), 20)
        return f"the quality gate of {sonar.project_key} is {status}; no scan was run"

    def _webhook(self) -> str:
        text = "This is a test notice from `solver doctor --online`."
        notice = {"event": "test", "key": f"test/{clock.stamp(clock.now())}", "text": text}
        status = post_notice(self._settings.webhook, notice)
        return f"it answered {status} to a test notice; see that it has arrived"


def _charged(charges: list[tuple[int, float | None]]) -> str:
    tokens = sum(count for count, _ in charges)
    costs = [cost for _, cost in charges if cost is not None]
    used = f"{len(charges)} request{'s' * (len(charges) != 1)}, {tokens:,} tokens"
    if not costs:
        return f"{used}, no price set"
    unpriced = len(charges) - len(costs)
    return f"{used}, cost {sum(costs):.5f}" + f" and {unpriced} with no price set" * bool(unpriced)
