"""A real Redis on a free loopback port, which asks for a password."""

import socket
import subprocess
from contextlib import contextmanager

from tests.daemon import free_port, wait_until
from tests.requirements import require_tool

PASSWORD = "redis-s3cret-of-the-tests"


@contextmanager
def redis_server(folder):
    """Yields its address. Everything ever written to it stays in a log under `folder`."""
    port = free_port()
    folder.mkdir()
    options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", PASSWORD]
    process = subprocess.Popen(
        [require_tool("redis-server"), *options, "--appendonly", "yes", "--loglevel", "warning"],
        cwd=folder,
    )
    try:
        wait_until(lambda: _is_listening(port), seconds=60, pause=0.1)
        yield f"redis://:{PASSWORD}@127.0.0.1:{port}/0"
    finally:
        process.terminate()
        process.wait(timeout=60)


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
