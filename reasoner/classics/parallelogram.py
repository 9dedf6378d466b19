"""The parallelogram model (Rumelhart and Abrahamson, "A Model for Analogical Reasoning", 1973).

Concepts are points. The ideal answer to A : B :: C : ? is C − A + B, and by Luce's rule an option
is chosen in proportion to exp(−alpha × its distance from there).
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp

from likewise.kb import limits
from likewise.kb.errors import LikewiseError, checked
from likewise.kb.names import folded
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sources import naming
from likewise.kb.table import Floats
from likewise.reasoner.classics.tables import TableSource, columns_of, position
from likewise.reasoner.reuse.blending import boltzmann

MOST_DISTANCES = 20_000_000


class Choice(NamedTuple):
    option: str
    distance: float
    probability: float


class Fit(NamedTuple):
    alpha: float
    log_likelihood: float


@dataclass(frozen=True, slots=True)
class Trial:
    """What `count` people answered to a : b :: c : ?

    `ranking` lists their choices from the best, and may stop after the first. Without `options`,
    they chose among all concepts but a, b and c.
    """

    a: str
    b: str
    c: str
    ranking: Sequence[str]
    options: Sequence[str] = ()
    count: float = 1

    def __post_init__(self) -> None:
        checked("count", self.count, 0, 1e100)
        if isinstance(self.ranking, str) or not self.ranking:
            raise LikewiseError("The ranking is not a list of options. Name one or more, the best first.")


@dataclass(frozen=True, slots=True, eq=False)
class ConceptSpace:
    """Concepts, with one row of coordinates for each.

    >>> points = np.array([[0, 0], [0, 2], [1, 0], [1, 2], [1, -1]])
    >>> space = ConceptSpace(["man", "king", "woman", "queen", "girl"], points)
    >>> [(each.option, round(each.probability, 3)) for each in space.choices("man", "king", "woman")]
    [('queen', 0.953), ('girl', 0.047)]
    """

    concepts: Sequence[str]
    coordinates: Floats

    def __post_init__(self) -> None:
        try:
            points = np.asarray(self.coordinates, float)
        except (TypeError, ValueError):
            points = np.empty(0)
        if points.ndim != 2 or not points.size or len(points) != len(self.concepts) or not (abs(points) <= 1e100).all():
            raise LikewiseError("The coordinates do not fit. Give each concept one row of equally many finite numbers.")
        _require_distinct(self.concepts, "concepts")
        object.__setattr__(self, "concepts", tuple(self.concepts))
        object.__setattr__(self, "coordinates", points)

    def ideal(self, a: str, b: str, c: str) -> Floats:
        first, second, third = self.coordinates[self._rows([a, b, c])]
        point: Floats = third - first + second
        return point

    def choices(self, a: str, b: str, c: str, options: Sequence[str] = (), alpha: float = 1.0) -> list[Choice]:
        """Return how often each option is chosen, likeliest first. By default all but a, b and c are options."""
        rows, distances = self._distances(a, b, c, options)
        found = zip(rows, distances.tolist(), _luce(distances, alpha).tolist(), strict=True)
        choices = (Choice(self.concepts[row], distance, share) for row, distance, share in found)
        return sorted(choices, key=lambda choice: (choice.distance, choice.option))

    def ranking_probability(self, trial: Trial, alpha: float = 1.0) -> float:
        """Return the chance that one person gives the trial's ranking, choosing again among what is left."""
        return prod(float(_luce(left, alpha)[0]) for left in self._stages(trial))

    def fit(self, trials: Sequence[Trial]) -> Fit:
        """Find the alpha under which the trials are likeliest; 0 if nearness did not help an option."""
        work = sum(len(trial.ranking) * len(trial.options or self.concepts) for trial in trials)
        with naming("The trials"):
            limits.require_within(work, MOST_DISTANCES, "options to weigh")
        stages = [(trial.count, left - left.min()) for trial in trials for left in self._stages(trial) if trial.count]
        if not any(left.any() for _, left in stages):
            raise LikewiseError("The trials say nothing of alpha. Give choices among options at different distances.")
        if not any(left[0] for _, left in stages):
            raise LikewiseError(
                "The nearest option was always chosen, so no finite alpha fits best. Add trials, or state alpha."
            )
        unit = max(left.max() for _, left in stages)

        def slope(steepness: float) -> float:
            return float(sum(count * (_luce(left / unit, steepness) @ left - left[0]) for count, left in stages))

        # The log likelihood is concave, so its slope crosses zero once.
        low, high = 0.0, 1.0
        while slope(high) > 0:
            low, high = high, 4 * high
        alpha = float(brentq(slope, low, high) / unit) if slope(low) > 0 else 0.0
        return Fit(alpha, float(sum(count * (-alpha * left[0] - logsumexp(-alpha * left)) for count, left in stages)))

    def _rows(self, names: Sequence[str]) -> list[int]:
        return [position("concept", name, self.concepts) for name in names]

    def _distances(self, a: str, b: str, c: str, options: Sequence[str]) -> tuple[list[int], Floats]:
        rows = self._rows(options) or sorted(set(range(len(self.concepts))) - set(self._rows([a, b, c])))
        if not rows:
            raise LikewiseError("No concept is left to choose. Add concepts, or name the options.")
        _require_distinct([self.concepts[row] for row in rows], "options")
        return rows, np.linalg.norm(self.coordinates[rows] - self.ideal(a, b, c), axis=1)

    def _stages(self, trial: Trial) -> Iterator[Floats]:
        """Yield for each choice the distances of the options still open, the chosen one first."""
        rows, distances = self._distances(trial.a, trial.b, trial.c, trial.options)
        ranked, distance = self._rows(trial.ranking), dict(zip(rows, distances.tolist(), strict=True))
        _require_distinct([self.concepts[row] for row in ranked], "ranking")
        if strays := [self.concepts[row] for row in ranked if row not in distance]:
            raise LikewiseError(f'"{strays[0]}" is ranked, but is not an option. Add it to the options.')
        ordered = np.array([*(distance.pop(row) for row in ranked), *distance.values()])
        return (ordered[stage:] for stage in range(len(ranked)))


def _require_distinct(names: Sequence[str], where: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise LikewiseError(f'"{repeated[0]}" is in the {where} twice. Give it once.')


def _luce(distances: Floats, alpha: float) -> Floats:
    shares: Floats = boltzmann(-checked("alpha", alpha, 0, 1e100) * distances[None])[0]
    return shares


def read_space(source: TableSource, options: ReadOptions | None = None) -> ConceptSpace:
    """Read a table whose first column, or `options.id`, names the concepts, and whose others are coordinates."""
    with columns_of(source, options) as table:
        if not (axes := [header for header in table.headers if header != table.key]):
            raise LikewiseError("It has no coordinates. Give a column of names, then one for each dimension.")
        remedy = "Give every coordinate, or set the column apart with --ignore or --id."
        return ConceptSpace(table.names(table.key), table.numbers(axes, remedy))


def names_in(text: str, separator: str) -> list[str]:
    return [name.strip() for name in text.split(separator) if name.strip()]


def read_trials(source: TableSource, options: ReadOptions | None = None) -> list[Trial]:
    """Read the columns a, b, c and ranking (`fox` or `fox > dog`), and if present options (`dog / fox`) and count."""
    with columns_of(source, options) as table:
        a, b, c, rankings = (table.names(table.header(name)) for name in ("a", "b", "c", "ranking"))
        headers = {folded(header): header for header in table.headers}
        offered = table.texts(headers["options"]) if "options" in headers else [""] * len(a)
        counts = table.numbers([headers["count"]])[:, 0] if "count" in headers else np.ones(len(a))
        trials = []
        for at, line in enumerate(table.sheet.lines):
            with naming(f"row {line}"):
                ranking, among = names_in(rankings[at], ">"), names_in(offered[at], "/")
                trials.append(Trial(a[at], b[at], c[at], ranking, among, float(counts[at])))
        return trials
