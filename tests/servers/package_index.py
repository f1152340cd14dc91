"""A Python package index, with wheels and source archives that are made on the spot."""

import io
import tarfile

from tests.agents.tools.books import zipped
from tests.servers.loopback import LoopbackServer, Response


class PackageIndex(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.files = {}

    def use(self, monkeypatch):
        """Makes this the only index that pip knows."""
        for name in ("PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL", "PIP_CONSTRAINT"):
            monkeypatch.delenv(name, raising=False)
        settings = {"CONFIG_FILE": "/dev/null", "INDEX_URL": self.url, "NO_CACHE_DIR": "1"}
        for name, value in (settings | {"RETRIES": "0"}).items():
            monkeypatch.setenv(f"PIP_{name}", value)
        return self

    def wheel(self, name, code="", requires=None):
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n"
        self.files[f"{name}-1-py3-none-any.whl"] = zipped(
            {
                f"{name}.py": code,
                f"{name}-1.dist-info/METADATA": about
                + ((requires and f"Requires-Dist: {requires}\n") or ""),
                f"{name}-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
                f"{name}-1.dist-info/RECORD": "",
            }
        )

    def source(self, name, build_code):
        """Returns its address. Its build needs nothing else, and starts with `build_code`."""
        project = '[build-system]\nrequires = []\nbuild-backend = "b"\nbackend-path = ["."]\n'
        with tarfile.open(fileobj=(saved := io.BytesIO()), mode="w:gz") as archive:
            for path, text in {"pyproject.toml": project, "b.py": build_code}.items():
                (entry := tarfile.TarInfo(f"{name}-1/{path}")).size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
        self.files[f"{name}-1.tar.gz"] = saved.getvalue()
        return f"{self.url}/{name}-1.tar.gz"

    def respond(self, request):
        name = request.path.strip("/")
        if name in self.files:
            return Response(body=self.files[name])
        links = [f'<a href="/{it}">{it}</a>' for it in self.files if it.startswith(f"{name}-")]
        return Response(200 if links else 404, "".join(links))
