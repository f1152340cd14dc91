"""Finding replacements, and how the findings read in a pull request, the inbox and a terminal."""

from collections.abc import Callable, Sequence

from pydantic import BaseModel

from solver_dagster.core.models.client import Listing
from solver_dagster.days.maintenance.health import LISTING_CAVEAT, Fault, candidates_for
from solver_dagster.days.maintenance.regression import Regression, Trial

_MOST_LOOKED_AT = 12
_COLUMNS = ("Model", "Problem", "Result", "Attempts", "Tokens")


class Findings(BaseModel, frozen=True):
    faults: list[Fault] = []
    trials: list[Trial] = []
    replacements: dict[str, str] = {}
    """The new name, by the old."""

    @property
    def unmended(self) -> list[Fault]:
        return [fault for fault in self.faults if fault.model not in self.replacements]

    @property
    def title(self) -> str:
        swaps = (f"{old} with {new}" for old, new in self.replacements.items())
        return f"Replace {', '.join(swaps)}"

    def markdown(self, escape: Callable[[str], str] = str) -> str:
        """`escape` is for the names, which come from a provider."""
        paragraphs = ["\n".join(f"- {escape(self._verdict(fault))}" for fault in self.faults)]
        if self.trials:
            rows = [_COLUMNS, *(row for trial in self.trials for row in _rows(trial))]
            paragraphs += [
                "Each candidate was given the project's own problems, with at most two repairs, "
                "and passed only if every solution passed the judge and the local checks.",
                _table([tuple(map(escape, row)) for row in rows]),
            ]
        if self.replacements:
            paragraphs.append(LISTING_CAVEAT)
        return "\n\n".join(paragraphs)

    def _verdict(self, fault: Fault) -> str:
        new = self.replacements.get(fault.model)
        mend = f"{new} passed the regression set" if new else "No replacement passed"
        return f"{fault.model} {fault.why}. {mend}."


def _rows(trial: Trial) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [
        (trial.model, each.problem, each.failure or "passed", str(each.attempts), str(each.tokens))
        for each in trial.results
    ]
    return [*rows, (trial.model, "", trial.obstacle, "", "")] if trial.obstacle else rows


def _table(rows: list[tuple[str, ...]]) -> str:
    """Padded, so that it also reads as plain text."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], tuple("-" * width for width in widths), *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def find_replacements(
    faults: list[Fault], listings: Sequence[Listing], regression: Regression, *, candidates: int
) -> Findings:
    """Tries up to `candidates` usable models for each fault. The fewest attempts win.

    Raises `Unavailable` if none has passed yet, and one of them may still do so.
    """
    trials: dict[str, Trial] = {}
    replacements: dict[str, str] = {}
    for fault in faults:
        listing = next(each for each in listings if each.provider.name == fault.provider)
        tried: list[Trial] = []
        for model in candidates_for(fault.model, listing)[:_MOST_LOOKED_AT]:
            if sum(trial.obstacle is None for trial in tried) == candidates:
                break
            if model not in trials:
                trials[model] = regression.run(model, listing.provider.models)
            if model not in replacements.values():
                tried.append(trials[model])
        if passed := [trial for trial in tried if trial.passed]:
            replacements[fault.model] = min(passed, key=lambda trial: trial.attempts).model
        elif unfinished := [trial for trial in tried if trial.model in regression.interruptions]:
            raise regression.interruptions[unfinished[0].model]
    return Findings(faults=faults, trials=list(trials.values()), replacements=replacements)
