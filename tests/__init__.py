"""Every process of a run of pytest imports this first, so what makes imports cheap is here."""

import gc
import os
import sys

from tests import sharing

if "pytest" in sys.modules or sharing.is_on():
    # Without bytecode, each process would compile the product, and each worker the tests too.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # At the default threshold, a quarter of an import is spent looking for garbage among modules.
    gc.set_threshold(50_000)
