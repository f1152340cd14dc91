"""A real PostgreSQL on a free loopback port, which asks for a password."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote
from uuid import uuid4

from tests.daemon import free_port, wait_until
from tests.requirements import require_tool

USER, PASSWORD = "solver", "pg-s3cret@of/the:tests"


@dataclass
class Postgres:
    programs: Path
    port: int

    def new_database(self):
        """An empty one's name."""
        name = f"solver_{uuid4().hex}"
        self.client("createdb", name, check=True)
        return name

    def url(self, database, password=PASSWORD):
        secret = quote(password, safe="")
        return f"postgresql+psycopg2://{USER}:{secret}@127.0.0.1:{self.port}/{database}"

    def client(self, program, *arguments, check=False):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-U", USER]
        return subprocess.run(
            [self.programs / program, *address, *arguments],
            env=os.environ | {"PGPASSWORD": PASSWORD},
            capture_output=True,
            check=check,
        )


@contextmanager
def postgres_server():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    server = Postgres(Path(require_tool("initdb", *debian)).resolve().parent, free_port())
    # It refuses to run as root, and another user cannot enter pytest's folder.
    owner = {"user": "nobody"} if os.geteuid() == 0 else {}
    with TemporaryDirectory(prefix="solver-postgres-") as folder:
        Path(folder, "password").write_text(PASSWORD)
        if owner:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, **owner)
        options = ["-D", "data", "-U", USER, "--pwfile=password", "--auth=md5", "--no-sync"]
        initdb = [server.programs / "initdb", *options, "--encoding=UTF8", "--no-locale"]
        subprocess.run(initdb, cwd=folder, check=True, **owner)
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(server.port), "-k", "", "-F"]
        process = subprocess.Popen([server.programs / "postgres", *options], cwd=folder, **owner)
        try:
            wait_until(lambda: server.client("pg_isready").returncode == 0, seconds=60, pause=0.1)
            yield server
        finally:
            process.send_signal(signal.SIGQUIT)
            process.wait(timeout=60)
