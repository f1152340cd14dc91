"""Copy each sample's statement and stub into its saved reply."""

import json

from solver_dagster.core.config.files import replace_file
from solver_dagster.problems import samples

for name in samples.names():
    replace_file(samples.path(name), json.dumps(samples.rebuilt_reply(name), indent=2) + "\n")
