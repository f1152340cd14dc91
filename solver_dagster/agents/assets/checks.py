"""A user's Python checks: their names, what they are called with, and what they say."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from typing import Any

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import short_line, shorten, well_formed

CheckFunction = Callable[..., str | None]
CheckFunctions = Iterable[CheckFunction] | Mapping[str, CheckFunction]

Faults = dict[str, str | None]
"""What each check found wrong, by its name. None for a check that passed."""

_LONGEST_NAME, _LONGEST_FAULT = 60, 4000


class BrokenCheck(BadInput):
    """A check gave no verdict. No repair is paid for, since the fault may not be the reply's."""

    reason = "broken_check"

    def __init__(self, check: str, what: str) -> None:
        super().__init__(
            f"the check {check} {what}. A check returns None if all is well, and else a text "
            "that says what is wrong"
        )
        self.check = check


@dataclass(frozen=True)
class Check:
    name: str
    function: CheckFunction
    sources: Mapping[inspect.Parameter, str]
    """For each parameter that is filled: `value`, `context` or `argument`."""

    def fault(self, value: object, context: object, arguments: Mapping[str, Any]) -> str | None:
        """Each check gets its own copy, so what is materialised is what all of them passed."""
        own = {"value": deepcopy(value), "context": context}
        given = {it: own.get(source, arguments.get(it.name)) for it, source in self.sources.items()}
        try:
            said = self.function(
                *(given.pop(it) for it in list(given) if it.kind is it.POSITIONAL_ONLY),
                **{it.name: argument for it, argument in given.items()},
            )
        except AssertionError as error:
            said = str(error).strip() or f"The check {self.name} failed."
        except Exception as error:
            raise BrokenCheck(self.name, f"raised {short_line(repr(error))}") from error
        if said is None:
            return None
        # False may mean "not valid" or "no fault", and a guess could turn a wrong value green.
        if not isinstance(said, str) or not said.strip():
            raise BrokenCheck(self.name, f"returned {short_line(repr(said), 100)}")
        return shorten(redact(well_formed(said)), _LONGEST_FAULT)


def read_checks(functions: CheckFunctions, arguments: Collection[str]) -> list[Check]:
    """`arguments` names the parameters of the asset's function, which a check may take too."""
    if callable(functions):
        functions = [functions]
    named = (
        list(functions.items())
        if isinstance(functions, Mapping)
        else [(getattr(getattr(it, "func", it), "__name__", ""), it) for it in functions]
    )
    names = check_names(label.replace("<lambda>", "") for label, _ in named)
    return [
        Check(name, function, _sources(name, function, arguments))
        for name, (_, function) in zip(names, named, strict=True)
    ]


def check_names(labels: Iterable[str]) -> list[str]:
    """Names that Dagster accepts, all different. One with no label is named after its place."""
    names: list[str] = []
    for place, label in enumerate(labels, 1):
        stem = re.sub(r"[^A-Za-z0-9_]+", "_", label)[:_LONGEST_NAME].strip("_") or f"check_{place}"
        candidates = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        names.append(next(name for name in candidates if name not in names))
    return names


def _sources(
    name: str, function: CheckFunction, arguments: Collection[str]
) -> dict[inspect.Parameter, str]:
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise BadInput(f"the check {name} must be a plain function, and is {function!r}")
    sources: dict[inspect.Parameter, str] = {}
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if parameter.name.strip("_") in ("context", "ctx"):
            sources[parameter] = "context"
        elif "value" not in sources.values():
            sources[parameter] = "value"
        elif parameter.name in arguments:
            sources[parameter] = "argument"
        elif parameter.default is parameter.empty:
            if "context" in sources.values():
                raise BadInput(
                    f"the check {name} takes `{parameter.name}`. After the value, a check may take "
                    f"the context, and parameters of the asset's function ({', '.join(arguments)})"
                )
            sources[parameter] = "context"
    if "value" not in sources.values():
        raise BadInput(f"the check {name} needs a parameter for the value that it checks")
    return sources
