"""A typed value from a model, repaired until the user's checks pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from pydantic import BaseModel, create_model
from pydantic_core import to_json

from solver_dagster.agents.assets.checks import Faults
from solver_dagster.agents.assets.work import AssetWork
from solver_dagster.core import clock
from solver_dagster.core.config.off_peak import is_off_peak
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.messages import (
    MalformedReply,
    Message,
    Reply,
    Request,
    Usage,
    UserMessage,
)
from solver_dagster.core.models.providers import find_provider
from solver_dagster.core.templates import render
from solver_dagster.core.work.attempts import Attempt, Ruling, attempt
from solver_dagster.core.work.state import Intent


class Shape:
    """The JSON object that is asked for. A type that is no such object goes in its `value`."""

    def __init__(self, output: Any) -> None:
        is_model = isinstance(output, type) and issubclass(output, BaseModel)
        self._is_wrapped = not is_model or output.__pydantic_root_model__
        self.schema: type[BaseModel] = (
            create_model("Reply", value=(output, ...)) if self._is_wrapped else output
        )
        self.json_schema = self.schema.model_json_schema()

    def parse(self, reply: Reply) -> Any:
        parsed = reply.parse(self.schema)
        return vars(parsed)["value"] if self._is_wrapped else parsed


@dataclass(frozen=True)
class Finding:
    value: Any = None
    faults: Faults = field(default_factory=dict)
    malformed: str | None = None
    """Why the reply could not be read. No check has run then."""

    @property
    def complaints(self) -> list[str]:
        return list(filter(None, (self.malformed, *self.faults.values())))


@dataclass
class Question:
    """One prompt, and the attempts at it so far, however they end."""

    work: AssetWork
    prompt: str
    shape: Shape
    model: str | None
    check: Callable[[Any], Faults]
    replies: list[Reply] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def answer(self, intent: Intent, attempts: int) -> Any:
        """The first value that passes. Raises `WorkFailed` if none does."""
        return self.work.make(intent, lambda: self._repair_until_right(intent, attempts))

    @property
    def usage(self) -> Usage:
        return sum((reply.usage for reply in self.replies), Usage())

    @property
    def cost(self) -> float | None:
        """At the prices that hold now. None unless each model that answered has a price."""
        total = 0.0
        for reply in self.replies:
            provider = find_provider(self.work.workspace.settings, reply.sent_to)
            if not (provider and (price := provider.settings.prices.get(reply.sent_to))):
                return None
            usage, off_peak = reply.usage, is_off_peak(provider.settings.off_peak, clock.now())
            total += price.cost(usage.input, usage.output + usage.thinking, off_peak=off_peak)
        return total

    def _repair_until_right(self, intent: Intent, limit: int) -> Any:
        work, workspace = self.work, self.work.workspace
        self._drop_stale_replies()
        gateway = Gateway(workspace, work.ledger, intent.stop_if_cancelled)
        topic = "/".join(filter(None, ["assets", *work.target.asset, work.target.partition]))
        system = render("agents/assets/system.md.j2").strip()
        request = Request(system, (), self.shape.schema, model=self.model, topic=topic)
        has_days = workspace.exists and workspace.settings.schedule.days

        def propose(made: Sequence[Attempt[Reply, Finding]]) -> Reply:
            messages: list[Message] = [UserMessage(self.prompt)]
            for earlier in made:
                repair = render("agents/assets/repair.md.j2", finding=earlier.finding)
                messages += [earlier.proposal, UserMessage(repair.strip())]
            sent, step = replace(request, messages=messages), f"attempt-{len(made) + 1}"
            self.replies.append(gateway.ask(sent, work.key, step, may_use_reserve=not has_days))
            return self.replies[-1]

        attempts = attempt(propose, self._judge, limit=limit)
        if attempts.ending != "accepted":
            complaints = "\n".join(attempts.last.finding.complaints)
            raise WorkFailed(
                f"no reply passed in {limit} attempt{'s' * (limit > 1)}. The last:\n{complaints}",
                reason=attempts.ending,
            )
        return attempts.last.finding.value

    def _judge(self, _number: int, reply: Reply) -> tuple[Ruling, Finding]:
        try:
            value = self.shape.parse(reply)
        except MalformedReply as error:
            finding = Finding(malformed=str(error))
        else:
            finding = Finding(value, self.check(value))
        self.findings.append(finding)
        return "repair" if finding.complaints else "accept", finding

    def _drop_stale_replies(self) -> None:
        """Stored replies count only for the same question. The checks see them afresh anyway."""
        work, settings = self.work, self.work.workspace.settings.model
        question = (ascii(self.prompt), self.shape.json_schema, self.model or settings.name)
        digest = sha256(to_json((*question, settings.provider))).hexdigest()
        if work.ledger.records.get(work.key, "question") != digest:
            work.forget()
            work.ledger.records.put(work.key, "question", digest)
