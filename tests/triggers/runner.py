"""A stand-in for GitHub's runner: a workflow's own scripts, in a folder that starts empty."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.triggers.shell import bash


def steps_of(workflow):
    """The steps that have a name, by it."""
    steps = yaml.safe_load(workflow.read_text())["jobs"]["day"]["steps"]
    return {step["name"]: step for step in steps if "name" in step}


@dataclass
class Job:
    status: int
    log: str
    artifact: dict
    """The text of each file that would be uploaded, by its name."""


def run_job(repository, workflow, folder, inputs, secrets, token):
    """Checking out copies `solver.toml`. What the first steps install is on this machine."""
    checkout, temp = folder / "checkout", folder / "temp"
    for each in (checkout, temp):
        each.mkdir(parents=True)
    shutil.copy(repository / "solver.toml", checkout)
    context = {
        **{f"inputs.{name}": value for name, value in inputs.items()},
        **{f"secrets.{name}": value for name, value in secrets.items()},
        "github.token": token,
        "runner.temp": str(temp),
    }

    def run(step):
        variables = {name: _expand(text, context) for name, text in step.get("env", {}).items()}
        script = f'sleep() {{ echo "slept $1" >&2; }}\n{step["run"]}'
        return bash(script, cwd=checkout, RUNNER_TEMP=temp, **variables)

    steps = steps_of(repository / ".github" / "workflows" / workflow)
    day, artifact = run(steps["Run the day"]), {}
    if day.returncode:
        collected = run(steps["Collect the evidence"])
        assert collected.returncode == 0, collected.stderr
        uploaded = Path(_expand(steps["Upload the evidence"]["with"]["path"], context))
        artifact = {path.name: path.read_text() for path in uploaded.glob("*")}
    return Job(day.returncode, day.stdout + day.stderr, artifact)


def _expand(text, context):
    """Expressions of the form `${{ name || 'default' }}`."""

    def value(expression):
        terms = [term.strip() for term in expression[1].split("||")]
        values = (term[1:-1] if term.startswith("'") else context.get(term) for term in terms)
        return next(filter(None, values), "")

    return re.sub(r"\$\{\{(.*?)\}\}", value, text)
