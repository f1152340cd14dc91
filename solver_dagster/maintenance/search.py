"""Finding a replacement for each faulty model."""

from collections.abc import Sequence

from solver_dagster.maintenance.candidates import candidates_for
from solver_dagster.maintenance.findings import Findings
from solver_dagster.maintenance.health import Fault
from solver_dagster.maintenance.regression import Regression, Trial
from solver_dagster.models.client import Listing

_MOST_LOOKED_AT = 12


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
