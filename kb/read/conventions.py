"""The decimal mark and the order of day and month, which a cell alone may leave open."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from likewise.kb.read.cells import Cells
from likewise.kb.read.dates import orders_shown
from likewise.kb.read.options import ReadOptions
from likewise.kb.table import Attribute


@dataclass(frozen=True, slots=True)
class Conventions:
    """How a column's cells are spelt; None where nothing shows.

    Parameters
    ----------
    decimal_fixed, order_fixed : bool
        Whether the mark, or the order, holds whatever the column's other cells show.
    """

    decimal: str | None = "point"
    date_order: str | None = None
    decimal_fixed: bool = False
    order_fixed: bool = False

    @classmethod
    def of_file(cls, columns: Collection[Cells], options: ReadOptions) -> Self:
        """Return what a user stated, or else what a file's columns show between them."""
        votes = {mark: sum(each.decimal_votes[mark] for each in columns) for mark in ("point", "comma")}
        # A few slips of the hand do not make a convention.
        shown = (mark for mark, count in votes.items() if count > 0.9 * sum(votes.values()))
        orders = orders_shown(text for each in columns for text in each.texts.values()).keys() - {"either"}
        return cls(
            options.decimal or next(shown, None),
            options.dates or (orders.pop() if len(orders) == 1 else None),
            decimal_fixed=options.decimal is not None,
        )

    @classmethod
    def of_known(cls, known: Attribute, options: ReadOptions) -> Self:
        """Return what a user stated, or else how the known values were spelt. No cell has a say in it."""
        decimal = options.decimal or ("comma" if known.decimal_comma else "point")
        return cls(decimal, options.dates or known.date_order, decimal_fixed=True, order_fixed=True)

    def completed(self, cells: Cells, likely_decimal: str | None, known: Attribute | None) -> Self:
        """Fill in what nothing showed from the `known` values, or else with the mark that the source makes likely."""
        if known and known.decimal_comma:
            # Where points are usual and the known values had commas, 1.500 could be meant either way.
            digits = (each for found in cells.amounts.values() for each in found.digits)
            pointed = cells.numerals.pointed.any() or any("." in each for each in digits)
            likely_decimal = None if pointed and likely_decimal == "point" else "comma"
        date_order = self.date_order or (known.date_order if known else None)
        return replace(self, decimal=self.decimal or likely_decimal, date_order=date_order)

    def decimal_mark(self, cells: Cells) -> str:
        if self.decimal and self.decimal_fixed:
            return self.decimal
        votes = cells.decimal_votes
        if votes["point"] != votes["comma"]:
            return max(votes, key=votes.__getitem__)
        if self.decimal:
            return self.decimal
        unclear = cells.numerals.pointed | cells.marks(
            at
            for at, found in cells.amounts.items()
            if found.ends("point") != found.ends("comma") and found.unit not in ("$", "£", "₹")
        )
        if unclear.any():
            raise cells.error(unclear, "may have a decimal mark or a thousands mark. Give --decimal point or comma.")
        return "point"

    def order_of_dates(self, cells: Cells) -> str | None:
        """Return the order of a column's dates; None if each date shows its own."""
        shown = orders_shown(cells.texts.values())
        clear = [] if self.order_fixed else [order for order in shown if order != "either"]
        order = clear[0] if len(clear) == 1 else self.date_order
        if "either" in shown and (order is None or len(clear) == 2):
            problem = "may have the day or the month first. Give --dates day-first or month-first, or write 2024-12-31."
            raise cells.error(next(at for at, text in cells.texts.items() if text == shown["either"]), problem)
        return order
