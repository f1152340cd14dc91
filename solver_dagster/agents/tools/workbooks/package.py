"""A workbook as a zip of XML parts, which refer to each other."""

import io
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import IO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, parse
from zipfile import ZipFile


@dataclass(frozen=True)
class Relation:
    kind: str
    """Such as `worksheet` or `image`."""
    part: str | None
    """None if it leads out of the file."""


class Package:
    def __init__(self, content: bytes) -> None:
        self._zip = ZipFile(io.BytesIO(content))
        self._names = {name.replace("\\", "/").lower(): name for name in self._zip.namelist()}
        if len(self._names) < len(self._zip.namelist()):
            raise ValueError("it holds two parts of the same name")

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._names

    def open(self, part: str) -> IO[bytes]:
        if part not in self:
            raise ValueError(f"its part {part} is missing")
        return self._zip.open(self._names[part.lower()])

    def tree(self, part: str) -> Element:
        return parse(self.open(part)).getroot()

    def relations(self, part: str) -> dict[str, Relation]:
        """By their ids. The package's own are those of the part with no name."""
        folder, name = posixpath.split(part)
        listing, found = posixpath.join(folder, "_rels", f"{name}.rels"), {}
        for it in self.tree(listing) if listing in self else ():
            target = unquote(it.get("Target", "")).replace("\\", "/")
            target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            is_inside = it.get("TargetMode") != "External" and target in self
            kind = it.get("Type", "").rpartition("/")[2]
            found[it.get("Id", "")] = Relation(kind, target.lower() if is_inside else None)
        return found

    def related(self, part: str, kind: str) -> str | None:
        return next((it.part for it in self.relations(part).values() if it.kind == kind), None)

    @cached_property
    def workbook(self) -> str:
        return self.related("", "officeDocument") or "xl/workbook.xml"

    @property
    def is_xml(self) -> bool:
        """False for an .xlsb, and for a zip that is no workbook of Excel's."""
        return self.workbook in self and not self.workbook.endswith(".bin")

    def sheets(self) -> Iterator[tuple[Element, str | None]]:
        """Each sheet's entry in the workbook, and its part."""
        relations = self.relations(self.workbook)
        for entry in self.tree(self.workbook).iterfind("{*}sheets/{*}sheet"):
            relation = relations.get(attributes(entry).get("id", ""))
            yield entry, relation.part if relation else None


@cache
def local(name: str) -> str:
    """Without its namespace, of which a strict workbook has others."""
    return name.rpartition("}")[2]


def attributes(element: Element) -> dict[str, str]:
    return {local(name): value for name, value in element.items()}
