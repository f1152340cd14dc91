"""Source code as a model meant it: out of its Markdown fences, and with real line breaks."""

import ast
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from solver_dagster.core.text import split_mark

_FENCED = re.compile(
    r"(?<![`~])(```|~~~)[`~]*+ ?(\S{0,40}+)(?: \w{1,40}=\S{1,200}+)?[ \t\r]*+\n"
    r"(.*?)(?:(?<![`~])\1[`~]*+[ \t\r]*+$|\Z)",
    re.M | re.S,
)
_ESCAPES = {"n": "\n", "r": "", "t": "\t", '"': '"', "'": "'", "\\": "\\", "/": "/"}
STRING = r'"(?:[^"\\\n]|\\.)*"'


@dataclass(frozen=True)
class ReplyReader:
    """Reads one language's code out of a reply.

    `tag` matches the language's name on a fence. `quoted` matches a comment or a literal, in which
    a backslash is meant as it stands.
    """

    tag: str
    quoted: str
    parses: Callable[[str], bool]

    def as_meant(self, sent: str) -> str:
        """Try ways to undo fences and escapes, and return the first result that parses."""
        if self.parses(sent):
            return sent
        sent = split_mark(sent)[1]
        breaks = re.sub(
            rf"({self.quoted})|\\([nrt])",
            lambda found: found[1] or _ESCAPES[found[2]],
            sent,
            flags=re.M,
        )
        decoded = _decoded(sent)
        is_json = "\\\\n" in sent or ('\\"' in sent and not re.search(r'(?<!\\)"', sent))
        unescaped = (decoded, breaks) if is_json else (breaks, decoded)
        texts = (sent, *unescaped, _decoded(decoded))
        readings = (reading for text in texts for reading in self._unfenced(text))
        broken = next(self._unfenced(sent if "\n" in sent.strip() else unescaped[0]))
        return next(filter(self.parses, readings), broken)

    def _unfenced(self, text: str) -> Iterator[str]:
        """Several blocks are one module, as when the tests have a block of their own."""
        blocks = [
            (tag, textwrap.dedent(code))
            for _, tag, code in _FENCED.findall(text)
            if code.strip() and re.match(rf"{self.tag}|$", tag, re.I)
        ]
        if blocks:
            yield "\n".join(code for _, code in blocks)
            yield "\n".join(code for tag, code in blocks if tag)  # The others may show output.
        opening = rf"\A(?:\s*(?:`+ ?(?:{self.tag})?|{self.tag}$)\s*)+"
        yield re.sub(opening, "", text, flags=re.I | re.M).rstrip("` \r\n") + "\n"


def _decoded(text: str) -> str:
    """As the inside of a JSON string, but what is no escape there is left alone."""
    if len(text := text.strip(" ")) > 1 and text[0] == text[-1] == '"' and "\n" not in text:
        text = text[1:-1]
    text = re.sub(
        r"\\u([0-9a-fA-F]{4})|\\(.)",
        lambda found: chr(int(found[1], 16)) if found[1] else _ESCAPES.get(found[2], found[0]),
        text,
    )
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_python(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(split_mark(source)[1]).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    is_code = any(not isinstance(each, ast.Import | ast.ImportFrom | ast.Expr) for each in body)
    return is_code and not re.match(r"python3?\s*\n", source)


_PYTHON = ReplyReader(
    r"py(?:thon3?)?\b",
    rf"""#.*?(?=\\n|$)|{STRING}|'(?:[^'\\\n]|\\.)*'""",
    _is_python,
)


def python_source(sent: str) -> str:
    return _PYTHON.as_meant(sent)
