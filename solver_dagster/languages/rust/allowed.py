"""What a solution may name, and what it must not.

A name on neither list is most often a slip, such as `std::collection`. It is never published,
but it does not end the day as a forbidden one does.
"""

from typing import NamedTuple


class Names(NamedTuple):
    allowed: frozenset[str]
    forbidden: frozenset[str]


def _names(allowed: str, forbidden: str) -> Names:
    return Names(frozenset(allowed.split()), frozenset(forbidden.split()))


MACROS = _names(
    allowed="""assert assert_eq assert_ne concat dbg debug_assert debug_assert_eq debug_assert_ne
        eprint eprintln format format_args macro_rules matches panic print println stringify
        thread_local todo unimplemented unreachable vec write writeln""",
    forbidden="asm env global_asm include include_bytes include_str naked_asm option_env",
)

ATTRIBUTES = _names(
    allowed="""allow cold default deny derive expect forbid ignore inline macro_use must_use
        non_exhaustive repr rustfmt should_panic test track_caller warn""",
    forbidden="""debugger_visualizer export_name global_allocator link link_name link_section
        no_mangle path used""",
)

# Whatever lies in an allowed module is allowed, unless that module is listed here too.
MODULES = {
    "std": _names(
        allowed="""any array ascii borrow boxed cell char clone cmp collections convert default
            error f32 f64 fmt hash hint i8 i16 i32 i64 i128 io isize iter marker mem num ops option
            prelude primitive ptr range rc result slice str string sync thread time u8 u16 u32 u64
            u128 usize """
        + " ".join(MACROS.allowed),
        forbidden="arch backtrace fs net os path process " + " ".join(MACROS.forbidden),
    ),
    "std::io": _names(
        allowed="""BufRead BufReader BufWriter Cursor Error ErrorKind Read Result Write prelude
            stderr stdout""",
        forbidden="pipe stdin",
    ),
    "std::thread": _names(
        allowed="Builder JoinHandle LocalKey Result Scope ScopedJoinHandle scope spawn",
        forbidden="park park_timeout park_timeout_ms sleep sleep_ms sleep_until",
    ),
}
