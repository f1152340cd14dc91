"""Workspaces to measure: the sample problems in turn, on loopback servers that answer at once."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from solver_dagster.days.publishing import layout
from solver_dagster.languages.rust.repository import MODULE_INDEX, module_stem
from solver_dagster.problems import samples
from tests.servers.leetcode import variant
from tests.world import World, days_ago, make_world


@contextmanager
def workspace(*, published: int = 0, to_run: int) -> Iterator[World]:
    """Its last `to_run` days, today included, have not run. Those before them are published."""
    with TemporaryDirectory(prefix="benchmark-") as folder, make_world(Path(folder), 0) as world:
        names, first_ago = samples.names(), published + to_run - 1
        for number in range(1, published + to_run + 1):
            # The days to run get the same problems, however many came before.
            name = names[(number - published - 1) % len(names)]
            fields = {"questionFrontendId": str(number), "titleSlug": f"{name}-{number}"}
            world.leetcode.replies.append(variant(samples.reply(name), **fields))
        world.configure(schedule={"start": days_ago(first_ago)})
        if published:
            assert world.run(first_ago)[0] == 0
            _copy_first_day(world, published)
            assert world.solver("pages").status == 0
            assert world.solver("status", "--fetch").status == 0
        yield world


def _copy_first_day(world: World, total: int) -> None:
    """Running thousands of days would take hours, so the first one's files stand for the rest."""
    remote, progress = world.remote, world.progress()
    [first] = progress["completed"]
    first_day, stem = world.workspace.settings.schedule.start, module_stem(first["id"])
    own = {
        path: remote.read(path) for path in remote.paths() if first["id"] in path or stem in path
    }
    declarations = remote.read(MODULE_INDEX)
    files = {}
    for number in range(2, total + 1):
        name, day = f"{number:03}-earlier-problem", str(first_day + timedelta(days=number - 1))
        new_stem = module_stem(name)
        for path, text in own.items():
            new_path = path.replace(first["id"], name).replace(stem, new_stem)
            files[new_path] = text.replace(first["id"], name).replace(first["day"], day)
        declarations += f'\n#[path = "{new_stem}.rs"]\npub mod _{new_stem};\n'
        progress["completed"].append(first | {"id": name, "day": day})
    remote.commit(files | {MODULE_INDEX: declarations, layout.PROGRESS: json.dumps(progress)})
