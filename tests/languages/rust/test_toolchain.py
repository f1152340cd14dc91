import os
import subprocess
import sys
from dataclasses import replace

import pytest

from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.sandbox import Limits
from solver_dagster.languages.rust.grammar import char_literal, string_literal


def test_any_text_survives_as_a_literal(toolchain, tmp_path):
    text = "".join(map(chr, range(160))) + '\\u{41}"#\u202e\u200b\ufeffé😀'
    characters = ", ".join(map(char_literal, text))
    source = f"""fn main() {{
        print!("{{}}{{}}", {string_literal(text)}, String::from_iter([{characters}]));
    }}"""
    built = toolchain.run(
        "rustc", ["-", "--edition=2024", "-o", "echo"], scratch=tmp_path, stdin=source.encode()
    )
    assert (built.succeeded, built.stderr) == (True, "")
    assert toolchain.sandbox.run(["./echo"], scratch=tmp_path, limits=Limits()).stdout == text * 2


@pytest.mark.parametrize("text", ["", "ab", "\ud800"])
def test_what_is_not_one_character_is_refused(text):
    with pytest.raises(ValueError, match="Rust"):
        char_literal(text)


def test_the_compiler_sees_neither_secrets_nor_files(toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "hidden-value")
    (tmp_path / "key").write_text("hidden-value")
    (tmp_path / "scratch").mkdir()
    source = f'compile_error!(env!("GEMINI_API_KEY")); include!("{tmp_path}/key");'
    said = toolchain.run("rustc", ["-"], scratch=tmp_path / "scratch", stdin=source.encode()).stderr
    assert "not defined at compile time" in said
    assert "No such file" in said
    assert "hidden" not in said


def test_coverage_tools_are_chosen_by_trial_and_remembered(toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    fresh = replace(toolchain)
    fresh.check_complete()
    assert len(list(fresh.cache.glob("*.fits"))) == 1
    assert replace(toolchain).path("llvm-cov") == fresh.path("llvm-cov")


def test_a_missing_component_is_named_with_its_mend(toolchain, tmp_path):
    with pytest.raises(ToolMissing, match="rustup component add clippy"):
        replace(toolchain, sysroot=tmp_path).path("clippy-driver")


def test_an_old_rust_is_refused_with_the_mend(tmp_path):
    rustc = tmp_path / "bin" / "rustc"
    rustc.parent.mkdir()
    rustc.write_text(
        f'#!/bin/sh\n[ "$1" = --print ] && echo {tmp_path} && exit\n'
        "printf 'host: x\\nrelease: 1.63.0\\nLLVM version: 14.0.6\\n'"
    )
    rustc.chmod(0o755)
    find = (
        f"import sys; sys.prefix = {str(tmp_path / 'venv')!r}\n"
        "from solver_dagster.languages.rust.toolchain import Toolchain; Toolchain.find(None)"
    )
    env = os.environ | {"PATH": str(rustc.parent), "HOME": str(tmp_path)}
    said = subprocess.run([sys.executable, "-c", find], env=env, capture_output=True, text=True)
    assert f"1.85 or later is needed, and {rustc} is 1.63.0. Install rustup" in said.stderr


def test_a_tool_that_is_there_and_does_not_work_is_named(toolchain, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "rustc").touch(0o755)
    with pytest.raises(ToolMissing, match="bin/rustc does not work"):
        replace(toolchain, sysroot=tmp_path).check_complete()


def test_a_failed_link_is_the_programs_fault_only_if_the_linker_works(toolchain, tmp_path):
    source = b'extern "C" { fn absent(); } fn main() { unsafe { absent() } }'
    assert "linking with" in toolchain.run("rustc", ["-"], scratch=tmp_path, stdin=source).stderr

    rustc = tmp_path / "rust" / "bin" / "rustc"
    rustc.parent.mkdir(parents=True)
    rustc.write_text("#!/bin/sh\necho 'error: linking with `cc` failed' >&2; exit 1")
    rustc.chmod(0o755)
    with pytest.raises(ToolMissing, match="cannot link even an empty program"):
        replace(toolchain, sysroot=tmp_path / "rust").run("rustc", ["-"], scratch=tmp_path)
