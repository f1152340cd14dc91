"""Exits with 0 only if books.xlsx has each line of the bank's statement exactly once."""

import csv
import sys
from pathlib import Path

from openpyxl import load_workbook

booked = [row[:3] for row in load_workbook("books.xlsx")["Payments"].values]
with Path("statement.csv").open(newline="", encoding="utf-8-sig") as file:
    for line in csv.DictReader(file):
        rows = [row for row in booked if row[0] == line["reference"]]
        if rows != [(line["reference"], line["payee"], float(line["amount"]))]:
            sys.exit(f"{line['reference']} is {line['amount']} at the bank; the books have {rows}")
