"""The C++ that the product writes: stubs, calls into a solution, tests and build files."""

from collections.abc import Callable, Sequence
from functools import partial

from solver_dagster.core.templates import render
from solver_dagster.languages.base.parts import MODULES, SUPPORT, Texts
from solver_dagster.languages.base.stubs import camel_case, declared_name
from solver_dagster.languages.cpp.code import LEETCODE_SLUG, SOURCE
from solver_dagster.languages.cpp.toolchain import COMPILERS, SOURCES, STANDARD
from solver_dagster.languages.language import Instructions
from solver_dagster.problems.interface import Interface, Kind, Method, ValueType
from solver_dagster.problems.problem import Problem, interface_of

STYLE = """\
BasedOnStyle: Google
IndentWidth: 4
AccessModifierOffset: -4
ColumnLimit: 100
DerivePointerAlignment: false
AllowShortFunctionsOnASingleLine: Empty
"""

# The types in LeetCode's C++ stubs follow from those in its Rust stubs, without exception.
_SPELLINGS: dict[Kind, str] = {
    "i32": "int",
    "i64": "long long",
    "u32": "uint32_t",
    "u64": "uint64_t",
    "f64": "double",
    "list": "ListNode*",
    "tree": "TreeNode*",
    "node": "TreeNode*",
}
_RENAME_MAIN = "-Dmain=solution_main"
_CONTRACT = """\
- It is what one would submit to LeetCode: the stub's class, with exactly the stub's signatures.
- The standard library, `using namespace std`, `ListNode` and `TreeNode` are already there.
- It is standard C++20, with no preprocessor directives. Cppcheck finds no error in it.
- It has no `main`, tests, prints or unused code, and keeps no state from one input to the next.
- It touches no file, network, process, thread or environment variable, and has no assembly. That
  would be rejected with no second chance."""


class CppTexts(Texts):
    manifest = "Makefile"
    ignored = "/build/\n"
    practice_source = SOURCE
    instructions = Instructions(
        opening="You solve programming problems in C++, with the standard library only.",
        contract=_CONTRACT,
        on_overflow="a signed overflow or a bad memory access stops the program",
    )

    def derived_stub(self, interface: Interface) -> str:
        return _stub(interface, lambda method: method.call_name, body="")

    def starting_snippet(self, problem: Problem) -> str:
        body = 'throw logic_error("not solved yet");'
        return _stub(interface_of(problem), partial(declared_name, problem, LEETCODE_SLUG), body)

    def opening(self, problem: Problem) -> str:
        return f'#include "{SUPPORT}/leetcode.hpp"'

    def tests(self, problem: Problem, checks: Sequence[str]) -> str:
        is_design = interface_of(problem).constructor is not None
        return _render("tests.cpp", calls=calls(problem), checks=checks, is_design=is_design)

    def support_files(self) -> dict[str, str]:
        paths = sorted((SOURCES / SUPPORT).iterdir())
        return {f"{SUPPORT}/{path.name}": path.read_text(encoding="utf-8") for path in paths}

    def repository_files(self) -> dict[str, str]:
        return self._build_files(f"$(wildcard {MODULES}/*.cpp)")

    def project_files(self) -> dict[str, str]:
        return self._build_files(SOURCE)

    def _build_files(self, sources: str) -> dict[str, str]:
        """Editors that use clangd read `compile_flags.txt`."""
        return {
            self.manifest: _render(
                "Makefile",
                compilers=COMPILERS,
                standard=STANDARD,
                rename_main=_RENAME_MAIN,
                sources=sources,
            ),
            "compile_flags.txt": f"-xc++\n{STANDARD}\n{_RENAME_MAIN}\n-I.\n",
            ".clang-format": STYLE,
        }


def calls(problem: Problem) -> str:
    """The function that reads a case's arguments, calls the solution and writes its answer."""
    name_of = partial(declared_name, problem, LEETCODE_SLUG)
    return _render("calls.cpp", interface=interface_of(problem), name_of=name_of)


def _stub(interface: Interface, name_of: Callable[[Method], str], body: str) -> str:
    return _render(
        "stub.cpp", interface=interface, name_of=name_of, parameters=_parameters, body=body
    )


def _parameters(method: Method) -> str:
    return ", ".join(
        f"{_cpp_type(each.type)}{'&' if each.type.item else ''} {camel_case(each.name)}"
        for each in method.parameters
    )


def _cpp_type(value_type: ValueType | None) -> str:
    if value_type is None:
        return "void"
    if value_type.item:
        return f"vector<{_cpp_type(value_type.item)}>"
    return _SPELLINGS.get(value_type.kind, value_type.kind)


def _render(name: str, **values: object) -> str:
    return render(f"languages/cpp/templates/{name}.j2", cpp_type=_cpp_type, **values)
