"""The result of one check."""

from typing import Literal, Self

from pydantic import BaseModel

from solver_dagster.core.text import shorten

_LONGEST_DETAIL = 6000


class Gate(BaseModel, frozen=True):
    name: str
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""

    @classmethod
    def passed(cls, name: str, detail: str = "") -> Self:
        return cls(name=name, status="passed", detail=_presentable(detail))

    @classmethod
    def failed(cls, name: str, detail: str) -> Self:
        return cls(name=name, status="failed", detail=_presentable(detail))

    @classmethod
    def skipped(cls, name: str, detail: str) -> Self:
        return cls(name=name, status="skipped", detail=_presentable(detail))


def _presentable(detail: str) -> str:
    """A candidate's output ends up here, and from here in a terminal and a prompt."""
    detail = shorten(detail.strip(), _LONGEST_DETAIL)
    return "".join(each if each.isprintable() or each in "\n\t" else "\ufffd" for each in detail)
