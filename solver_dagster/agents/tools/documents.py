"""A file as the tools read it: as text, or as a workbook."""

import email
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from bs4.dammit import EncodingDetector

from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.text_file import TextFile
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.agents.tools.workbooks.bounded import Unreadable
from solver_dagster.agents.tools.workbooks.reading import (
    Source,
    is_binary,
    is_markup,
    is_named_as_workbook,
    workbook_text,
)

MAX_READ_BYTES = 32_000_000


@dataclass(frozen=True)
class Document:
    path: str
    source: Source
    is_workbook: bool
    assumption: str = ""
    """Which encoding was assumed, if one was."""

    def text(self) -> str:
        """With plain line ends. A workbook's is what its sheets show."""
        try:
            return workbook_text(self.source) if self.is_workbook else str(self.source)
        except Unreadable as error:
            raise Refused(f"{self.path} cannot be read as a spreadsheet: {error}") from None


def read_document(folder: Folder, path: str) -> Document:
    if not is_named_as_workbook(path):
        file = text_file(folder, path)
        return Document(path, file.text, False, file.assumption)
    if is_binary(content := content_of(folder, path)):
        return Document(path, content, True)
    file = _exported_text(path, content, folder.legacy_encoding)
    if not (is_markup(file.text) or path.lower().endswith(".xls")):
        raise Refused(f"{path} cannot be read as a spreadsheet: it is empty, or plain text")
    return Document(path, file.text, is_markup(file.text), file.assumption)


def text_file(folder: Folder, path: str) -> TextFile:
    return TextFile.decode(path, content_of(folder, path), folder.legacy_encoding)


def content_of(folder: Folder, path: str) -> bytes:
    content, size = folder.read(path, 0, MAX_READ_BYTES)
    if size > MAX_READ_BYTES:
        raise Refused(f"{path} has more than {MAX_READ_BYTES:,} bytes; use a command on it")
    return content


def _exported_text(path: str, content: bytes, legacy_encoding: str) -> TextFile:
    """A page can name its own encoding. Excel's "single file web page" is packed as a mail is."""
    if re.match(rb"\s*MIME-Version:", content, re.IGNORECASE):
        parts = email.message_from_bytes(content.lstrip()).walk()
        pages = (it.get_payload(decode=True) for it in parts if it.get_content_subtype() == "html")
        content = b"".join(page for page in pages if isinstance(page, bytes))
    if declared := EncodingDetector.find_declared_encoding(content, is_html=True):
        # As in a browser, since pages that say Latin-1 have the euro sign of Windows.
        declared = "windows-1252" if declared in ("iso-8859-1", "latin1") else declared
        with suppress(LookupError, UnicodeError, Refused):
            if is_markup((file := TextFile.decode(path, content, declared)).text):
                return replace(file, is_assumed=False)
    return TextFile.decode(path, content, legacy_encoding)
