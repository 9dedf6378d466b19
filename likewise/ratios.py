"""A ratio study of any values, such as those of the tax roll in force."""

from typing import Any

import numpy as np
import pandas as pd

from likewise.kb.errors import LikewiseError, listed
from likewise.kb.library import Library
from likewise.kb.outputs import Inputs
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sheets import Sheet
from likewise.kb.read.tables import read_table
from likewise.kb.table import Column, Table
from likewise.reasoner.assess.ratios.standard import Criteria
from likewise.reasoner.assess.ratios.study import RatioStudy, Sales, study


def ratio_study(
    values: Any,
    prices: Any,
    *,
    by: Any = None,
    time: Any = None,
    property_type: str = "residential",
    trim: float | None = None,
    confidence: float = 0.9,
) -> RatioStudy:
    """Judge values against the prices that were paid, by the IAAO's Standard on Ratio Studies.

    Parameters
    ----------
    values, prices : Series, array or list
        One of each for every case, read as a table's columns are. The index of a Series names the cases.
    by, time : Series, array or list, optional
        Each case's stratum, and its date.
    property_type : str
        Whose range of COD applies; docs/ratio-studies.md lists the types.
    trim : float, optional
        Leave out the ratios that lie more than so many interquartile ranges beyond the quartiles, such as 1.5 or 3.
    confidence : float
        The level of the intervals.

    Examples
    --------
    >>> level = ratio_study([71, 164, 225, 316, 420, 462], [100, 200, 300, 400, 500, 600])["median_ratio"]
    >>> round(level.value, 2), level.verdict, level.leaning
    (0.78, 'fails', 'too low')
    """
    criteria = Criteria(property_type, trim, confidence)
    optional = {role: cells for role, cells in (("stratum", by), ("time", time)) if cells is not None}
    given = {"value": values, "price": prices} | optional
    cases = _cases(given)
    columns = {role: _column(role, cells) for role, cells in given.items()}
    sales = Sales(cases, columns["value"], columns["price"], columns.get("stratum"), columns.get("time"))
    return study(sales, criteria, Inputs())


def study_of_columns(
    library: Library, value: str, price: str, by: str | None, time: str | None, criteria: Criteria, inputs: Inputs
) -> RatioStudy:
    """Judge one of a library's columns against another."""
    strata, timing = (None if name is None else library.column(name) for name in (by, time))
    return study(Sales(library.names, library.column(value), library.column(price), strata, timing), criteria, inputs)


def _cases(given: dict[str, Any]) -> list[str]:
    """Return the names of the cases, once the columns are seen to be of the same ones."""
    for role, cells in given.items():
        if not pd.api.types.is_list_like(cells, allow_sets=False) or isinstance(cells, dict) or np.ndim(cells) != 1:
            raise LikewiseError(f'Give the {role} of each case as one column, such as frame["{role}"], or as a list.')
    if len({len(cells) for cells in given.values()}) > 1:
        lengths = ", ".join(f"{len(cells):,} of {role}" for role, cells in given.items())
        raise LikewiseError(f"The columns differ in length: {lengths}. Give one of each for every case.")
    if not len(given["value"]):
        raise LikewiseError("There are no sales to study.")
    indexes = {role: cells.index for role, cells in given.items() if isinstance(cells, pd.Series)}
    index = next(iter(indexes.values()), pd.RangeIndex(1, len(given["value"]) + 1))
    if not all(each.equals(index) for each in indexes.values()):
        raise LikewiseError(
            f"The indexes of {listed(indexes)} differ. Take the columns from one frame, or give lists to pair them "
            "by position."
        )
    return list(map(str, index))


def _column(role: str, cells: Any) -> Column:
    series = pd.Series(cells).reset_index(drop=True)
    name = series.name if isinstance(series.name, str) and series.name.strip() else role
    coded = role == "stratum" and isinstance(series.dtype, pd.CategoricalDtype)
    kinds = {name: "quantity"} if role in ("value", "price") else {name: "category"} if coded else {}
    (column,) = read_table(Sheet.of_frame(series.to_frame(name)), ReadOptions(kinds=kinds), Table(0))
    return column
