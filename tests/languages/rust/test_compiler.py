import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from solver_dagster.judge.execution import RunLimits, execute
from solver_dagster.languages.driver import CompileError
from solver_dagster.languages.rust.compiler import RustCompiler
from solver_dagster.languages.rust.driver_build import Driver
from solver_dagster.problems import samples
from tests.judge.made_up import count_lit


def test_the_driver_is_built_once_however_many_want_it(toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    fresh = replace(toolchain)

    def executable_seen(_):
        return Driver.of(fresh).executable.stat().st_ino

    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(executable_seen, range(3)))) == 1
    assert [path for path in fresh.cache.iterdir() if path.is_dir()] == [Driver.of(fresh).folder]
    assert fresh.cache.is_relative_to(tmp_path)


def test_a_damaged_driver_is_built_again(toolchain, tmp_path, monkeypatch):
    sound = Driver.of(toolchain).folder
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    fresh = replace(toolchain)
    folder = shutil.copytree(sound, fresh.cache / sound.name)
    for path in folder.iterdir():
        path.write_bytes(b"")
    calibration = [Driver.of(fresh).executable, "calibrate"]
    assert int(subprocess.run(calibration, capture_output=True, check=True).stdout) > 0


class TestBehindTheListOfBannedConstructs:
    @pytest.fixture
    def build(self, toolchain, tmp_path, monkeypatch):
        monkeypatch.setenv("GEMINI_API_KEY", "made-up")
        (tmp_path / "secret").write_text("made-up")
        (folder := tmp_path / "scratch").mkdir()
        lamps = samples.problem("count-lit-lamps")
        compiler = RustCompiler(toolchain.sandbox, "2024")
        return lambda body: compiler.compile(lamps, count_lit(body), folder, "plain")

    def run(self, program):
        return execute(program, ["[[1]]"], "answer", RunLimits(2, 2, 100))

    def test_exiting_early_is_no_success(self, build):
        run = self.run(build("std::process::exit(0)"))
        assert (run.answers, run.stop.verdict) == ([], "runtime_error")

    def test_secrets_are_out_of_reach_at_run_time(self, build, tmp_path):
        body = f"""std::env::var("GEMINI_API_KEY").is_ok() as i32
            + std::fs::read("{tmp_path}/secret").is_ok() as i32"""
        assert self.run(build(body)).answers == [0]

    def test_secrets_are_out_of_reach_at_compile_time(self, build, tmp_path):
        with pytest.raises(CompileError, match="not defined at compile time") as raised:
            build(f'env!("GEMINI_API_KEY"); include_str!("{tmp_path}/secret"); 0')
        assert "couldn't read" in str(raised.value)
