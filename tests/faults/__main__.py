"""`python -m tests.faults --seed 1 --count 500`. `make test` runs a quick version.

A fault strikes at a named moment (`plan.py`). Kills and full disks may come some milliseconds
later, to land between those moments too; where they then land depends on the machine, not the seed.
Each workspace's first line of output is the options that play its faults again, such as
`--delivery=http --day=kill@judging+40,refuse@pushing`.

It needs `unshare` and user namespaces, since its disks are two small tmpfs mounts of its own.
`--postgres` puts the ledger on PostgreSQL, and `--target daemon` strikes a real `solver up`.
"""

import os
import subprocess
import sys
from contextlib import ExitStack

from tests.faults.database import SERVER_VARIABLE
from tests.faults.machine import in_namespaces

with ExitStack() as stack:
    if "--postgres" in sys.argv:  # It refuses to run as root, which everyone is in the namespaces.
        from tests.servers.postgres import postgres_server

        os.environ[SERVER_VARIABLE] = stack.enter_context(postgres_server()).url("postgres")
    campaign = "from tests.faults.campaign import main; main()"
    sys.exit(subprocess.call(in_namespaces("-uc", campaign, *sys.argv[1:])))
