"""The decimal mark and the order of day and month, which a cell alone may leave open."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from likewise.kb.read import dates, locales, units
from likewise.kb.read.cells import Cells
from likewise.kb.read.labels import scale_of, senses
from likewise.kb.read.numbers import MARKS, amount
from likewise.kb.read.options import ReadOptions
from likewise.kb.table import Attribute, Column, Floats

THOUSANDS_OR_THOUSANDTHS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True, slots=True)
class Conventions:
    """How a column's cells are spelt; None where nothing shows.

    Parameters
    ----------
    decimal_fixed, order_fixed : bool
        Whether the mark, or the order, holds whatever the column's other cells show.
    decimal_known : bool
        Whether the attribute's known values have fractions that were written with this mark.
    order_stated : bool
        Whether the order is that of a user or of the known dates, and not merely that of the file's other columns.
    """

    decimal: str | None = "point"
    date_order: str | None = None
    decimal_fixed: bool = False
    order_fixed: bool = False
    decimal_known: bool = False
    order_stated: bool = False

    @classmethod
    def of_file(cls, columns: Collection[Cells], options: ReadOptions) -> Self:
        """Return what a user stated, or else what a file's columns show between them."""
        votes = {mark: sum(each.decimal_votes[mark] for each in columns) for mark in MARKS}
        # A few slips of the hand do not make a convention.
        shown = (mark for mark, count in votes.items() if count > 0.9 * sum(votes.values()))
        orders = {order for each in columns for order in each.date_orders} - {"either"}
        return cls(
            options.decimal or next(shown, None),
            options.dates or (orders.pop() if len(orders) == 1 else None),
            decimal_fixed=options.decimal is not None,
            order_stated=options.dates is not None,
        )

    @classmethod
    def of_known(cls, known: Attribute, options: ReadOptions) -> Self:
        """Return what a user stated, or else how the known values were spelt. No cell has a say in it."""
        decimal = options.decimal or ("comma" if known.decimal_comma else "point")
        return cls(decimal, options.dates or known.date_order, decimal_fixed=True, order_fixed=True)

    def completed(self, cells: Cells, likely_decimal: str | None, known: Column | None) -> Self:
        """Fill in what nothing showed from the `known` values, or else with the mark that the source makes likely."""
        if known is None:
            return replace(self, decimal=self.decimal or likely_decimal)
        if known.attribute.decimal_comma:
            # Where points are usual and the known values had commas, 1.500 could be meant either way.
            digits = (each for found in cells.amounts.values() for each in found.digits)
            pointed = cells.numerals.pointed.any() or any("." in each for each in digits)
            is_open = pointed and likely_decimal == "point" and not (cells.apart and _only_thousands_fit(cells, known))
            likely_decimal = None if is_open else "comma"
        decimal, own = self.decimal or likely_decimal, "comma" if known.attribute.decimal_comma else "point"
        is_known = decimal == own and known.attribute.kind == "quantity" and bool((known.values % 1 > 0).any())
        order = self.date_order or known.attribute.date_order
        is_stated = self.order_stated or known.attribute.date_order is not None
        order = "year-first" if known.attribute.date_order == "year-first" and not self.order_stated else order
        return replace(self, decimal=decimal, date_order=order, decimal_known=is_known, order_stated=is_stated)

    def decimal_mark(self, cells: Cells, unit: str | None) -> str:
        """Return the decimal mark of a column of numbers in `unit`."""
        votes = cells.decimal_votes
        if self.decimal and self.decimal_fixed:
            return self.decimal
        if votes["point"] != votes["comma"]:
            return max(votes, key=votes.__getitem__)
        wholes = _whole_numbers(cells)
        if self.decimal and (self.decimal_known or votes["point"] or not (unit or cells.amounts or len(wholes))):
            return self.decimal
        if not (unclear := _thousands_or_thousandths(cells)):
            # Nobody writes 1.035 million for a billion.
            is_pointed = any("." in digits for found in cells.amounts.values() for digits in found.digits)
            return "comma" if self.decimal == "comma" and not is_pointed else "point"
        if mark := self._weighed_mark(cells, list(unclear.values()), wholes, unit):
            return mark
        chosen, spellings = cells.marks(unclear), unmistakably(next(iter(unclear.values())))
        in_a_file = "Give --decimal point or comma" + f", or write {spellings}" * cells.apart
        # What is typed stands in no row, and has no file whose mark could be set.
        remedy = in_a_file if cells.first(chosen)[0] or not cells.apart else f"Write {spellings}"
        raise cells.error(chosen, f"may have a decimal mark or a thousands mark. {remedy}.")

    def _weighed_mark(self, cells: Cells, unclear: list[str], wholes: Floats, unit: str | None) -> str | None:
        """Choose the mark of a column whose every fraction would have three digits; None if both readings remain."""
        separator = Counter(digits[-4] for digits in unclear).most_common(1)[0][0]
        grouped = "comma" if separator == "." else "point"
        if self.decimal == grouped:
            return grouped
        fractions = np.abs([float(digits.replace(",", ".")) for digits in unclear])
        # Whoever writes 950 for 950.000 does not write 1.250 for 1.25.
        is_padded = any(digits.endswith("0") for digits in unclear)
        if is_padded and len(wholes) and wholes.max() < 1000 and np.median(wholes) > 30 * fractions.min():
            return grouped
        # 45.000 km is a thousand times nearer to 120 Tkm if its point marks the thousands.
        multiplied = [end for each in cells.amounts.values() if each.sense.exponent for end in each.ends(grouped) or ()]
        if multiplied and not senses(unit or "")[0].exponent and np.median(multiplied) > 30 * np.median(fractions):
            return grouped
        is_round = sum(digits.endswith("00") for digits in unclear) > max(1, len(unclear) / 2)
        language = units.language_of(unit)
        if language and locales.decimal_mark(language) == grouped:
            # Only small prices, as of fuel, are written to a thousandth. Programs write any number so, with no sign.
            is_typed = any(found.label for found in cells.amounts.values())
            is_sum = is_round or (fractions.max() >= 100 and "/" not in str(unit))
            return grouped if self.decimal is None or (is_typed and is_sum) else None
        return None if unit and is_round else self.decimal or ("point" if language and separator == "." else None)

    def order_of_dates(self, cells: Cells) -> str | None:
        """Return the order of a column's dates; None if each date shows its own."""
        shown, texts = cells.date_orders, cells.texts.values()
        if self.date_order == "year-first":
            return self.date_order
        if not shown and not self.order_fixed and dates.are_fiscal(texts):
            return dates.FISCAL
        if shown and not (self.order_fixed or self.order_stated) and dates.look_year_first(texts):
            problem = "may have the day or the year first. Give --dates day-first or year-first."
            raise cells.error(cells.marks(cells.dates), problem)
        clear = [order for order in shown if order != "either"]
        order = clear[0] if len(clear) == 1 and not self.order_fixed else self.date_order
        if "either" in shown and (order not in ("day-first", "month-first") or len(clear) > 1 + self.order_fixed):
            problem = "may have the day or the month first. Give --dates day-first or month-first, or write 2024-12-31."
            raise cells.error(next(at for at, text in cells.texts.items() if text == shown["either"]), problem)
        return order


def unmistakably(digits: str) -> str:
    """Spell both readings of digits whose mark may be of either kind, so that neither can be misread.

    >>> unmistakably("25,000"), unmistakably("1.459")
    ('25000 or 25,0', '1459 or 1,4590')
    """
    whole, fraction = re.split("[.,]", digits)
    short = fraction.rstrip("0")
    return f"{whole}{fraction} or {whole},{short}{'0' * (len(short) in (0, 3))}"


def is_as_printed(cells: Cells, known: Column) -> bool:
    """Whether a typed figure such as `$25,000` is plainly spelt as Likewise prints it, with a point for decimals.

    The known values must tell against its reading with a decimal comma. Where a currency's sign comes first, as it does
    in print, they need only allow the printed reading.
    """
    sizes, scale = np.abs(known.values[np.abs(known.values) > 0]), scale_of(known.attribute.unit).exponent
    found = amount(cells.text(0) or "") if known.attribute.kind == "quantity" and cells.filled[:1].any() else None
    if not (found and len(sizes) and found.sense.exponent in (0, scale)):
        return False
    if not THOUSANDS_OR_THOUSANDTHS.fullmatch(digits := found.digits[0]):
        return False
    fraction = float(digits.replace(",", "."))
    is_small, thousands_fit = 3 * fraction < np.quantile(sizes, 0.05), 1000 * fraction < 10 * sizes.max()
    if "," in digits:
        return bool(thousands_fit and (is_small or found.money))
    return bool(not thousands_fit and (not is_small or found.money))


def _only_thousands_fit(cells: Cells, known: Column) -> bool:
    """Whether cells such as 1.250 are of the known values' size if the point marks thousands, and far below if not."""
    sizes, unclear = np.abs(known.values[np.abs(known.values) > 0]), _thousands_or_thousandths(cells).values()
    fractions = np.abs([float(digits.replace(",", ".")) for digits in unclear])
    if not (len(sizes) and len(fractions)):
        return False
    return bool(3 * fractions.max() < np.quantile(sizes, 0.05) and 1000 * fractions.max() < 10 * sizes.max())


def _whole_numbers(cells: Cells) -> Floats:
    """Return the sizes of the numbers that are written in digits alone, but for zero."""
    typed = [
        float(each.digits[0])
        for each in cells.amounts.values()
        if each.digits[0].isdecimal() and not each.sense.exponent
    ]
    sizes: Floats = np.abs(np.concatenate([cells.numbers[cells.numerals.found & ~cells.numerals.pointed], typed]))
    return sizes[sizes > 0]


def _thousands_or_thousandths(cells: Cells) -> dict[int, str]:
    """Return the digits of the distinct cells, such as 1.250, that each decimal mark reads in its own way."""
    spellings = {at: cells.numerals.texts[at] for at in np.flatnonzero(cells.numerals.pointed).tolist()}
    spellings |= {at: max(found.digits, key=len) for at, found in cells.amounts.items() if not found.sense.exponent}
    return {at: digits for at, digits in spellings.items() if THOUSANDS_OR_THOUSANDTHS.fullmatch(digits)}
