"""What the cache of builds keeps."""

import os

from solver_dagster.languages.build_cache import cache_folder, cached_build


def test_only_a_build_that_has_long_been_unused_is_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (sources := tmp_path / "sources").mkdir()

    def build(compiler):
        return cached_build(cache_folder("cpp", compiler), sources, (), lambda _: None)

    builds = {name: build(name) for name in ("old", "recent", "current")}
    for name, days in {"old": 31, "recent": 29, "current": 31}.items():
        used_at = builds[name].stat().st_mtime - days * 24 * 60 * 60
        os.utime(builds[name], (used_at, used_at))
    build("current")
    build("recent")
    assert [name for name, folder in builds.items() if folder.exists()] == ["recent", "current"]
