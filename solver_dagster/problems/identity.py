"""Slugs, ids and addresses. Slugs and ids become paths, so only these forms are accepted."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

MAX_NAME_LENGTH = 200
MAX_NUMBER = 999_999

_KEBAB_CASE = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_LEETCODE_HOST = re.compile(r"(?:www\.)?leetcode(?:\.com|\.cn|-cn\.com)")
_PROBLEM_PATH = re.compile(r"/problems/([^/]+)")


def is_slug(text: str) -> bool:
    return len(text) <= MAX_NAME_LENGTH and _KEBAB_CASE.fullmatch(text) is not None


def _check_slug(text: str) -> str:
    slug = text.strip().lower()
    if not is_slug(slug):
        raise ValueError(
            f"must be letters and digits joined by single hyphens, {MAX_NAME_LENGTH} at most"
        )
    return slug


Slug = Annotated[str, AfterValidator(_check_slug)]


def problem_id(number: int, slug: str) -> str:
    return f"{number:03d}-{slug}"


def split_id(identifier: str) -> tuple[int | None, str]:
    """The number and slug of an id. A number has at least three digits, so `01-matrix` has none."""
    numbered = re.fullmatch(r"([0-9]{3,6})-(.+)", identifier)
    return (int(numbered[1]), numbered[2]) if numbered else (None, identifier)


def leetcode_url(slug: str) -> str:
    return f"https://leetcode.com/problems/{slug}/"


def slug_in_url(url: str) -> str | None:
    """The slug in any address of a LeetCode problem: its tabs, contests, with no scheme."""
    try:
        parts = urlsplit(url.lower() if "://" in url else f"//{url.lower()}")
    except ValueError:
        return None
    found = _PROBLEM_PATH.search(parts.path)
    if found and _LEETCODE_HOST.fullmatch(parts.hostname or "") and is_slug(found[1]):
        return found[1]
    return None
