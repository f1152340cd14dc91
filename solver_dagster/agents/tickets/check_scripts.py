"""The files that a project's checks are made of."""

import posixpath
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

Read = Callable[[str], str | None]
"""The text at a relative path, or None if there is no such file."""


_SCRIPT_SUFFIXES = (
    *(".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts"),
    *(".rb", ".pl", ".pm", ".php", ".lua", ".awk", ".sed", ".jq", ".r", ".mk", ".sql"),
)
_INTERPRETER = re.compile(r"python[\d.]*|(ba|da|z)?sh|node|ruby|perl|php|lua|Rscript|source|\.")
_READS_PROGRAM_WITH_F = ("awk", "gawk", "sed", "jq", "make")
_BEFORE_A_COMMAND = re.compile(
    r"\w+=.*|\d+[smh]?|env|exec|time|timeout|nice|command|if|then|else|do|while|[!{]", re.DOTALL
)
_TEST_RUNNERS = ("pytest", "unittest", "mocha", "bats")
_SETTINGS_OF = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "node": ("package.json",),
    "npm": ("package.json", ".npmrc"),
    "pytest": (
        "pytest.ini",
        ".pytest.ini",
        "pytest.toml",
        "tox.ini",
        "setup.cfg",
        "pyproject.toml",
    ),
}
_IMPORT = re.compile(
    r"^[ \t]*from[ \t]+([\w.]+)[ \t]+import[ \t(]+([\w, ]*)"
    r"|(?:^|[;\"'])[ \t]*import[ \t]+([\w., ]+)"
    r"|(?:require\(|from |import )['\"](\.[^'\"\n]*)",
    re.MULTILINE,
)
_TEST_PATH = re.compile(
    r"(^|/)(tests?|specs?|__tests__|__snapshots__|__mocks__|testdata)/"
    r"|(^|/)(test[_-][^/]*|test(?!ing)\w*\.py|[^/]*[_.-](tests?|spec)\.\w+|tests?\.\w+|[^/]*\.(bats|snap))$"
    r"|(^|/)[^/]*(?-i:[a-z]Tests?)\.(java|kt|cs|php)$",
    re.IGNORECASE,
)
_PYTHON_LOADS = {
    *sys.stdlib_module_names,
    *("pytest", "_pytest", "pluggy", "conftest", "sitecustomize", "usercustomize"),
    *("iniconfig", "packaging", "pygments", "py"),  # pytest imports these,
    "org",  # and `copy` tries this one.
} - {"test"}


def is_test(path: str) -> bool:
    """By the names that test runners look for."""
    return bool(_TEST_PATH.search(path))


def shadows_python(path: str, folders: Iterable[str]) -> bool:
    """Whether a Python started in one of `folders` would load it in place of its own code."""
    *parents, name = path.split("/")
    module, _, suffix = name.partition(".")
    if "__pycache__" in parents or name in ("conftest.py", "entry_points.txt"):
        return True
    if module == "__init__" and parents:
        module = parents.pop()
    is_loaded = suffix.rpartition(".")[2] in ("py", "pyc", "so")
    return is_loaded and module in _PYTHON_LOADS and "/".join(parents) in folders


def scripts_run_by(commands: Iterable[str]) -> set[str]:
    """The relative paths that these command lines execute, whether or not they exist."""
    found = set()
    for command in commands:
        folder = ""
        for program, *arguments in _simple_commands(command):
            if program == "cd" and arguments:
                folder = posixpath.join(folder, arguments[0])
            elif program.endswith("sh") and (lines := _after_option_c(arguments)):
                inner = scripts_run_by(lines)
                found |= {posixpath.join(folder, path) for path in inner}
            else:
                found |= {posixpath.join(folder, path) for path in _scripts(program, arguments)}
    return _inside(found)


def scripts_behind(commands: Sequence[str], read: Read) -> set[str]:
    """Those, and in turn the scripts that they name and the modules that they import."""
    found: set[str] = set()
    pending = [*scripts_run_by(commands)]
    pending += [path for command in commands for path in _named_in(command, "", read)]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            if text := read(path):
                pending += _named_in(text, posixpath.dirname(path), read)
                if not path.endswith((".py", "js")):
                    pending += (p for p in scripts_run_by(text.splitlines()) if read(p) is not None)
    return found


def _simple_commands(line: str) -> Iterator[list[str]]:
    words = shlex.shlex(line.replace("\n", ";"), posix=True, punctuation_chars=True)
    words.whitespace_split = True
    try:
        every = list(words)
    except ValueError:  # An open quotation, which the shell will report.
        every = line.split()
    command: list[str] = []
    for word in [*every, ";"]:
        if word and not word.strip(";&|()"):
            yield from filter(None, [command])
            command = []
        elif command or not _BEFORE_A_COMMAND.fullmatch(word):
            command.append(word)


def _after_option_c(arguments: list[str]) -> list[str]:
    return [line for option, line in pairwise(arguments) if re.fullmatch(r"-[a-z]*c", option)]


def _scripts(program: str, arguments: list[str]) -> Iterator[str]:
    name = posixpath.basename(program)
    if "/" in program:
        yield program
    if name in _READS_PROGRAM_WITH_F and "-f" in arguments[:-1]:
        yield arguments[arguments.index("-f") + 1]
    if _INTERPRETER.fullmatch(name):
        words = [word for word in arguments if word[:1] not in "-<"]
        options = arguments[: arguments.index(words[0])] if words else ["-c"]
        if "-m" in options:
            name, module = words[0], words[0].replace(".", "/")
            yield from (f"{module}.py", f"{module}/__main__.py", f"{module}/__init__.py")
        elif not ({"-c", "--check"} & set(options) or ("-e" in options and name[-2:] != "sh")):
            yield words[0]
    if name in _TEST_RUNNERS:
        named = (word.partition("::")[0] for word in arguments if word[:1] != "-")
        for word in named:
            is_module = name == "unittest" and not word.endswith(".py")
            word = f"{word.replace('.', '/')}.py" if is_module else word
            yield from [word] if word.endswith(_SCRIPT_SUFFIXES) else []
    yield from _SETTINGS_OF.get(name, ())


def _named_in(text: str, folder: str, read: Read) -> set[str]:
    def beside_or_on_top(names: Iterable[str]) -> set[str]:
        return _inside(posixpath.join(start, name) for name in names for start in (folder, ""))

    words = (word.lstrip("/") for word in set(re.findall(r"[\w./-]+", text)))
    named = beside_or_on_top(word for word in words if word.lower().endswith(_SCRIPT_SUFFIXES))
    found = {path for path in named if read(path) is not None}
    for package, members, modules, required in _IMPORT.findall(text):
        names = re.findall(r"[\w.]+", members or modules)
        dotted = [package, *(f"{package}.{name}" for name in names)] if package else names
        for parts in (name.strip(".").split(".") for name in dotted):
            # A package of the same name, made later, would be loaded in the module's place.
            for module in ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1)):
                found |= beside_or_on_top([f"{module}.py", f"{module}/__init__.py"])
        if required:
            endings = (".js", ".cjs", ".mjs", "/index.js")
            found |= _inside(posixpath.join(folder, required + ending) for ending in endings)
    return found


def _inside(paths: Iterable[str]) -> set[str]:
    normal = map(posixpath.normpath, paths)
    return {path for path in normal if not path.startswith(("/", "../"))}
