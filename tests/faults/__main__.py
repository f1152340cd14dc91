"""`python -m tests.faults --seed 1 --count 200`."""

import os
import sys

from tests.faults.machine import in_namespaces

campaign = "from tests.faults.campaign import main; main()"
command = in_namespaces("-uc", campaign, *sys.argv[1:])
os.execvp(command[0], command)
