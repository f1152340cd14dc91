"""Finding the processes that a test started, by a mark in their command lines."""

import time

import psutil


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
