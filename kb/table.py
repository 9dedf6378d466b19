"""Cases as columns: the view that learning and retrieval work on."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isinf, isnan
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from likewise.kb.levels import StatedLevel
from likewise.kb.names import folded, in_a_sentence

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Cell: TypeAlias = float | str | None
Kind: TypeAlias = Literal["quantity", "category", "date", "link", "text"]
Period: TypeAlias = Literal["year", "month"]


@dataclass(frozen=True, slots=True)
class Attribute:
    """One property of cases.

    Parameters
    ----------
    notes : tuple of str
        What a user should know about how the values were read.
    flag : bool
        Whether it only marks one of several values that a case may have, with yes or no.
    date_order : str, optional
        `day-first` or `month-first`, if its dates were read in one of these orders; also `year-first`, and `fiscal`
        for years such as 2011-12.
    placeholders : tuple of float
        The numbers, such as -99, that stood for unknown among its values.
    order : tuple of str
        For an ordered category, the names for which its values 0, 1, 2… stand.
    within : str, optional
        The IRI of the attribute that this one restates, as a taxonomy's group or a total does.
    level_names : tuple of str
        An author's names for a quantity's levels.
    role : str, optional
        `latitude`, `longitude` or `time`, where an ontology says that it places or dates a case.
    period : str, optional
        `year` or `month`, if its known dates say no more than that.
    """

    name: str
    kind: Kind
    iri: str
    unit: str | None = None
    notes: tuple[str, ...] = ()
    flag: bool = False
    decimal_comma: bool = False
    order: tuple[str, ...] = ()
    within: str | None = None
    date_order: str | None = None
    level_names: tuple[str, ...] = ()
    placeholders: tuple[float, ...] = ()
    role: str | None = field(default=None, compare=False)
    period: Period | None = field(default=None, compare=False)

    @property
    def numeric(self) -> bool:
        return self.kind in ("quantity", "date")

    @property
    def predicate(self) -> str:
        """The IRI of the property that it stands for; a flag marks one value of that."""
        return self.iri.rpartition("/")[0] if self.flag else self.iri

    @property
    def label(self) -> str:
        """The name as it reads in a sentence."""
        return in_a_sentence(self.name)


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """One attribute's values: numbers, or positions in `labels`; NaN where unknown.

    Parameters
    ----------
    iris : tuple of str
        For links, the IRI of each of `labels`.
    bounds : array of shape (rows, 2), optional
        For a censored row, such as `>150`, the least and greatest possible value, infinite at the open end. Its
        value is NaN, as are the bounds of other rows. None if no row is censored.
    levels : array of objects, optional
        For a row that has levels in place of a number, a tuple of them; None for other rows.
    spreads : array of shape (rows, quantiles), optional
        Where a row's value only stands for its levels, the values that it may as well have; NaN for other rows.
    contexts : Column, optional
        For a quantity that is compared within a category, that category.

    Examples
    --------
    >>> bounds = np.array([[np.nan, np.nan], [150, np.inf]])
    >>> days = Column(Attribute("days", "quantity", "urn:days"), np.array([90, np.nan]), bounds=bounds)
    >>> days.censored.tolist(), days.bound(1), days.without(1).bounds
    ([False, True], '>150', None)
    """

    attribute: Attribute
    values: Floats
    labels: tuple[str, ...] = ()
    iris: tuple[str, ...] = ()
    bounds: Floats | None = None
    levels: NDArray[np.object_] | None = None
    spreads: Floats | None = None
    contexts: "Column | None" = None

    def __post_init__(self) -> None:
        if self.bounds is not None and np.isnan(self.bounds).all():
            object.__setattr__(self, "bounds", None)
        if self.levels is not None and not self.levelled.any():
            object.__setattr__(self, "levels", None)

    @classmethod
    def of_names(cls, attribute: Attribute, names: Sequence[str | None], rows: Ints | None = None) -> Self:
        """Build a column of `names`, or of `names[rows]`; letter case does not tell names apart."""
        counts = Counter[str]()
        uses = np.ones(len(names), int) if rows is None else np.bincount(rows, minlength=len(names))
        for name, used in zip(names, uses.tolist(), strict=True):
            if name is not None and used:
                counts[name] += used
        keys, spelling = {name: folded(name) for name in counts}, dict[str, str]()
        for name in sorted(counts, key=lambda name: (-counts[name], name)):
            spelling.setdefault(keys[name], name)
        position = {key: float(at) for at, key in enumerate(sorted(spelling))}
        code = {name: position[key] for name, key in keys.items()}
        values = np.array([np.nan if name is None else code.get(name, np.nan) for name in names], float)
        return cls(attribute, values if rows is None else values[rows], tuple(spelling[key] for key in position))

    @property
    def known(self) -> Mask:
        return ~np.isnan(self.values)

    @property
    def censored(self) -> Mask:
        """The rows of which only a bound is known."""
        return np.zeros(len(self.values), bool) if self.bounds is None else ~np.isnan(self.bounds[:, 0])

    @property
    def levelled(self) -> Mask:
        """The rows that have levels in place of a number."""
        return np.zeros(len(self.values), bool) if self.levels is None else self.levels.astype(bool)

    @property
    def stated(self) -> Mask:
        """The rows that have a value, a bound or a level."""
        return self.known | self.censored | self.levelled

    def levels_of(self, row: int) -> tuple[StatedLevel, ...]:
        return () if self.levels is None else self.levels[row] or ()

    def in_words(self, row: int) -> str | None:
        """Spell the bound or the level that a row has in place of a number, in the one way that it is stored."""
        return self.bound(row) or next((level.text for level in self.levels_of(row)), None)

    @property
    def at_bounds(self) -> Self:
        """The column with each censored row's bound as its value."""
        if self.bounds is None:
            return self
        ends = np.where(np.isinf(self.bounds[:, 0]), self.bounds[:, 1], self.bounds[:, 0])
        return replace(self, values=np.where(self.censored, ends, self.values))

    def bound(self, row: int) -> str | None:
        """Spell a censored row's bound in the one way that it is stored."""
        if self.bounds is None or isnan(self.bounds[row, 0]):
            return None
        least, greatest = self.bounds[row].tolist()
        side, end = (">", least) if isinf(greatest) else ("<", greatest)
        return side + repr(end + 0.0).removesuffix(".0")

    def cell(self, row: int) -> float | str | None:
        value = float(self.values[row])
        if isnan(value):
            return None
        names = self.attribute.order or self.labels
        return value if self.attribute.numeric and not names else names[int(value)]

    def take(self, rows: Ints | slice) -> "Column":
        bounds, levels, spreads = (None if each is None else each[rows] for each in self._beside_values)
        contexts = self.contexts and self.contexts.take(rows)
        return Column(self.attribute, self.values[rows], self.labels, self.iris, bounds, levels, spreads, contexts)

    def followed_by(self, other: "Column") -> "Column":
        """Return its rows and then those of another part of the same column."""
        bounds, levels, spreads = (
            None
            if own is None and more is None
            else np.concatenate([_filled(own, more, self), _filled(more, own, other)])
            for own, more in zip(self._beside_values, other._beside_values, strict=True)
        )
        contexts = self.contexts and other.contexts and self.contexts.followed_by(other.contexts)
        values = np.r_[self.values, other.values]
        return Column(self.attribute, values, self.labels, self.iris, bounds, levels, spreads, contexts)

    def without(self, rows: Ints | Mask | int) -> Self:
        """Return the column with the values, bounds and levels in `rows` unknown."""

        def blanked(array: Any) -> Any:
            if array is not None:
                array = array.copy()
                array[rows] = None if array.dtype == object else np.nan
            return array

        bounds, levels, spreads = map(blanked, self._beside_values)
        return replace(self, values=blanked(self.values), bounds=bounds, levels=levels, spreads=spreads)

    @property
    def _beside_values(self) -> tuple[Any, Any, Any]:
        return self.bounds, self.levels, self.spreads


def _filled(array: Any, like: Any, column: Column) -> Any:
    """Return an array that stands beside a column's values, or a blank one if it has none."""
    blank = None if array is None and like.dtype == object else np.nan
    return np.full((len(column.values), *like.shape[1:]), blank, like.dtype) if array is None else array


def level_array(size: int, stated: Mapping[int, tuple[StatedLevel, ...]]) -> NDArray[np.object_] | None:
    """Return the `levels` of a column in which some rows have any."""
    if not stated:
        return None
    levels = np.full(size, None, object)
    for row, own in stated.items():
        levels[row] = own
    return levels


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """Columns of equal length."""

    size: int
    columns: tuple[Column, ...] = field(default=())

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __getitem__(self, iri: str) -> Column:
        return next(column for column in self.columns if column.attribute.iri == iri)

    def take(self, rows: Ints) -> "Table":
        if len(rows) == self.size and np.array_equal(rows, np.arange(self.size)):
            return self
        return Table(len(rows), tuple(column.take(rows) for column in self.columns))

    def like(self, other: "Table") -> "Table":
        """Return this table with the columns of `other`, unknown where it lacks one."""
        own = {column.attribute.iri: column for column in self.columns}
        blank = np.full(self.size, np.nan)
        return Table(self.size, tuple(own.get(c.attribute.iri) or Column(c.attribute, blank) for c in other))
