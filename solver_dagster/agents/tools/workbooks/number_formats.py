"""A number as its cell shows it, with no loss of its value.

Decimals that the format would round away are kept. A date is in ISO's order, since 03/04 is two
different days. Where a format cannot tell the value, the number is shown plainly.
"""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]?|[\\_*].|General|E[+-]|AM/PM|.', re.I | re.S)
_DIGITS = ("0", "#", "?")
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.I)
_CONDITION = re.compile(r"\[[<>=]")
_DAY_MILLISECONDS = 86_400_000
_LAST_DAY = 2_958_465.99999  # The end of the year 9999.


@dataclass(frozen=True)
class _Section:
    """One of a format's parts: for numbers above, below or at zero."""

    tokens: tuple[str, ...]

    def has(self, *tokens: str) -> bool:
        return any(token.lower() in tokens for token in self.tokens)

    @property
    def signs(self) -> int:
        return len(re.findall(r"[-(\u2212]", _literal(self.tokens)))


def shown(value: float, number_format: str, *, from_1904: bool = False) -> str:
    sections, is_moment, is_elapsed = _parse(number_format)
    if is_moment or is_elapsed:
        return _moment(value, sections[0], is_elapsed, from_1904) or plain_number(value)
    number = Decimal(plain_number(value))
    if not (sections and number.is_finite()):
        return plain_number(value)
    section, sign = sections[0], "-" * (number < 0)
    if number < 0 and len(sections) > 1:
        section = sections[1]
        sign *= section.signs <= sections[0].signs  # Red alone would not reach the model.
    elif number == 0 and len(sections) > 2 and not sections[2].has(*_DIGITS):
        section = sections[2]
    if (digits := _laid_out(abs(number), section)) is None:
        if section.has(*_DIGITS, "@"):
            return plain_number(value)
        if label := _literal(section.tokens).strip():
            return f"{label} [{plain_number(value)}]"
        return f"[not shown: {plain_number(value)}]" if number else "0"
    return sign + digits.strip()


def plain_number(value: float) -> str:
    """A spreadsheet shows 15 digits, which hides the binary rounding of its sums."""
    return f"{value + 0:.0f}" if value.is_integer() and abs(value) <= 2**53 else f"{value:.15g}"


@lru_cache(maxsize=4096)
def _parse(number_format: str) -> tuple[tuple[_Section, ...], bool, bool]:
    """Its sections, and whether it is for a date or time, or for a length of time."""
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections = tuple(_Section(tuple(part)) for part in parts)
    is_elapsed = any(map(_ELAPSED.fullmatch, parts[0]))
    is_moment = sections[0].has(*"ymdhs") and not sections[0].has("#", "general")
    is_plain = number_format.lower() in ("", "general", "@") or _CONDITION.search(number_format)
    return () if is_plain and not (is_moment or is_elapsed) else sections, is_moment, is_elapsed


def _laid_out(number: Decimal, section: _Section) -> str | None:
    """None for a format with no digits, and for fractions, exponents and thousands left off."""
    tokens = section.tokens
    if section.has("general"):
        return "".join(
            f"{number:f}" if it.lower() == "general" else _literal([it]) for it in tokens
        )
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places or section.has("e+", "e-", "@") or _is_scaled_or_fraction(tokens):
        return None
    point = tokens.index(".") if "." in tokens[: places[-1]] else places[-1] + 1
    start, end = min(places[0], point), places[-1] + 1
    whole, _, decimals = f"{(number * 100 ** tokens.count('%')).normalize():f}".partition(".")
    decimals = decimals.ljust(tokens[point:end].count("0"), "0")
    digits = _whole_part(whole, tokens[start:point]) + (decimals and f".{decimals}")
    return _literal(tokens[:start]) + digits + _literal(tokens[end:])


def _is_scaled_or_fraction(tokens: tuple[str, ...]) -> bool:
    bare = "".join(token if len(token) == 1 else " " for token in tokens)
    return bool(re.search(r"[0#?],+(?![,0#?])|[#?]/", bare))


def _whole_part(whole: str, tokens: tuple[str, ...]) -> str:
    """The digits fill their places from the right, as in `00-00-00`."""
    whole = whole.zfill(tokens.count("0"))
    if "," in tokens:
        return re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole)
    text = ""
    for token in reversed(tokens):
        if token in _DIGITS:
            whole, text = whole[:-1], whole[-1:] + text
        elif whole:
            text = _literal([token]) + text
    return whole + text


def _literal(tokens: tuple[str, ...] | list[str]) -> str:
    def text(token: str) -> str:
        if token.startswith("[$"):  # A currency, and the code of its country.
            return token[2:-1].partition("-")[0]
        if token[0] in "[_*":  # A colour, or padding.
            return ""
        return token.strip('"') if token[0] == '"' else token[-1]

    return "".join(map(text, tokens))


def _moment(value: float, section: _Section, is_elapsed: bool, from_1904: bool) -> str | None:
    """None if no calendar has it."""
    if not abs(value) < _LAST_DAY - 1462 * from_1904:
        return None
    milliseconds = round(abs(value) * _DAY_MILLISECONDS)
    days, time = divmod(milliseconds, _DAY_MILLISECONDS)
    has_time = section.has("h", "s")
    if is_elapsed or (has_time and not section.has("y", "d") and days < 366):
        return "-" * (value < 0) + _clock(milliseconds)
    if value < 0 or (not from_1904 and days in (0, 60)):
        return None
    # Spreadsheets count a 29 February 1900, as day 60.
    epoch = date(1904, 1, 1) if from_1904 else date(1899, 12, 30 + (days < 60))
    return f"{epoch + timedelta(days)}{f' {_clock(time)}' * bool(time or has_time)}"


def _clock(milliseconds: int) -> str:
    seconds, rest = divmod(milliseconds, 1000)
    fraction = f".{rest:03}" if rest else ""
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"


def iso_moment(text: str) -> str:
    """For a format that stores a date as text."""
    return text.replace("T", " ").removesuffix("Z").removesuffix(".000").removesuffix(" 00:00:00")
