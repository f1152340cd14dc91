"""Tracing the lines of a cleaned and formatted source back to the file that a person wrote."""

import re
from difflib import SequenceMatcher


def original_lines(tidied: str, original: str) -> dict[int, int]:
    """For each line of `tidied`, the line of `original` that has its first surviving token."""
    new, old = _tokens(tidied), _tokens(original)
    matcher = SequenceMatcher(None, [token for token, _ in new], [token for token, _ in old])
    origins = dict[int, int]()
    for in_new, in_old, size in matcher.get_matching_blocks():
        for offset in range(size):
            origins.setdefault(new[in_new + offset][1], old[in_old + offset][1])
    return origins


def _tokens(source: str) -> list[tuple[str, int]]:
    lines = enumerate(source.split("\n"), start=1)
    return [(token, number) for number, line in lines for token in re.findall(r"\w+|\S", line)]
