import shutil
import sys
import tarfile

import pytest

from tests.manual import PROJECT
from tests.processes import run


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from the sdist, which is built from the files that a clone would have."""
    folder = tmp_path_factory.mktemp("build")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=PROJECT)
    for name in listed.split("\0"):
        if (PROJECT / name).is_file():
            (folder / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, folder / "clone" / name, follow_symlinks=False)

    def build(target, source):
        run(sys.executable, "-m", "hatchling", "build", "-t", target, cwd=source)
        [built] = (source / "dist").iterdir()
        return built

    sdist = build("sdist", folder / "clone")
    with tarfile.open(sdist) as archive:
        archive.extractall(folder, filter="data")
    return build("wheel", folder / sdist.name.removesuffix(".tar.gz"))


@pytest.fixture(scope="session")
def site(wheel, tmp_path_factory):
    """The wheel, installed outside the checkout. Its dependencies are this environment's."""
    site = tmp_path_factory.mktemp("site")
    alone = ["--no-deps", "--no-index", "--no-compile", "--target", site]
    run(sys.executable, "-m", "pip", "install", *alone, wheel, cwd=site)
    return site
