"""clang-format, which formats C++ and Java."""

from solver_dagster.core.sandbox import Sandbox, temporary_scratch
from solver_dagster.languages.system_tool import SystemTool

TOOL = SystemTool("clang-format", debian="clang-format", fedora="clang-tools-extra")


def formatted(sandbox: Sandbox, snippet: str, file_name: str, style: str) -> tuple[str, str | None]:
    """As `Tools.format`. `style` is the text of a `.clang-format` file."""
    with temporary_scratch() as folder:
        (folder / ".clang-format").write_text(style, encoding="utf-8")
        (folder / file_name).write_text(snippet, encoding="utf-8")
        finished = TOOL.run(sandbox, ["--style=file", file_name], folder)
    if finished.succeeded:
        return finished.stdout, None
    return snippet, f"clang-format {finished.ending}. {finished.stderr.strip()}"
