"""The recommenders of Hug, "Contributions to the Use of Analogical Proportions for Machine Learning", 2017.

Each guesses one user's ratings of several items at once. Nothing larger than the ratings themselves is held.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.kb.errors import checked
from likewise.kb.table import Floats, Ints
from likewise.reasoner.classics.ratings import Ratings, centred_ranks

MOST_NEAREST = 50


@dataclass(frozen=True, slots=True)
class Settings:
    """How many raters are heard, and how close is close.

    Parameters
    ----------
    k : int
        The most similar raters of an item who vote.
    nearest : int
        The most similar raters among whom four-user analogy looks for triples. Its work is cubic in this.
    star : float
        One step of a five-step scale: the mean deviation that an analogy or a brute-force clone may have.
    """

    k: int = 40
    nearest: int = 20
    star: float = 1.0

    def __post_init__(self) -> None:
        checked("number of voters, k,", self.k, 1, 10**9, whole=True)
        checked("number of nearest raters", self.nearest, 3, MOST_NEAREST, whole=True)
        checked("size of a star", self.star, 1e-100, 1e100)

    @property
    def tolerance(self) -> float:
        """A star, and a little more, so that a float's last digit does not decide."""
        return self.star * (1 + 1e-9)


class _Rows(NamedTuple):
    """Other users' ratings of some items: the row, its item's position among those items, and its rater."""

    row: Ints
    item: Ints
    rater: Ints


def _ratio(above: Floats | Ints, below: Floats | Ints, otherwise: float = 0.0) -> Floats:
    ratios: Floats = np.divide(above, below, out=np.full(len(above), otherwise), where=below > 0)
    return ratios


@dataclass(frozen=True, eq=False)
class Query:
    """One user's unknown ratings of `items`, and what the recommenders need to know of the other users."""

    known: Ratings
    user: int
    items: Ints
    settings: Settings

    def _ratings_of(self, items: Ints) -> _Rows:
        rows, positions = self.known.by_item.gather(items)
        others = self.known.user[rows] != self.user
        return _Rows(rows[others], positions[others], self.known.user[rows[others]])

    @cached_property
    def own(self) -> Ints:
        return self.known.by_user[self.user]

    @cached_property
    def shared(self) -> _Rows:
        """The ratings by which others can be compared with the user."""
        return self._ratings_of(self.known.item[self.own])

    @cached_property
    def votes(self) -> _Rows:
        return self._ratings_of(self.items)

    def paired(self, values: Floats) -> tuple[Floats, Floats]:
        """Return the user's value and the other's, for each shared rating."""
        return values[self.own][self.shared.item], values[self.shared.row]

    @cached_property
    def gaps(self) -> Floats:
        ours, theirs = self.paired(self.known.value)
        return ours - theirs

    @cached_property
    def overlaps(self) -> Ints:
        return np.bincount(self.shared.rater, minlength=len(self.known.users))

    def means(self, values: Floats) -> Floats:
        """Average over the items that each other user shares; 0 if there are none."""
        return _ratio(np.bincount(self.shared.rater, values, len(self.known.users)), self.overlaps)

    def closeness(self, gaps: Floats) -> Floats:
        return (self.overlaps > 0) / (1 + self.means(gaps**2))

    def cosine(self, ours: Floats, theirs: Floats) -> Floats:
        return _ratio(self.means(ours * theirs), np.sqrt(self.means(ours**2)) * np.sqrt(self.means(theirs**2)))

    @cached_property
    def offsets(self) -> Floats:
        """How much higher the user rates than each other user."""
        return self.means(self.gaps)

    def closest(self, similarity: Floats, count: int) -> _Rows:
        """Keep the votes of each item's `count` most similar raters, if above 0. Ties go by name."""
        similarity = similarity.round(12)
        places = np.argsort(np.argsort(-similarity, kind="stable"))
        order = np.argsort(self.votes.item * len(places) + places[self.votes.rater])
        # The votes were already grouped by item, so sorting left that column as it was.
        within = np.arange(len(order)) - np.searchsorted(self.votes.item, self.votes.item)
        chosen = order[(within < count) & (similarity[self.votes.rater[order]] > 0)]
        return _Rows(*(column[chosen] for column in self.votes))

    def average(self, votes: _Rows, values: Floats, weights: Floats, otherwise: float) -> Floats:
        totals, weight = (np.bincount(votes.item, each, len(self.items)) for each in (values * weights, weights))
        return _ratio(totals, weight, otherwise)

    def poll(self, similarity: Floats, values: Floats, otherwise: float, offsets: Floats | None = None) -> Floats:
        """Average the k nearest raters' values, each moved by that rater's offset."""
        votes = self.closest(similarity, self.settings.k)
        offered = values[votes.row] + (0 if offsets is None else offsets[votes.rater])
        return self.average(votes, offered, similarity[votes.rater], otherwise)


def _mean(query: Query) -> Floats:
    return np.full(len(query.items), query.known.mean)


def _knn(query: Query) -> Floats:
    return query.poll(query.closeness(query.gaps), query.known.value, query.known.mean)


def _four_user(query: Query) -> Floats:
    from likewise.reasoner.classics.four_user import solutions

    known, shared = query.known, query.shared
    votes, by_rater = query.closest(query.closeness(query.gaps), query.settings.nearest), np.argsort(shared.rater)
    totals, counts = solutions(
        np.searchsorted(votes.item, np.arange(len(query.items) + 1)),
        votes.rater,
        known.value[votes.row],
        np.r_[0, np.cumsum(query.overlaps)],
        shared.item[by_rater],
        query.gaps[by_rater],
        len(query.own),
        query.settings.tolerance,
    )
    return _ratio(totals, counts, known.mean)


def _clone_by_variance(query: Query) -> Floats:
    similarity = query.closeness(query.gaps - query.offsets[query.shared.rater])
    return query.poll(similarity, query.known.value, query.known.mean, query.offsets)


def _clone_by_msd(query: Query) -> Floats:
    return query.poll(query.closeness(query.gaps), query.known.value, query.known.mean, query.offsets)


def _brute_force(query: Query) -> Floats:
    shifts, votes = query.settings.star * np.arange(-4, 5), query.votes
    deviations = np.array([query.means(np.abs(query.gaps - shift)) for shift in shifts])
    fits = (deviations <= query.settings.tolerance) & (query.overlaps > 0)
    counts = fits.sum(axis=0)
    offered = query.known.value[votes.row] + _ratio(shifts @ fits, counts)[votes.rater]
    return query.average(votes, offered, counts[votes.rater], query.known.mean)


def _baseline(query: Query) -> Floats:
    return query.known.baseline(query.user, query.items)


def _knn_star(query: Query) -> Floats:
    residuals = query.known.residuals
    return _baseline(query) + query.poll(query.cosine(*query.paired(residuals)), residuals, 0.0)


def _ordinal(query: Query) -> Floats:
    levels, shared = query.known.levels, query.shared
    ours, theirs = (centred_ranks(shared.rater, levels[rows]) for rows in (query.own[shared.item], shared.row))
    return query.poll(query.cosine(ours, theirs), query.known.ranks, 0.5)


RECOMMENDERS: dict[str, Callable[[Query], Floats]] = {
    "mean": _mean,
    "knn": _knn,
    "four-user": _four_user,
    "clone-variance": _clone_by_variance,
    "clone-msd": _clone_by_msd,
    "brute-force": _brute_force,
    "baseline": _baseline,
    "knn-star": _knn_star,
    "ordinal": _ordinal,
}
