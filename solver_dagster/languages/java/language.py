"""Java, as the rest of the product sees it."""

from types import MappingProxyType

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.languages.base.language import BaseLanguage
from solver_dagster.languages.java.code import JavaCode
from solver_dagster.languages.java.compiler import JavaCompiler
from solver_dagster.languages.java.stub import SLUG
from solver_dagster.languages.java.texts import JavaTexts
from solver_dagster.languages.java.tools import JavaTools


class Java(BaseLanguage):
    name = "java"
    title = "Java"
    suffix = ".java"
    leetcode_slug = SLUG
    time_factor = 1.5
    largest = MappingProxyType({"char": 0xFFFF, "u64": 2**63 - 1})
    test_command = "make test"
    install_commands = ("sudo apt-get install -y default-jdk-headless clang-format checkstyle",)

    def __init__(self, settings: Settings) -> None:
        sandbox = Sandbox(settings.sandbox)
        super().__init__(
            settings, JavaCode(), JavaTexts(), JavaTools(sandbox), JavaCompiler(sandbox)
        )
