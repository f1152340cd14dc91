"""Python, as the rest of the product sees it."""

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.languages.base.language import BaseLanguage
from solver_dagster.languages.python.code import PythonCode
from solver_dagster.languages.python.compiler import PythonCompiler
from solver_dagster.languages.python.interface import SLUG
from solver_dagster.languages.python.texts import PythonTexts
from solver_dagster.languages.python.tools import PythonTools


class Python(BaseLanguage):
    name = "python"
    title = "Python"
    suffix = ".py"
    leetcode_slug = SLUG
    time_factor = 6
    test_command = "python3 -m unittest"
    install_commands = ()

    def __init__(self, settings: Settings) -> None:
        sandbox, code, texts = Sandbox(settings.sandbox), PythonCode(), PythonTexts()
        tools = PythonTools(sandbox, texts, code.layout)
        super().__init__(settings, code, texts, tools, PythonCompiler(sandbox))
