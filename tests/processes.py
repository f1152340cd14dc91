"""The processes that a test starts: what they run first, and finding them again."""

import time
from pathlib import Path

import psutil

STARTUP = {"PYTHONPATH": str(Path(__file__).with_name("startup"))}
"""With this in their environment, the product's processes first run `startup/sitecustomize.py`."""


def marked(mark):
    processes = psutil.process_iter(["cmdline"])
    return [each for each in processes if any(mark in word for word in each.info["cmdline"] or ())]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
