"""Days as people type them."""

from datetime import date, timedelta

from solver_dagster import clock
from solver_dagster.errors import BadInput


def parse_day(text: str) -> date:
    word = text.strip().lower()
    if word in ("today", "yesterday"):
        return clock.today() - timedelta(days=word == "yesterday")
    try:
        return date.fromisoformat(word)
    except ValueError:
        raise BadInput(
            f"`{text[:40]}` is not a day; write it as {clock.today()}, `today` or `yesterday`"
        ) from None
