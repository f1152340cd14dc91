"""A model reads scanned invoices, and only a reading that passes the checks goes downstream."""

from decimal import Decimal
from pathlib import Path

import dagster as dg
from pydantic import BaseModel

from solver_dagster import model_asset, resume_waiting_assets

HERE = Path(__file__).parent
SUPPLIERS = dg.StaticPartitionsDefinition(["bakery", "florist"])


class Line(BaseModel):
    item: str
    cents: int


class Invoice(BaseModel):
    number: str
    lines: list[Line]
    total_cents: int


def adds_up(invoice: Invoice) -> str | None:
    """The lines add up to the total."""
    added = sum(line.cents for line in invoice.lines)
    if added != invoice.total_cents:
        return f"The lines add up to {added} cents, and the total is {invoice.total_cents}."
    return None


def amounts_are_printed(invoice: Invoice, scanned_text: str) -> str | None:
    """Every amount is on the paper, so none was made up to reach the total."""
    printed = scanned_text.split()
    for cents in (*(line.cents for line in invoice.lines), invoice.total_cents):
        if (amount := f"{Decimal(cents) / 100:.2f}") not in printed:
            return f"The amount {amount} is not in the scanned text."
    return None


@dg.asset(partitions_def=SUPPLIERS)
def scanned_text(context: dg.AssetExecutionContext) -> str:
    return (HERE / "scans" / f"{context.partition_key}.txt").read_text()


@model_asset(
    output=Invoice, checks=[adds_up, amounts_are_printed], partitions_def=SUPPLIERS, workspace=HERE
)
def invoice(scanned_text: str) -> str:
    """The invoice's lines and total, as a model read them."""
    return f"Read this invoice. Give each amount in cents.\n\n{scanned_text}"


@dg.asset(partitions_def=SUPPLIERS)
def payment(context: dg.AssetExecutionContext, invoice: Invoice) -> str:
    order = f"Pay {Decimal(invoice.total_cents) / 100:.2f} for invoice {invoice.number}."
    context.log.info(order)
    return order


defs = dg.Definitions(assets=[scanned_text, invoice, payment], sensors=[resume_waiting_assets])
