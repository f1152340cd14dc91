"""What the installed version offers: commands, settings and definitions.

To record a release, run this file with that release's Python:

    python tests/compatibility/surface.py > tests/compatibility/releases/COMMIT/surface.json
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

EVERYTHING_ON = """
sonar.project_key = "project"
maintenance.enabled = true
automations.enabled = true
jira = { base_url = "https://jira.invalid", email = "me@example.invalid", jql = "project = A" }
"""


def commands():
    """Each command's flags, and its arguments by position. A required one ends in `!`."""
    from solver_dagster.cli.app import _build_app

    def walk(path, command):
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        words = [f"#{at}" + "!" * each.required for at, each in enumerate(arguments, 1)]
        for option in (each for each in command.params if each not in arguments):
            words += [flag + "!" * option.required for flag in option.opts + option.secondary_opts]
        yield path, words
        for name, child in getattr(command, "commands", {}).items():
            yield from walk(f"{path} {name}", child)

    return dict(walk("solver", typer.main.get_command(_build_app(None))))


def settings():
    from solver_dagster.core.config.settings import Settings

    schema = Settings.model_json_schema()

    def walk(path, node):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        for name, child in node.get("properties", {}).items():
            yield f"{path}{name}"
            yield from walk(f"{path}{name}.", child)
        for choice in node.get("anyOf", ()):
            yield from walk(path, choice)
        for entry in (
            node.get("additionalProperties"),
            *node.get("patternProperties", {}).values(),
        ):
            if isinstance(entry, dict):
                yield from walk(f"{path}*.", entry)

    return sorted(set(walk("", schema)))


def definitions():
    from solver_dagster.core.config.workspace import Workspace
    from solver_dagster.defs.pipeline import build_definitions

    with TemporaryDirectory() as folder:
        Path(folder, "solver.toml").write_text(EVERYTHING_ON)
        repository = build_definitions(Workspace.open(Path(folder))).get_repository_def()
        graph = repository.asset_graph
        jobs = [job for job in repository.get_all_jobs() if not job.name.startswith("__")]
        return sorted(
            [f"asset {key.to_user_string()}" for key in graph.get_all_asset_keys()]
            + [f"check {key.to_user_string()}" for key in graph.asset_check_keys]
            + [f"schedule {each.name}" for each in repository.schedule_defs]
            + [f"sensor {each.name}" for each in repository.sensor_defs]
            + [f"job {job.name}" for job in jobs]
            + [
                f"run config of {job.name}: {key}"
                for job in jobs
                for key in _config_keys(job.run_config_schema.config_type)
                if ".config." in key
                if key.startswith("ops.") or (job.name == "daily" and ".day." in key)
            ]
        )


def _config_keys(config_type):
    for name, field in getattr(config_type, "fields", {}).items():
        yield from [f"{name}.{key}" for key in _config_keys(field.config_type)] or [name]


def dumps(sections):
    """JSON with a line for each entry of each section."""

    def lines(section):
        if isinstance(section, list):
            return json.dumps(section)
        rows = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in section.items())
        return "{\n" + ",\n".join(rows) + "\n}"

    return "{" + ",\n".join(f'"{name}": {lines(each)}' for name, each in sections.items()) + "}"


if __name__ == "__main__":
    recorded = {
        "commands": commands(),
        "settings": settings(),
        "definitions": definitions(),
    }
    print(dumps(recorded))
