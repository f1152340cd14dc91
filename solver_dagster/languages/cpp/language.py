"""C++, as the rest of the product sees it."""

from types import MappingProxyType

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.languages.base.language import BaseLanguage
from solver_dagster.languages.cpp.code import LEETCODE_SLUG, CppCode
from solver_dagster.languages.cpp.compiler import CppCompiler
from solver_dagster.languages.cpp.texts import CppTexts
from solver_dagster.languages.cpp.tools import CppTools


class Cpp(BaseLanguage):
    name = "cpp"
    title = "C++"
    suffix = ".cpp"
    leetcode_slug = LEETCODE_SLUG
    time_factor = 2
    largest = MappingProxyType({"char": 0x7F})
    test_command = "make test"
    install_commands = ("sudo apt-get update && sudo apt-get install -y g++ clang-format cppcheck",)

    def __init__(self, settings: Settings) -> None:
        sandbox = Sandbox(settings.sandbox)
        super().__init__(settings, CppCode(), CppTexts(), CppTools(sandbox), CppCompiler(sandbox))
