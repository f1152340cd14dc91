"""Workbooks for tests. XlsxWriter's files have the form of Excel's own."""

import io
import zipfile

import openpyxl
import xlsxwriter


def xlsx(fill=lambda book, sheet: None):
    """A ledger with a total, and whatever `fill` adds."""
    with xlsxwriter.Workbook(saved := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("March")
        sheet.write_row("A1", ["Payee", "Amount", "Total"])
        sheet.write_row("A2", ["Rent", 10])
        sheet.write_formula("C2", "=SUM(B:B)", None, 10)
        fill(book, sheet)
    return saved.getvalue()


def updated(content, change=lambda book: book["March"].append(["Fee", 5]), **options):
    change(book := openpyxl.load_workbook(io.BytesIO(content), **options))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def zipped(parts):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return saved.getvalue()


def patched(content, part, old, new, more=None):
    """With a piece of one part's XML replaced, and `more` parts."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in parts[part]
    return zipped(parts | {part: parts[part].replace(old.encode(), new.encode())} | (more or {}))
