"""What a workspace's definitions are called in Dagster, and the links that lead to them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote

import dagster as dg

from solver_dagster.core.errors import ConfigError
from solver_dagster.core.markdown import inline
from solver_dagster.defs.markdown import words

LOCATION = "solver_dagster.definitions"
REPOSITORY = "__repository__"
STATUS_PATH = "/assets/status?view=events"

KeyPrefix = str | Sequence[str] | None
AnyContext = dg.OpExecutionContext | dg.AssetExecutionContext | dg.SensorEvaluationContext

# Dagster joins the parts of a key with two underscores, so no part may hold or border on them.
_JOINT = "__"
_PART = re.compile(r"[A-Za-z0-9]+(_[A-Za-z0-9]+)*")


@dataclass(frozen=True)
class Names:
    """Every name that Dagster sees comes from here, so that a prefix keeps it from clashing."""

    prefix: tuple[str, ...] = ()
    location: str = LOCATION
    repository: str = REPOSITORY

    @classmethod
    def under(cls, key_prefix: KeyPrefix) -> Self:
        parts = key_prefix.split("/") if isinstance(key_prefix, str) else key_prefix
        prefix = tuple(parts or ()) if key_prefix else ()
        if not all(map(_PART.fullmatch, prefix)) or not cls(prefix).of("job").isidentifier():
            raise ConfigError(
                f"the key prefix {key_prefix!r} cannot be part of a job's name; "
                "use a letter, then letters and digits, with single underscores between them"
            )
        return cls(prefix)

    def seen_from(self, context: AnyContext) -> Self:
        """With the code location's name, which only a running sensor or step can know."""
        if not isinstance(context, dg.SensorEvaluationContext):
            return self.of_run(context.run)
        if (origin := context.code_location_origin) is None:
            return self
        repository = context.repository_name or REPOSITORY
        return replace(self, location=origin.location_name, repository=repository)

    def of_run(self, run: dg.DagsterRun) -> Self:
        if (job := run.remote_job_origin) is None:
            return self
        repository = job.repository_origin.repository_name
        return replace(self, location=job.location_name, repository=repository)

    def of(self, name: str) -> str:
        """The name of a job, op, schedule, sensor, resource, group, pool or set of partitions."""
        return _JOINT.join([*self.prefix, name])

    def asset(self, name: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, name])

    def page_link(self, label: str, asset: str, partition: str | None = None) -> str:
        """A page is its latest event, since only those show whether or not the work is done.

        An empty `partition` leads to the list of all, with their colours.
        """
        view = "partitions" if partition == "" else "events"
        chosen = f"&partitions%5B%5D={quote(partition, safe='')}" if partition else ""
        path = self.asset(asset).to_user_string()
        return f"[{words(label)}](/assets/{path}?view={view}{chosen})"

    def job_link(self, label: str, job: str, query: str = "") -> str:
        place = quote(self.location, safe="")
        if self.repository != REPOSITORY:
            place = f"{self.repository}@{place}"
        return f"[{inline(label)}](/locations/{place}/jobs/{self.of(job)}{query})"

    def launch_link(
        self, label: str, job: str, op: str, rest: str = "", **config: str | int
    ) -> str:
        """Opens the launchpad with this config filled in. `rest` is further lines of its YAML."""
        lines = "".join(
            f"   {key}: {json.dumps(it, ensure_ascii=False)}\n" for key, it in config.items()
        )
        text = f"ops:\n {self.of(op)}:\n  config:\n{lines}{rest}" if config else "{}"
        return self.job_link(label, job, f"/playground/setup?config={quote(text, safe=':')}")


PLAIN = Names()
"""The names under `solver up` and the other commands."""
