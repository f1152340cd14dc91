"""Someone else who pushes to the same repository."""

import json

from solver_dagster.days.publishing import layout
from solver_dagster.languages.rust.repository import MODULE_INDEX, CrateFiles, module_stem
from tests.world import RIGHT


class Rival:
    def __init__(self, remote):
        self._remote = remote
        self.commits = []
        self.solved = set()

    def commit_unrelated(self):
        self._push({f"notes/{len(self.commits)}.md": "A note.\n"})

    def publish(self, problem_id):
        """By hand, as before there was a solver: the module, its declaration and its entry."""
        progress = json.loads(self._read(layout.PROGRESS) or '{"completed": []}')
        if any(entry["id"] == problem_id for entry in progress["completed"]):
            return
        progress["completed"].append({"id": problem_id})
        stem = module_stem(problem_id)
        declaration = f'\n#[path = "{stem}.rs"]\npub mod _{stem};\n'
        self._push(
            {
                CrateFiles().module_path(problem_id): RIGHT,
                MODULE_INDEX: self._read(MODULE_INDEX) + declaration,
                layout.PROGRESS: json.dumps(progress),
            }
        )
        self.solved.add(problem_id)

    def _push(self, files):
        self.commits.append(self._remote.commit(files))

    def _read(self, path):
        exists = "main" in self._remote.heads() and path in self._remote.paths()
        return self._remote.read(path) if exists else ""
