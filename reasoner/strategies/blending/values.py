"""The four kinds of slot value, and the blend of each: the value that disagrees least with the chunks'."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.table import Floats, Ints
from likewise.reasoner.strategies.blending.similarity import Pairs, Similarity, Values, as_number, similarities


class Held(NamedTuple):
    """What the candidates hold in one slot: a position in `values`, which are all that memory has there."""

    codes: Ints
    values: Values
    similarity: Similarity | None

    def totals(self, weights: Floats) -> tuple[Values, Floats]:
        """Return the values that are held, in order of learning, and each trial's weight for each."""
        used, codes = np.unique(self.codes, return_inverse=True)
        cells = np.arange(len(weights))[:, None] * len(used) + codes
        held = Values(self.values.slot, [self.values.each[at] for at in used.tolist()], self.values.numbers[used])
        return held, np.asarray(np.bincount(cells.ravel(), weights.ravel()), float).reshape(len(weights), -1)


class Mixture(NamedTuple):
    """A value for each trial. Where there were `options`, `errors` has each trial's summed error for each."""

    values: Sequence[Any]
    options: Sequence[Any] = ()
    errors: Floats = np.zeros((1, 0))

    @classmethod
    def least(cls, options: Sequence[Any], errors: Floats) -> "Mixture":
        # Rounded, so that a tie goes to the first option and not to the last digit.
        return cls([options[at] for at in errors.round(12).argmin(axis=1).tolist()], options, errors)


class Kind(Protocol):
    """A way to blend the values of a slot."""

    def blend(self, weights: Floats, held: Held) -> Mixture: ...


@dataclass(frozen=True)
class Vote:
    """Symbols without similarities: equal values add their weights, and the greatest sum wins."""

    def blend(self, weights: Floats, held: Held) -> Mixture:
        values, totals = held.totals(weights)
        return Mixture.least(values.each, 1 - totals)


@dataclass(frozen=True)
class Compromise:
    """Symbols with similarities: the best of `symbols`, or of all that are known, though no chunk may hold it."""

    symbols: Sequence[Any] = ()

    def blend(self, weights: Floats, held: Held) -> Mixture:
        similarity, (values, totals) = held.similarity or Pairs(), held.totals(weights)
        stated = [symbol for pair in similarity.pairs for symbol in pair] if isinstance(similarity, Pairs) else []
        options = list(dict.fromkeys(self.symbols or [*held.values.each, *stated]))
        errors = [totals @ (1 - similarities(similarity, option, values)) ** 2 for option in options]
        return Mixture.least(options, np.column_stack(errors))


@dataclass(frozen=True)
class Points:
    """A regular scale: the point nearest the arithmetic mean, or on a `ratio` scale the geometric mean.

    `points` are numbers, evenly spaced symbols, or a mapping from each symbol to its magnitude.
    """

    points: Sequence[Any] | Mapping[Any, float]
    ratio: bool = False

    def blend(self, weights: Floats, held: Held) -> Mixture:
        (values, totals), options = held.totals(weights), list(self.points)
        if not options:
            raise LikewiseError(f'The scale of the slot "{values.slot}" has no points.')
        if isinstance(self.points, Mapping):
            sizes = dict(self.points)
        elif np.isnan(Values.of(values.slot, options).numbers).any():
            sizes = {symbol: at for at, symbol in enumerate(options, 1)}
        else:
            sizes = {}

        def magnitudes(symbols: Iterable[Any]) -> Floats:
            if strays := [symbol for symbol in symbols if sizes and symbol not in sizes]:
                raise unknown_name(f'point on the scale of "{values.slot}" called', strays[0], map(str, sizes))
            found = Values.of(values.slot, [sizes.get(symbol, symbol) for symbol in symbols]).numeric(self.ratio)
            return np.log(found) if self.ratio else found

        theirs, points = magnitudes(values.each), magnitudes(options)
        means = totals @ theirs
        scatter = (totals * (theirs - means[:, None]) ** 2).sum(axis=1, keepdims=True)
        return Mixture.least(options, (points - means[:, None]) ** 2 + scatter)


def geometric(weights: Floats, values: Floats) -> float:
    """The averaging hook for positive quantities that are compared by ratio."""
    if values.min() <= 0:
        raise LikewiseError(f"A geometric mean needs positive values, but one is {values.min():g}.")
    return float(np.exp(weights @ np.log(values)))


@dataclass(frozen=True)
class Average:
    """Plain numbers: whatever `hook(weights, values)` returns; by default, the weighted mean."""

    hook: Callable[[Floats, Floats], float] = np.dot

    def blend(self, weights: Floats, held: Held) -> Mixture:
        numbers = held.values.numbers[held.codes]
        if np.isnan(numbers).any():
            held.totals(weights)[0].numeric()
        return Mixture([as_number(self.hook(row, numbers)) for row in weights])


def kind_for(held: Held) -> Kind:
    if not np.isnan(held.values.numbers[held.codes]).any():
        return Average()
    return Compromise() if held.similarity else Vote()
