"""`model_asset`: an asset whose value a model writes and the user's checks accept."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import BaseModel

from solver_dagster.agents.assets.checks import BrokenCheck, CheckFunctions, Faults, read_checks
from solver_dagster.agents.assets.value import Question, Shape
from solver_dagster.agents.assets.work import AssetWork
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, SolverError, WorkFailed
from solver_dagster.defs.markdown import Metadata, paragraphs
from solver_dagster.defs.runs import failing_the_step, intent_of
from solver_dagster.defs.user_assets.checked_asset import (
    Event,
    check_results,
    checked_asset,
    end_without_value,
    materialize,
    target_of,
)


def model_asset(
    *,
    output: Any,
    checks: CheckFunctions = (),
    attempts: int = 3,
    model: str | None = None,
    workspace: Path | str | None = None,
    **options: Any,
) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    """Turn a function that returns a prompt into an asset whose value is the checked reply.

    Args:
        output: The value's type: a pydantic model, or any type that pydantic reads from JSON.
        checks: Functions of the value that return what is wrong with it, or None. Each becomes
            an asset check. One may also take `context`, and any parameter of the asset's function.
        attempts: How many replies may be asked for, the repairs included.
        model: Exactly this model. By default, the workspace's model and its fallbacks.
        workspace: The folder with `solver.toml`. By default `SOLVER_WORKSPACE`, or else the
            current folder, which needs no such file.
        options: What `dagster.asset` takes.
    """
    if not isinstance(attempts, int) or attempts < 1:
        raise BadInput(f"`attempts` must be 1 or more, and is {attempts!r}")
    if (policy := options.get("backfill_policy")) and policy.max_partitions_per_run != 1:
        raise BadInput("a model_asset makes one partition in a run; leave out `backfill_policy`")
    shape = Shape(output)
    if isinstance(output, type) and issubclass(output, BaseModel):
        options.setdefault("dagster_type", output)

    def define(write_prompt: Callable[..., Any]) -> dg.AssetsDefinition:
        signature = inspect.signature(write_prompt, eval_str=True)
        named = read_checks(checks, signature.parameters)

        @wraps(write_prompt)
        def compute(*positional: Any, **arguments: Any) -> Iterator[Event]:
            target = target_of(context := _current_context())

            def check(value: Any) -> Faults:
                return {it.name: it.fault(value, context, arguments) for it in named}

            if not context.selected_asset_keys:
                key = dg.AssetKey(target.asset)
                stored = context.load_asset_value(key, partition_key=target.partition)
                yield from check_results(context, check(stored))
                return
            prompt = write_prompt(*positional, **arguments)
            with failing_the_step():
                work = AssetWork(Workspace.open_or_default(workspace), target)
                question = Question(work, _as_text(prompt), shape, model, check)
            yield from _answer(context, question, attempts)

        vars(compute)["__signature__"] = signature.replace(return_annotation=signature.empty)
        descriptions = {
            it.name: inspect.getdoc(getattr(it.function, "func", it.function)) for it in named
        }
        described = {"description": inspect.getdoc(write_prompt)} | options
        return checked_asset(compute, descriptions, workspace, described)

    return define


def _current_context() -> dg.AssetExecutionContext:
    try:
        return dg.AssetExecutionContext.get()
    except dg.DagsterInvariantViolationError:
        raise BadInput("a model_asset needs a run; test it with `dagster.materialize`") from None


def _as_text(prompt: object) -> str:
    if inspect.iscoroutine(prompt):
        prompt = asyncio.run(prompt)
    if not isinstance(prompt, str) or not prompt.strip():
        found = "no text" if isinstance(prompt, str) else type(prompt).__name__
        raise BadInput(f"a model_asset's function must return its prompt, and returned {found}")
    return prompt


def _answer(
    context: dg.AssetExecutionContext, question: Question, attempts: int
) -> Iterator[Event]:
    try:
        value = question.answer(intent_of(context.instance, context.run, if_due=False), attempts)
    except BrokenCheck as error:
        yield from check_results(context, {error.check: str(error)})
        raise  # With the traceback of the user's own code.
    except SolverError as error:
        is_rejected = isinstance(error, WorkFailed) and question.findings
        faults = question.findings[-1].faults if is_rejected else {}
        yield from end_without_value(context, question.work, error, faults, _account(question))
    else:
        faults, metadata = question.findings[-1].faults, _account(question)
        yield from materialize(context, question.work, faults, value=value, metadata=metadata)


def _account(question: Question) -> Metadata:
    if not question.replies:
        return {}
    account: Metadata = {
        "model": question.replies[-1].model,
        "attempts": len(question.replies),
        "tokens": question.usage.total,
        "cost": question.cost,
    }
    for number, finding in enumerate(question.findings, 1):
        if finding.complaints:
            account |= paragraphs(f"attempt {number}", "\n\n".join(finding.complaints))
    return account
