"""The colour of a page. Only work that is done is materialised; any other page is an observation.

Dagster can take back a materialisation only by wiping its whole asset. `solver up` reaches further,
in `host/colours.py`: it takes back one partition, and turns red those whose run has failed.
"""

import json
from typing import Literal, NamedTuple

import dagster as dg

from solver_dagster.core.ledger import WorkKey
from solver_dagster.defs.markdown import Metadata, fitted
from solver_dagster.defs.ownership import Ours

Colour = Literal["green", "grey", "red"]

ASSETS = {
    "day": "day_report",
    "duty": "duties",
    "automation": "scheduled_tasks",
    "ticket": "tickets",
}
"""The asset that has a partition for each piece of work, by its kind."""
WRITING = WorkKey("pages", "writing")

_WRITTEN = "solver_pages"  # Kept with Dagster's storage, so that new storage gets every page.
_TAG = "solver/workspace"
_EVENTS_READ = 100


class Sheet(NamedTuple):
    """A page as it is written."""

    metadata: Metadata
    colour: Colour | None
    """None while its work runs, which leaves the colour as it is."""


class Written(NamedTuple):
    digest: str
    colour: Colour | None


def event_of(
    ours: Ours, asset: dg.AssetKey, partition: str | None, sheet: Sheet
) -> dg.AssetMaterialization | dg.AssetObservation:
    kind = dg.AssetMaterialization if sheet.colour == "green" else dg.AssetObservation
    metadata, tags = fitted(sheet.metadata), {_TAG: ours.mark}
    return kind(asset, metadata=metadata, partition=partition, tags=tags)


def take_back_green(ours: Ours, asset: dg.AssetKey, partition: str | None) -> bool:
    """Wipes the asset if nothing else would take this page's green back. Says whether it has."""
    instance = ours.instance
    if partition is None:
        is_green = instance.get_latest_materialization_event(asset) is not None
    else:
        is_green = ours.is_guest and partition in instance.get_materialized_partitions(asset)
    if not (is_green and _is_ours_alone(ours, asset)):
        return False
    instance.wipe_assets([asset])
    return True


def _is_ours_alone(ours: Ours, asset: dg.AssetKey) -> bool:
    """With no prefix, someone else in the same storage may have an asset of this name."""
    if ours.is_own_storage or ours.names.prefix:
        return True
    fetches = (ours.instance.fetch_materializations, ours.instance.fetch_observations)
    events = (it.asset_event for fetch in fetches for it in fetch(asset, _EVENTS_READ).records)
    return all(event and (event.tags or {}).get(_TAG) == ours.mark for event in events)


def read_written(ours: Ours) -> dict[str, Written]:
    """Each page as it was last written, the longest ago first. Earlier releases kept no colour."""
    stored = json.loads(ours.cursors.get_cursor_values({_WRITTEN}).get(_WRITTEN, "{}"))
    return {
        name: Written("", None) if isinstance(it, str) else Written(*it)
        for name, it in stored.items()
    }


def store_written(ours: Ours, written: dict[str, Written]) -> None:
    ours.cursors.set_cursor_values({_WRITTEN: json.dumps(written)})
