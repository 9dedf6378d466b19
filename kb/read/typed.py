"""Numbers that a user types on their own, such as a cost or a level. They are read as a table's cells are."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from likewise.kb.display import has_cents
from likewise.kb.errors import CellError, LikewiseError
from likewise.kb.names import data_iri
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sheets import Sheet
from likewise.kb.read.tables import read_targets
from likewise.kb.table import Attribute, Column


def typed_number(name: str, said: Any, beside: Attribute | None = None) -> Any:
    """Return the number in a text, with any currency or thousands marks. What is no text is returned as it is.

    It is spelt as the values of the attribute `beside` it are.

    >>> typed_number("cost", "$1,000"), typed_number("cost", "1.000,5 €")
    (1000.0, 1000.5)
    """
    if not isinstance(said, str):
        return said
    # A currency tells how its thousands are written.
    unit = beside.unit if beside and has_cents(beside) and str(beside.unit) in said else None
    attribute = Attribute(name, "quantity", data_iri(name), unit, decimal_comma=bool(beside and beside.decimal_comma))
    like = Column(attribute, np.zeros(0))
    sheet = Sheet(pd.DataFrame({name: [said]}, dtype=object), [0])
    try:
        (column,) = read_targets(sheet, {name: like}, ReadOptions(), "typed")
    except CellError as error:
        if error.is_ambiguous:
            raise LikewiseError(f"The {name}: {error.problem}") from None
    else:
        if column.known[0] and not column.attribute.notes:
            return float(column.values[0])
    raise LikewiseError(f'The {name} is "{said}". Give one number.')


def typed_share(name: str, said: Any) -> float:
    """Return a share between 0 and 1, which may be typed as a percentage.

    >>> typed_share("level", "97,5 %"), typed_share("level", "0.9")
    (0.975, 0.9)
    """
    share, text = said, str(said).strip()
    if isinstance(said, str):
        try:
            # No share is so large that a comma in it could mark thousands.
            share = round(typed_number(name, text.removesuffix("%").replace(",", ".")) / 100 ** text.endswith("%"), 12)
        except LikewiseError:
            share = None
    if not isinstance(share, Real) or not 0 < float(share) < 1:
        raise LikewiseError(f"The {name} is {text or 'empty'}. Give a share between 0 and 1, such as 0.9 or 90%.")
    return float(share)
