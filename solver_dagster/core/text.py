"""Text as it comes in from outside, and cut to fit a message, a prompt or a record."""

from collections.abc import Callable

from solver_dagster.core.config.secrets import redact

BYTE_ORDER_MARK = "\ufeff"


def decode(content: bytes) -> str:
    """The text of a file that is only read, whatever other bytes it holds."""
    return content.decode("utf-8-sig", "replace")


def well_formed(text: str) -> str:
    """Fit for UTF-8. JSON and file names can hold half of a surrogate pair, which becomes `?`."""
    return text.encode(errors="replace").decode()


def plain(text: str) -> str:
    """Well-formed text with no byte-order mark, whose lines end in `\\n`."""
    return well_formed(split_mark(text)[1]).replace("\r\n", "\n")


def split_mark(text: str) -> tuple[str, str]:
    """The byte-order mark, or an empty string, and the rest of the text."""
    rest = text.removeprefix(BYTE_ORDER_MARK)
    return text[: len(text) - len(rest)], rest


def edit_as_plain(text: str, change: Callable[[str], str]) -> str:
    """Changes a person's file as plain text, and gives it back its mark and its line ends."""
    if (changed := change(before := plain(text))) == before:
        return text
    line_end = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    return split_mark(text)[0] + changed.replace("\n", line_end)


def shorten(text: str, limit: int, what: str = "text") -> str:
    """At most `limit` characters, from both ends: a program's verdict is often its last line."""
    if len(text) <= limit:
        return text
    gap = "\n" if "\n" in text else " "
    notice = f"{gap}[{what} cut: it had {len(text):,} characters]{gap}"
    half = (limit - len(notice)) // 2
    return text[:half] + notice + text[-half:] if half > 0 else text[:limit]


def short_line(text: str, limit: int = 300) -> str:
    """The start of `text` as one printable line of at most `limit` characters, without secrets."""
    line = " ".join(visible(redact(text)).split())
    return line if len(line) <= limit else f"{line[: limit - 3].rstrip()}..."


def visible(text: str) -> str:
    """Without the characters that a terminal would obey or hide."""
    if text.isprintable():
        return text
    return "".join(
        character if character.isprintable() or character in "\n\t" else " " * character.isspace()
        for character in text.replace("\r\n", "\n")
    )
