"""Asking the model about one problem, with the prompts in `prompts/`."""

from dataclasses import dataclass

from pydantic import BaseModel

from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.messages import Reply, Request, UserMessage
from solver_dagster.core.templates import render
from solver_dagster.problems.problem import Problem


@dataclass(frozen=True)
class Asker:
    """Replies are stored under `work`, so asking for the same step again is free."""

    gateway: Gateway
    work: WorkKey
    problem: Problem
    model: str | None = None
    may_use_reserve: bool = False

    def ask(
        self,
        step: str,
        prompt: str,
        schema: type[BaseModel],
        rather_not: str = "",
        **values: object,
    ) -> Reply:
        system, user = (
            render(f"days/solving/prompts/{name}", problem=self.problem, **values)
            for name in (f"{prompt}_system.jinja", f"{prompt}.jinja")
        )
        request = Request(
            system,
            [UserMessage(user)],
            schema,
            model=self.model,
            rather_not=rather_not,
            topic=self.problem.slug,
        )
        return self.gateway.ask(request, self.work, step, may_use_reserve=self.may_use_reserve)
