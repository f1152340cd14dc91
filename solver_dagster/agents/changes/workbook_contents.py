"""What an .xlsx holds besides its cells' values, and what a new version of it has lost.

No feature is looked for by name. Each part, element and setting of the old file is counted, and
has to be in the new one as often, unless `_BOOKKEEPING` lets it go.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from xml.etree.ElementTree import Element, iterparse

from solver_dagster.agents.tools.workbooks.package import Package, local

# A thing is named by its part's kind, its path in the part, and `@setting` or `@` for its text.
_BOOKKEEPING = re.compile(
    "|".join(
        [
            # What a spreadsheet works out again, or notes about the program and the last save.
            r"^(calcChain|extended-properties|thumbnail|workbookmetadata)\b|^sharedStrings(@.*)?$",
            r"^officeDocument/(fileVersion|fileRecoveryPr|revisionPtr|AlternateContent/.*absPath)",
            r"^officeDocument/extLst/ext/(workbookPr|version|calcFeatures|extCalcPr|sheetsCustom)",
            r"^officeDocument/workbookPr@(defaultThemeVersion|showObjects)$",
            r"^core-properties/(revision|lastModifiedBy)|^worksheet/dimension",
            r"^styles/(extLst|colors/mruColors|numFmts|cellStyle|tableStyles@|.*@numFmtId)",
            r"@(id|uid|uri|Ignorable|Requires|count|spans|space|dyDescent|knownFonts|apply\w+)$",
            r"@(custom(Width|Height|Format)|outlineLevel(Row|Col))$",
            r"^styles/.*/protection@locked$",  # It is the default.
            # Cells are compared one by one.
            r"^worksheet/sheetData/row(@r|/c(@[rst]|/[vf](@.*)?)?)?$|^text(/t@?)?$",
            # One printer's driver, which warnings were dismissed, and how guides would be typed.
            r"^printerSettings|/ignoredErrors|/phoneticPr",
        ]
    )
)
# These come and go with the cells, so one of each kind is enough.
_WITH_THE_CELLS = re.compile(r"worksheet/sheetData|text|styles")
_OF_PLAIN_CELLS = {"worksheet/sheetData/row/c", "worksheet/sheetData/row/c/v", "text", "text/t"}
_TEXT = re.compile(r"^(sharedStrings/si|worksheet/sheetData/row/c/is)\b")
# Elsewhere, an element with nothing in it and no setting says nothing.
_SAYS_SOMETHING_BARE = re.compile(r"/(font|rPr)/|^(chart|drawing|vmlDrawing)/")
_UNSET = ("", "0", "false", "none")
_FORMULA = re.compile(r"(?<!/c)/(f|definedName|formula\d?|\w+Formula|Fmla\w+)$")
_CALL = re.compile(r"[(|\[]")
_WRAPPERS = ("extLst", "ext", "AlternateContent", "Choice", "Fallback", "sheetData")
_IN_PLAIN_WORDS = {
    "text/r": "formatting within a cell's text",
    "text/rPh": "phonetic guides",
    "styles": "cell styles",
    "worksheet/cols": "column widths",
    "vmlDrawing": "boxes of comments or controls",
    "vbaProject": "macros",
    "sheetMetadata": "dynamic arrays or rich values",
}


class Contents:
    """Counted by sheet. What belongs to the whole workbook is under the empty name."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._held: dict[str, Counter[str]] = defaultdict(Counter)
        self._present: dict[str, Counter[str]] = defaultdict(Counter)
        """Also what is empty or turned off, which is a change and not a loss."""
        self.runnable: dict[str, list[str]] = defaultdict(list)
        """By kind of place: formulas outside the cells that call something, and macros."""
        sheets = {part: entry.get("name", "") for entry, part in package.sheets()}
        pending, seen = deque([("", "")]), set()
        while pending:
            parent, sheet = pending.popleft()
            for relation in package.relations(parent).values():
                if relation.part is None:
                    self._count(sheet, f"{relation.kind}@link", is_held=True)
                elif relation.part not in seen:
                    seen.add(relation.part)
                    pending.append((relation.part, owner := sheets.get(relation.part, sheet)))
                    self._read(relation.part, relation.kind, owner)

    def lost_in(self, new: "Contents", names: dict[str, str]) -> Iterator[tuple[str, str]]:
        """Each sheet and what it has lost. `names` gives the new name of each sheet that stays."""
        for sheet, new_name in {"": "", **names}.items():
            present = new._present[new_name]
            lost = [
                thing
                for thing, count in self._held[sheet].items()
                if present[thing] < (1 if _WITH_THE_CELLS.match(thing) else count)
            ]
            for words in dict.fromkeys(_in_words(thing, lost) for thing in lost):
                yield sheet, words

    def _read(self, part: str, kind: str, sheet: str) -> None:
        if (
            not self._package.open(part)
            .read(200)
            .lstrip(b"\xef\xbb\xbf\xff\xfe\0 \r\n")
            .startswith(b"<")
        ):
            self._count(sheet, kind, is_held=True)
            if kind != "image" and _counts(kind):
                digest = sha256(self._package.open(part).read()).hexdigest()[:12]
                self.runnable[_in_words(kind, [kind])].append(f"a program or object ({digest})")
            return
        paths: list[str] = []
        holds_something = False
        for event, element in iterparse(self._package.open(part), ("start", "end")):
            if event == "start":
                paths.append(_below(paths[-1], element.tag) if paths else kind)
            else:
                holds_something |= self._note(element, paths.pop(), sheet)
                element.clear()
        self._count(sheet, kind, holds_something)

    def _note(self, element: Element, path: str, sheet: str) -> bool:
        """Returns whether it holds anything."""
        if path in _OF_PLAIN_CELLS and element.attrib.keys() <= {"r", "s", "t"}:
            return False  # For speed: these are most of any workbook.
        text = (element.text or "").strip()
        if text and _is_formula(path) and _CALL.search(re.sub(r"'[^']*'|\"[^\"]*\"", "", text)):
            self.runnable[_in_words(path, [path.partition("/")[0]])].append(f"={text}")
        if path.endswith("Link") and (
            service := element.get("ddeService") or element.get("progId")
        ):
            self.runnable["external link"].append(f"{service}|{element.get('ddeTopic', '')}")
        sheet = "" if path.startswith("text") else sheet  # Sheets can share their texts.
        things = {f"{path}@{local(name)}": it not in _UNSET for name, it in element.items()}
        if "/" in path:
            things[path] = not element.attrib and bool(_SAYS_SOMETHING_BARE.search(path))
        if text:
            things[f"{path}@"] = True
        return any([self._count(sheet, thing, is_held) for thing, is_held in things.items()])  # noqa: C419

    def _count(self, sheet: str, thing: str, is_held: bool) -> bool:
        if not _counts(thing):
            return False
        self._present[sheet][thing] += 1
        if is_held:
            self._held[sheet][thing] += 1
        return is_held


@cache
def _counts(thing: str) -> bool:
    return not _BOOKKEEPING.search(thing)


@cache
def _is_formula(path: str) -> bool:
    return bool(_FORMULA.search(path)) and not path.startswith("chart/")


@cache
def _below(path: str, tag: str) -> str:
    return _TEXT.sub("text", f"{path}/{local(tag)}")


def _in_words(thing: str, lost: list[str]) -> str:
    kind, *path = (it for it in thing.partition("@")[0].split("/") if it not in _WRAPPERS)
    if words := _IN_PLAIN_WORDS.get("/".join([kind, *path[:1]])) or _IN_PLAIN_WORDS.get(kind):
        return words
    is_own_feature = kind in ("worksheet", "officeDocument") and bool(path)
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", " ", path[0] if is_own_feature else kind).lower()
    if is_own_feature and (path[0] == "row" or path[0].endswith("Pr")):
        return f"the setting {'/'.join(path[1:] or path)}@{thing.partition('@')[2]}"
    return name if is_own_feature or kind in lost or "@link" in thing else f"{name} (in part)"
