"""rustfmt: a repair that needs no model."""

from solver_dagster.quality.bench import Bench, complaint
from solver_dagster.quality.gate import Gate
from solver_dagster.sandbox import Finished

_PASSES = 3  # One pass of rustfmt does not always reach its own fixed point.


def format_module(bench: Bench, module: str) -> tuple[str, Gate]:
    """The formatted module, and whether `cargo fmt --check` would accept it."""
    for _ in range(_PASSES):
        finished = _rustfmt(bench, module)
        if not finished.succeeded:
            return module, Gate.failed("format", complaint("rustfmt", finished))
        if finished.stdout == module:
            return module, Gate.passed("format", "rustfmt changes nothing")
        module = finished.stdout
    return module, Gate.failed("format", "rustfmt keeps changing it; write it more simply")


def _rustfmt(bench: Bench, module: str) -> Finished:
    flags = [f"--edition={bench.rules.edition}", "--config-path=rustfmt.toml"]
    with bench.crate(module) as folder:
        return bench.toolchain.run("rustfmt", flags, scratch=folder, stdin=module.encode())
