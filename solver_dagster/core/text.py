"""Cutting text to fit a message, a prompt or a record."""

from solver_dagster.core.config.secrets import redact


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
